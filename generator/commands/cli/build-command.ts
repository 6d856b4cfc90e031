import { join, relative } from 'node:path';
import { type Command, Option } from 'commander';
import { collect } from '../../../runtime/node/flags.js';
import { remark } from '../../../runtime/node/output.js';
import { withExample } from '../../../runtime/node/program.js';
import { UsageError } from '../../../runtime/shared/errors.js';
import { grouped } from '../../diagnostics/count.js';
import type { BuiltFile } from '../build/dist.js';
import { TARGETS, type TargetName } from '../build/targets/index.js';
import { addProjectOption, projectRoot } from './project.js';
import { addReportOptions, printVerdict, type ReportOptions } from './verdict.js';

interface Flags extends ReportOptions {
  readonly project?: string;
  readonly target: TargetName;
  readonly typecheck: boolean;
  readonly verify?: boolean;
  readonly platform?: string[];
}

export function addBuildCommand(program: Command): void {
  const command = program
    .command('build')
    .description('generate, check types, and bundle to a dist/ that needs only Node');
  withExample(addReportOptions(addProjectOption(command)), 'toolwright build && node dist/server.mjs serve')
    .addOption(new Option('--target <name>', 'what dist/ is for').choices(Object.keys(TARGETS)).default('node'))
    .option('--no-typecheck', 'skip the type check')
    .option('--platform <name>', 'where dist/ will run, such as linux-arm64-gnu (repeatable; default: here)', collect)
    .option('--verify', 'then run `verify` in what was built')
    .argument('[words...]', "after `--`: the host module's options and arguments, for --verify")
    .action(run);
}

async function run(words: string[], flags: Flags): Promise<void> {
  if (words.length > 0 && !flags.verify)
    throw new UsageError('`build` takes arguments only with --verify. To name the project, use --project.');
  if (flags.verify && flags.target === 'worker')
    throw new UsageError('--verify runs dist/ on Node, which a Worker is not for. Run `toolwright verify` instead.');
  const { target, typecheck, platform: platforms = [], maxWarnings } = flags;
  const root = projectRoot(flags);
  const onProgress = progressLine(process.stderr);
  const { build } = await import('../build/build.js');
  const result = await build({ root, target, typecheck, platforms, maxWarnings, onProgress }).finally(() =>
    onProgress(''),
  );
  process.exitCode = printVerdict(result, flags);
  for (const [name, size] of sizesOf(result.files))
    remark(`${relative('.', join(root, 'dist', name))}: ${grouped(Math.ceil(size / 1000))} kB`);
  if (!flags.verify || process.exitCode !== 0) return;
  const { verifyDist } = await import('../build/verify-dist.js');
  if (!(await verifyDist(root, result.files, words))) process.exitCode = 1;
}

/** Each of the project's own files is named, so that none is shipped unnoticed. Packages count as one. */
function sizesOf(files: ReadonlyMap<string, BuiltFile>): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const [name, { bytes }] of files) {
    const shown = name.startsWith('packages/') ? 'packages' : name;
    if (!shown.endsWith('.mjs.map')) sizes.set(shown, (sizes.get(shown) ?? 0) + bytes.length);
  }
  return sizes;
}

/** One line that rewrites itself, on a terminal only. */
function progressLine(stream: NodeJS.WriteStream): (step: string) => void {
  let shown = '';
  return (step) => {
    if (stream.isTTY && process.env.TERM !== 'dumb' && step !== shown) stream.write(`\r\x1b[K${step}`);
    shown = step;
  };
}
