import { readFileSync } from 'node:fs';
import { join } from 'node:path';
// esbuild keeps the working directory that it is loaded in, which must not be a project that is later deleted.
import 'esbuild';
import { repository, runNode } from './processes.js';

const { bin } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));
export const cliPath = join(repository, bin.toolwright);
const cliSource = join(repository, bin.toolwright.replace(/^lib\/(.+)\.js$/, '$1.ts'));

let previous = Promise.resolve();
let runs = 0;

/** Runs `toolwright` as a process of its own. Use it once for each command, and where the process is the subject. */
export function spawnCli(args, options) {
  return runNode([cliPath, ...args], options);
}

/**
 * Runs `toolwright` in this process, where the compiler is loaded already, and gives `{ code, stdout, stderr }`.
 * Runs take turns, since each borrows the working directory, the environment and the output streams.
 */
export function runCli(args, options = {}) {
  const takesOverProcess = ['serve', 'device', 'verify', 'lsp'].includes(args[0]) || args.includes('--watch');
  if (takesOverProcess) return spawnCli(args, options);
  const run = previous.then(() => runHere(args, options));
  previous = run.catch(() => {});
  return run;
}

async function runHere(args, { cwd = '.', env }) {
  const before = { cwd: process.cwd(), env: { ...process.env }, argv: process.argv };
  process.chdir(cwd);
  setEnvironment({ ...before.env, ...env });
  process.argv = [process.execPath, cliPath, ...args];
  const [stdout, stderr] = [capture(process.stdout), capture(process.stderr)];
  try {
    // A new query runs the entry point again, and nothing that it imports.
    await import(`${cliSource}?run=${runs++}`);
    return { code: process.exitCode ?? 0, stdout: stdout.text(), stderr: stderr.text() };
  } finally {
    stdout.release();
    stderr.release();
    process.exitCode = undefined;
    process.argv = before.argv;
    setEnvironment(before.env);
    process.chdir(before.cwd);
  }
}

function setEnvironment(variables) {
  for (const name of Object.keys(process.env)) if (variables[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(variables)) if (value !== undefined) process.env[name] = value;
}

/** Keeps what is written to a stream, and shows none of it, until `release()`. */
export function capture(stream) {
  const { write } = stream;
  const listeners = stream.listeners('error');
  const chunks = [];
  stream.write = (chunk, ...rest) => {
    chunks.push(Buffer.from(chunk));
    rest.find((argument) => typeof argument === 'function')?.();
    return true;
  };
  return {
    text: () => Buffer.concat(chunks).toString(),
    release() {
      stream.write = write;
      for (const listener of stream.listeners('error'))
        if (!listeners.includes(listener)) stream.off('error', listener);
    },
  };
}
