// Runs the checks of `verify` in a process that users' modules may disturb as they load, and reports on them.
import type { Writable } from 'node:stream';
import { type Check, problemOf } from '../shared/check.js';
import { printable } from './output.js';
import { exit, takeStdout } from './process.js';

interface Problem extends Pick<Check, 'group' | 'name'> {
  readonly message: string;
}

interface Verification {
  /** How many things were checked, for each group. */
  readonly checked: Record<string, number>;
  readonly problems: Problem[];
}

type Checks = Iterable<Check> | AsyncIterable<Check>;

const TIMEOUT_SECONDS = 60;

/** Prints the verdict and ends the process. `open` gives nothing if the build failed, and has then said why. */
export async function verifyAndExit(
  open: () => Promise<Checks | undefined>,
  json = false,
  redact = (text: string) => text,
): Promise<never> {
  // Before any of the project's code can load and print.
  const output = takeStdout();
  const checks = await open();
  const verification = checks && (await runChecks(checks));
  const problems = verification?.problems.map((problem) => ({ ...problem, message: redact(problem.message) }));
  if (verification && problems) report({ ...verification, problems }, output, json);
  process.exitCode = verification?.problems.length === 0 ? 0 : 1;
  return exit(output);
}

/** One at a time, so that a stray error or an exit is laid at the right door. */
export async function runChecks(checks: Checks, timeoutSeconds = TIMEOUT_SECONDS): Promise<Verification> {
  const { checked, problems }: Verification = { checked: {}, problems: [] };
  const realExit = process.exit;
  for await (const { group, name, run } of checks) {
    const messages = new Set<string>();
    const fail = (error: unknown): void => void messages.add(problemOf(error));
    process.on('uncaughtException', fail).on('unhandledRejection', fail);
    process.exit = (): never => {
      const error = new Error('It calls `process.exit` as it loads, which would end the gateway.');
      fail(error);
      throw error;
    };
    let timer: NodeJS.Timeout | undefined;
    const overrun = new Promise<string[]>((resolve) => {
      timer = setTimeout(resolve, timeoutSeconds * 1000, [`It did not finish within ${timeoutSeconds} s.`]);
    });
    try {
      for (const message of await Promise.race([run(), overrun])) messages.add(message);
    } catch (error) {
      fail(error);
    }
    // Node reports a forgotten promise after the current turn.
    await new Promise(setImmediate);
    clearTimeout(timer);
    process.off('uncaughtException', fail).off('unhandledRejection', fail);
    process.exit = realExit;
    checked[group] = (checked[group] ?? 0) + 1;
    for (const message of messages) problems.push({ group, name, message });
  }
  return { checked, problems };
}

function report({ checked, problems }: Verification, output: Writable, json: boolean): void {
  const lines = Object.entries(checked).flatMap(([group, count]) => {
    const own = problems.filter((problem) => problem.group === group);
    const failed = new Set(own.map(({ name }) => name)).size;
    return [
      `${group}: ${count - failed} of ${count} ok`,
      ...own.map(({ name, message }) => printable(`  ${name}: ${message.replaceAll('\n', '\n    ')}`)),
    ];
  });
  const total = problems.length === 1 ? '1 problem' : `${problems.length || 'no'} problems`;
  output.write(`${json ? JSON.stringify({ checked, problems }, null, 2) : [...lines, total].join('\n')}\n`);
}
