import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterFile } from './clean-up.js';
import { cliPath, runCli, spawnCli } from './cli.js';
import { repository, startNode } from './processes.js';

export { cliPath, runCli, spawnCli } from './cli.js';
export { repository, runNode, startNode } from './processes.js';

export function temporaryDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'toolwright-')));
  afterFile(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(join(root, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

/** A project outside the checkout, with Toolwright, the schema libraries and Node's types installed. Objects are written as JSON. */
export function createProject(files = {}) {
  const root = temporaryDirectory();
  mkdirSync(join(root, 'node_modules/@types'), { recursive: true });
  symlinkSync(repository, join(root, 'node_modules/toolwright'));
  for (const name of ['zod', 'valibot', 'arktype', 'typebox', '@sinclair', '@types/node']) {
    symlinkSync(join(repository, 'node_modules', name), join(root, 'node_modules', name));
  }
  writeFiles(root, { 'package.json': { name: 'acme', type: 'module' }, ...files });
  return {
    root,
    write: (more) => writeFiles(root, more),
    read: (name) => readFileSync(join(root, name), 'utf8'),
    run: (args, options = {}) => runCli(args, { cwd: root, ...options }),
    spawn: (args, options = {}) => spawnCli(args, { cwd: root, ...options }),
    start: (args, options = {}) => startNode([cliPath, ...args], { cwd: root, ...options }),
  };
}
