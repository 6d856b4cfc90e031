import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { portablePath } from '../../source/paths.js';

/** Turns a path in the project into one from the top of its repository, which is where code hosts look it up. */
export function repositoryPaths(root: string): (file: string) => string {
  const top = repositoryTop(root) ?? root;
  return (file) => portablePath(top, resolve(root, file));
}

function repositoryTop(directory: string): string | undefined {
  // A job may get its checkout as an archive, which has no `.git`.
  const { GITHUB_WORKSPACE, CI_PROJECT_DIR } = process.env;
  if (existsSync(join(directory, '.git')) || directory === GITHUB_WORKSPACE || directory === CI_PROJECT_DIR)
    return directory;
  return dirname(directory) === directory ? undefined : repositoryTop(dirname(directory));
}
