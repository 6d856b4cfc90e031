import { type Command, InvalidArgumentError, Option } from 'commander';
import { hasErrors, type Verdict } from '../../diagnostics/diagnostic.js';
import { FORMATS, type Format, formatVerdict, wantsColor } from '../report/index.js';

export interface ReportOptions {
  readonly format?: Format;
  readonly json?: boolean;
  readonly maxWarnings?: number;
}

export function addReportOptions(command: Command): Command {
  return command
    .addOption(new Option('--format <format>', 'how to print diagnostics').choices(FORMATS).default('pretty'))
    .option('--json', 'the same as --format json')
    .option('--max-warnings <n>', 'fail when there are more warnings than this', parseCount);
}

/** Prints the verdict and returns the exit code that it calls for. */
export function printVerdict(
  verdict: Verdict,
  options: ReportOptions,
  stream: NodeJS.WriteStream = process.stdout,
): number {
  const format = options.json ? 'json' : (options.format ?? 'pretty');
  stream.write(formatVerdict(verdict, format, { color: wantsColor(stream) }));
  if (hasErrors(verdict)) return isMisconfigured(verdict) ? 2 : 1;
  const warnings = verdict.diagnostics.length;
  if (warnings <= (options.maxWarnings ?? warnings)) return 0;
  process.stderr.write(`error: --max-warnings allows ${options.maxWarnings}, and the count is ${warnings}.\n`);
  return 1;
}

export function isMisconfigured({ diagnostics }: Verdict): boolean {
  return diagnostics.some(({ code, severity, file = '' }) =>
    code === 'config-invalid'
      ? true
      : code === 'syntax-error' && severity === 'error' && file.startsWith('toolwright.config.'),
  );
}

function parseCount(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number, such as 0.');
  return Number(text);
}
