import { type Command, Option } from 'commander';
import { printable, remark } from '../../../runtime/node/output.js';
import type { ProjectOptions } from '../../config/project.js';
import { count } from '../../diagnostics/count.js';
import type { Verdict } from '../../diagnostics/diagnostic.js';
import { applyBaseline, baselineOf, readBaseline, writeBaseline } from '../baseline/baseline.js';
import { check } from '../generate.js';
import { isMisconfigured, printVerdict, type ReportOptions } from './verdict.js';

export interface CheckFlags extends ReportOptions {
  readonly fix?: boolean;
  readonly fixUnsafe?: boolean;
  readonly baseline?: string;
  readonly writeBaseline?: string;
}

export function addCheckOptions(command: Command): Command {
  return command
    .option('--fix', 'first mend what has a safe fix')
    .option('--fix-unsafe', 'also make the fixes that turn a tool on, or change what it does')
    .option('--baseline <file>', 'leave out the findings that this file lists')
    .addOption(new Option('--write-baseline <file>', "list today's findings in this file").conflicts('baseline'));
}

/** Returns the exit code. */
export async function runCheck(options: ProjectOptions, flags: CheckFlags): Promise<number> {
  // Read first, so that a wrong name stops the command before it changes a file.
  let baseline = flags.baseline === undefined ? undefined : readBaseline(flags.baseline);
  const verdict = flags.fix || flags.fixUnsafe ? await fixAndSay(options, flags) : await check(options);
  if (isMisconfigured(verdict)) return printVerdict(verdict, flags);
  if (flags.writeBaseline !== undefined) {
    baseline = baselineOf(verdict.diagnostics);
    writeBaseline(flags.writeBaseline, baseline);
  }
  if (!baseline) return printVerdict(verdict, flags);
  const { fresh, mended } = applyBaseline(verdict.diagnostics, baseline);
  const exitCode = printVerdict({ ...verdict, diagnostics: fresh }, flags);
  const file = flags.baseline ?? flags.writeBaseline;
  remark(`${file} excuses ${count(verdict.diagnostics.length - fresh.length, 'finding')}.`);
  // With paths, the other files were not looked at.
  if (mended > 0 && !options.paths?.length) {
    remark(
      `It also lists ${mended} that did not occur. To keep them from coming back, run \`--write-baseline\` again.`,
    );
  }
  return exitCode;
}

async function fixAndSay(options: ProjectOptions, { fixUnsafe = false }: CheckFlags): Promise<Verdict> {
  const { verdict, fixes, changed, skipped } = await (await import('../fix/fix.js')).fix(options, {
    unsafe: fixUnsafe,
  });
  for (const file of changed) remark(printable(`fixed ${file}`));
  for (const { file, reason } of skipped) remark(printable(`skipped ${file}: ${reason}`));
  remark(`Mended ${count(fixes, 'finding')} in ${count(changed.length, 'file')}.`);
  return verdict;
}
