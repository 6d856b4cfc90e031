// Installs the package as a user would, outside the checkout. It needs the npm registry, for the dependencies.
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { publint } from 'publint';
import { formatMessage } from 'publint/utils';
import { beforeAll, expect, test } from 'vitest';
import { shipped } from '../commands/build/support.js';
import { connectHttp, ERAS } from '../support/mcp.js';
import { startPostgres } from '../support/postgres.js';
import { createProject, repository, runNode, startNode, temporaryDirectory, writeFiles } from '../support/project.js';

const PATIENCE = 400_000;
// What `npm run` sets would point the npm that is started here back at the checkout.
const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name));
const env = { ...Object.fromEntries(inherited), npm_config_prefer_offline: 'true', npm_config_audit: 'false' };
const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd, env })).stdout;
const manifestOf = (root) => JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const packed = {};

beforeAll(async () => {
  const folder = temporaryDirectory();
  // lib/ is built already, and other tests are running it.
  const [{ filename, files }] = JSON.parse(
    await run(repository, 'npm', 'pack', '--json', '--ignore-scripts', '--pack-destination', folder),
  );
  Object.assign(packed, { tarball: join(folder, filename), files: files.map(({ path }) => path) });
});

/** Builds the project, removes it, and calls a tool through a copy of its dist/. */
async function expectToShip(root) {
  expect(await run(root, 'npm', 'run', 'build')).toContain('0 errors, 0 warnings');
  const cwd = shipped(root);
  rmSync(root, { recursive: true });
  await expectToServe(cwd);
}

async function expectToServe(cwd, env = {}) {
  const created = await runNode(['server.mjs', 'keys', 'create', 'me', '--allow', '**:read,call', '--json'], {
    cwd,
    env,
  });
  expect(created.code, created.stderr).toBe(0);
  const gateway = startNode(['server.mjs', 'serve', '--port', '0'], { cwd, env });
  for (const era of ERAS) {
    const client = await connectHttp(era, await gateway.listening(), { key: JSON.parse(created.stdout).secret });
    expect(await client.names()).toContain('text__count_words');
    expect((await client.call('greet', { name: 'Ada' })).structuredContent).toEqual({ greeting: 'Hello, Ada!' });
  }
  expect(await gateway.stop()).toBe(0);
}

test('the tarball is clean, and holds every template and schema', async () => {
  const tarball = new Uint8Array(readFileSync(packed.tarball)).buffer;
  const { messages, pkg } = await publint({ pack: { tarball }, level: 'suggestion' });
  expect(messages.map((message) => formatMessage(message, pkg))).toEqual([]);
  const data = (await run(repository, 'git', 'ls-files', 'templates', 'schemas')).trim().split('\n');
  expect(packed.files).toEqual(expect.arrayContaining(data));
  expect(packed.files.filter((path) => /^(test|fixtures|generator|runtime)\//.test(path))).toEqual([]);
});

test('from a tarball, without install scripts: every entry point loads, and a new project ships', {
  timeout: PATIENCE,
}, async () => {
  const host = temporaryDirectory();
  writeFiles(host, { 'package.json': { private: true } });
  await run(host, 'npm', 'install', '--ignore-scripts', packed.tarball);
  const entries = Object.keys(manifestOf(repository).exports).filter((entry) => /^\.(\/\w+)?$/.test(entry));
  const imports = entries.map((entry, index) => `export * as entry${index} from 'toolwright${entry.slice(1)}';`);
  writeFiles(host, {
    'all.mjs': imports.join('\n'),
    'all.mts': imports.filter((line) => !line.includes('/vite')).join('\n'),
  });
  expect(await runNode(['all.mjs'], { cwd: host })).toEqual({ code: 0, stdout: '', stderr: '' });
  const tsc = join(repository, 'node_modules/typescript/bin/tsc');
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node'];
  expect(await runNode([tsc, ...flags, 'all.mts'], { cwd: host })).toMatchObject({ code: 0, stdout: '' });

  const root = temporaryDirectory();
  await run(host, join(host, 'node_modules/.bin/toolwright'), 'init', root);
  expect(manifestOf(root).devDependencies.toolwright).toMatch(/^file:.*\.tgz$/);
  await run(root, 'npm', 'install');
  await expectToShip(root);
});

test('from a git URL, into a project that exists', { timeout: PATIENCE }, async () => {
  const clone = temporaryDirectory();
  await run(clone, 'git', 'clone', '--quiet', repository, '.');
  const root = temporaryDirectory();
  writeFiles(root, { 'package.json': { name: 'mine', scripts: { build: 'toolwright build' } } });
  await run(root, 'npm', 'install', '--save-dev', `git+${pathToFileURL(clone)}`);
  expect(await run(root, join(root, 'node_modules/.bin/toolwright'), 'init')).toContain('skipped package.json');
  await expectToShip(root);
});

test('dist/ serves from PostgreSQL, with no native binding', async () => {
  const project = createProject();
  await project.run(['init']);
  await project.run(['build', '--no-typecheck']);
  const cwd = temporaryDirectory();
  cpSync(join(project.root, 'dist/server.mjs'), join(cwd, 'server.mjs'));
  const postgres = await startPostgres();
  try {
    await expectToServe(cwd, { TOOLWRIGHT_STORE: await postgres.createDatabase() });
  } finally {
    await postgres.stop();
  }
  expect(readdirSync(cwd)).toEqual(['server.mjs']);
});
