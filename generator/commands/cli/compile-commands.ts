import { join, relative, resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { remark } from '../../../runtime/node/output.js';
import { withExample } from '../../../runtime/node/program.js';
import { messageOf } from '../../../runtime/shared/errors.js';
import type { ProjectOptions } from '../../config/project.js';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import { hasDrift } from '../../output/plan.js';
import { type Generation, generate } from '../generate.js';
import { addCheckOptions, type CheckFlags, runCheck } from './check-command.js';
import { addProjectOption, projectRoot } from './project.js';
import { addReportOptions, printVerdict, type ReportOptions } from './verdict.js';

interface Flags extends ReportOptions {
  readonly project?: string;
  readonly out?: string;
  readonly check?: boolean;
  readonly watch?: boolean;
}

const MAX_FILES_LISTED = 20;

export function addCompileCommands(program: Command): void {
  const command = (name: string, description: string): Command =>
    addReportOptions(addProjectOption(program.command(name).description(description))).argument(
      '[paths...]',
      'files or folders, in place of the configured sources',
    );

  withExample(
    addCheckOptions(command('check', 'report every problem; without a flag, it writes nothing')),
    'toolwright check web/modules/custom',
  ).action(async (paths: string[], flags: Flags & CheckFlags) => {
    process.exitCode = await runCheck(projectOptions(paths, flags), flags);
  });

  withExample(
    command('generate', 'check, then write the registry, types, validators and catalog'),
    'toolwright generate --check',
  )
    .option('--out <dir>', 'where to write, in place of the configured folder')
    .option('--check', 'write nothing, and fail if the output is changed, missing or extra')
    .addOption(new Option('--watch', 'generate again whenever an input changes').conflicts('check'))
    .action(async (paths: string[], flags: Flags) => {
      const options = projectOptions(paths, flags);
      if (!flags.watch) {
        process.exitCode = printGeneration(await generate({ ...options, check: flags.check }), flags);
        return;
      }
      const { watch } = await import('../watch/watch.js');
      await watch({
        ...options,
        onBuild: (generation) => void printGeneration(generation, flags),
        onError: (error) => remark(`error: ${messageOf(error)}`),
      });
      remark('watching for changes');
    });
}

/** Paths on the command line are relative to the working directory, as the shell completes them. */
function projectOptions(paths: readonly string[], flags: Flags): ProjectOptions {
  const root = projectRoot(flags);
  const fromRoot = (path: string): string => relative(root, resolve(path)) || '.';
  return { root, paths: paths.map(fromRoot), out: flags.out && fromRoot(flags.out) };
}

function printGeneration(generation: Generation, flags: Flags): number {
  const exitCode = printVerdict(generation, flags);
  const { drift } = generation;
  if (!generation.out || hasErrors(generation)) return exitCode;
  const out = relative('.', generation.out) || '.';
  if (!hasDrift(drift)) remark(`${out} is up to date`);
  else if (!flags.check)
    remark(`${out}: ${drift.changed.length + drift.missing.length} written, ${drift.extra.length} removed`);
  else {
    const lines = (['changed', 'missing', 'extra'] as const).flatMap((how) =>
      drift[how].map((name) => `  ${how}: ${join(out, name)}`),
    );
    remark(`error: ${out} is out of date. Run \`toolwright generate\`.`);
    for (const line of lines.slice(0, MAX_FILES_LISTED)) remark(line);
    if (lines.length > MAX_FILES_LISTED) remark(`  and ${lines.length - MAX_FILES_LISTED} more`);
    return 1;
  }
  return exitCode;
}
