import type { Command } from 'commander';
import { resolveRoot } from '../../config/project.js';

export function addProjectOption(command: Command): Command {
  return command.option('--project <dir>', "the project's folder (default: the working directory)");
}

export function projectRoot(options: { project?: string }): string {
  return resolveRoot(options.project);
}
