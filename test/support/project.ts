import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll } from 'vitest';

export const repository = fileURLToPath(new URL('../..', import.meta.url));
export const cliPath = join(repository, 'lib/generator/cli/main.js');

const cleanUps = [];
afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

export function temporaryDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'toolwright-')));
  cleanUps.push(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(root, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A project outside the checkout, with Toolwright, Zod and Node's types installed. Objects are written as JSON. */
export function createProject(files = {}) {
  const root = temporaryDirectory();
  mkdirSync(join(root, 'node_modules/@types'), { recursive: true });
  symlinkSync(repository, join(root, 'node_modules/toolwright'));
  for (const name of ['zod', '@types/node']) {
    symlinkSync(join(repository, 'node_modules', name), join(root, 'node_modules', name));
  }
  writeFiles(root, { 'package.json': { name: 'acme', type: 'module' }, ...files });
  return {
    root,
    write: (more) => writeFiles(root, more),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    run: (args, options = {}) => runNode([cliPath, ...args], { cwd: root, ...options }),
    start: (args, options = {}) => startNode([cliPath, ...args], { cwd: root, ...options }),
  };
}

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
  cleanUps.push(() => stop('SIGKILL'));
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
