// Keeps a process that runs users' handlers in hand: its stdout, its signals, its errors and its end.
import { constants } from 'node:os';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeCause, logToStderr } from '../shared/log.js';
import { isTracing } from '../shared/tracing.js';

/** How long the last replies get to leave, once every call has ended. */
export const FLUSH_MS = 1000;

/** Windows has no SIGTERM. There, Ctrl+Break and some service managers send SIGBREAK. */
export const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGBREAK'] as const;

/** From here on, what anything prints goes to stderr, and only the stream returned reaches the client. */
export function takeStdout(): Writable {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const output = new Writable({ write: (chunk, _encoding, done) => write(chunk, done) });
  process.stdout.on('error', (error) => output.destroy(error));
  // Each reply that waits for a slow client listens for `drain`.
  return output.setMaxListeners(0);
}

/** For all the text that the process prints, such as a handler's own `console.error(error)`. */
export function filterOutput(filter: (text: string) => string): void {
  const filtered = (chunk: unknown): unknown => {
    if (!(chunk instanceof Uint8Array)) return typeof chunk === 'string' ? filter(chunk) : chunk;
    // What a child process prints arrives as bytes. Those with nothing to hide pass as they are, text or not.
    const text = Buffer.from(chunk).toString();
    const clean = filter(text);
    return clean === text ? chunk : Buffer.from(clean);
  };
  for (const stream of [process.stdout, process.stderr]) {
    const write = stream.write.bind(stream) as (...given: unknown[]) => boolean;
    stream.write = (chunk: unknown, ...rest: unknown[]) => write(filtered(chunk), ...rest);
  }
}

/** A second signal ends the process at once, even where a library such as OpenTelemetry's listens for it too. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    // One listener for both, since Deno would give the first signal to a listener that is added while it is handled.
    let hasBeenAsked = false;
    const stop = (signal: NodeJS.Signals): void => {
      if (hasBeenAsked) die(signal);
      hasBeenAsked = true;
      logToStderr({ level: 'info', event: 'stopping' });
      resolve();
    };
    for (const name of SIGNALS) process.on(name, stop);
  });
}

function die(signal: NodeJS.Signals): void {
  if (signal !== 'SIGBREAK') process.removeAllListeners(signal).kill(process.pid, signal);
  // SIGBREAK cannot be raised, and the first process of a container ignores a signal that it has no listener for.
  process.exit(128 + constants.signals[signal]);
}

/** An SDK sends spans in batches, and `process.exit` would drop the last one. */
export async function flushSpans(): Promise<void> {
  if (!isTracing()) return;
  const { flush } = await import('../shared/spans.js');
  await Promise.race([flush().catch(() => {}), sleep(FLUSH_MS, undefined, { ref: false })]);
}

/** A handler's forgotten promise or timer must not end everybody else's calls. */
export function surviveStrayErrors(): void {
  const report = (error: unknown): void =>
    logToStderr({ level: 'error', event: 'stray_error', cause: describeCause(error) });
  process.on('unhandledRejection', report).on('uncaughtException', report);
  // Or a closed stderr would be reported to itself for ever.
  process.stderr.on('error', () => {});
}

/** Handlers may have left timers and sockets open, which would keep the process alive. */
export async function exit(protocolOutput: Writable | undefined): Promise<never> {
  await new Promise(setImmediate);
  const streams = [process.stderr, protocolOutput ?? process.stdout];
  const flushed = Promise.all(streams.map((stream) => new Promise((resolve) => stream.write('', resolve))));
  await Promise.race([flushed, new Promise((resolve) => setTimeout(resolve, FLUSH_MS))]);
  process.exit();
}
