import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { afterFile } from './clean-up.js';

export const repository = fileURLToPath(new URL('../..', import.meta.url));

/** Runs Node to its end. A non-zero exit is a result, not an error. */
export function runNode(args, { cwd, env } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 1 << 28 };
    const child = execFile(process.execPath, args, options, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
  });
}

/** Starts a long-lived Node process, which is killed when the test file ends. */
export function startNode(args, { cwd, env } = {}) {
  const child = spawn(process.execPath, args, { cwd, env: { ...process.env, ...env } });
  const exited = once(child, 'close');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      output += text;
    });
  }
  const stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  afterFile(() => stop('SIGKILL'));
  const waitFor = async (pattern) => {
    for (const deadline = Date.now() + 90_000; !pattern.test(output); ) {
      const hasEnded = await Promise.race([exited, new Promise((resolve) => setTimeout(resolve, 20))]);
      if ((hasEnded || Date.now() > deadline) && !pattern.test(output)) throw new Error(`No ${pattern} in:\n${output}`);
    }
    return pattern.exec(output);
  };
  return {
    child,
    exited,
    stop,
    waitFor,
    output: () => output,
    /** The `~mcp` URL, once `serve` is ready. */
    listening: async () => (await waitFor(/listening on (\S+)\n/))[1],
  };
}
