// Code that depends on where it is must give the same answer under `serve` and in a copied dist/.
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { isSuspect } from '../../../generator/commands/build/suspects.js';
import { cliPath, runCli } from '../../support/cli.js';
import { LEAN } from '../../support/compile.js';
import { createProject, repository, startNode, temporaryDirectory, writeFiles } from '../../support/project.js';
import { CASES, FILES, installed, pkg, toolFile } from './shipping-cases.js';
import { shipped, snapshot } from './support.js';

function link(root, target, name) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  symlinkSync(join(root, target), join(root, name));
}

async function build(root, ...flags) {
  const { code, stdout, stderr } = await runCli(['build', '--no-typecheck', '--json', ...flags], { cwd: root });
  expect(stdout, stderr).not.toBe('');
  return { code, diagnostics: JSON.parse(stdout).diagnostics };
}

async function serving(program, cwd) {
  const url = await startNode([program, 'serve', '--no-auth', '--port', '0'], { cwd }).listening();
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' };
  return async (id) => (await fetch(new URL(id, url), request)).json();
}

test('a project that only uses Zod does not load the tracer', () => {
  const zod = join(repository, 'node_modules/zod/v4');
  const modules = readdirSync(zod, { recursive: true }).filter((name) => name.endsWith('.js'));
  expect(modules.length).toBeGreaterThan(50);
  expect(modules.filter((name) => isSuspect(join(zod, name), 'generated'))).toEqual([]);
});

describe('a project whose code and packages use their own files', () => {
  const project = createProject(FILES);
  const state = {};

  beforeAll(async () => {
    chmodSync(join(project.root, 'node_modules/program/run'), 0o755);
    expect(await build(project.root)).toEqual({ code: 0, diagnostics: [] });
    state.files = snapshot(join(project.root, 'dist'));
    [state.serve, state.dist] = await Promise.all([
      serving(cliPath, project.root),
      serving('server.mjs', shipped(project.root)),
    ]);
  });

  test.each(Object.entries(CASES))('%s', async (id, [answer]) => {
    expect([await state.serve(id), await state.dist(id)]).toEqual([answer, answer]);
  });

  test('only what is needed is shipped, with no secret and no path of the machine', () => {
    const names = Object.keys(state.files);
    expect(names.filter((name) => name.startsWith('files/') && !name.endsWith('.map'))).toEqual([
      'files/data/a.json',
      'files/data/b.csv',
      'files/lib/addon.node',
      'files/lib/child.cjs.mjs',
      'files/lib/worker.mjs.mjs',
      'files/pages/a.md',
      'files/pages/sub/b.md',
      'files/probed/a.txt',
      'files/tools/en.words',
      'files/tools/note.txt',
      'files/tools/reset-password.html',
      'files/tools/é #1 %.txt',
    ]);
    expect(names.filter((name) => /node_modules\/(plain|guarded|unused)\//.test(name))).toEqual([]);
    const traces = ['SECRET_VALUE', project.root.slice(1), repository.slice(1)];
    expect(names.filter((name) => traces.some((trace) => state.files[name].includes(trace)))).toEqual([]);
  });

  test('a build in another folder gives the same bytes, and warns of addons for another platform', async () => {
    const root = join(temporaryDirectory(), 'some/where');
    cpSync(project.root, root, { recursive: true, filter: (path) => !/\/(dist|\.toolwright)$/.test(path) });
    const { version } = JSON.parse(readFileSync(join(repository, 'node_modules/libsql/package.json'), 'utf8'));
    writeFiles(root, installed('@libsql/linux-arm-musleabihf', { version, main: 'index.node' }, { 'index.node': '' }));
    const { diagnostics } = await build(root, '--platform', 'linux-arm-musleabihf');
    expect(diagnostics).toMatchObject([
      { code: 'package-not-portable', file: 'tools/native.ts', line: 12, message: expect.stringContaining('`native`') },
    ]);
    const differing = Object.entries(snapshot(join(root, 'dist'))).filter(([name, text]) => text !== state.files[name]);
    expect(differing.map(([name]) => name)).toEqual([
      '.toolwright-build.json',
      'native/libsql-linux-arm-musleabihf.node',
    ]);
  });
});

test('a package that loads only what it is told to stays in the bundle, unless it has something of its own to load', async () => {
  const loads = 'exports.load = (name) => require(name);';
  const packages = {
    told: [{ dependencies: { plain: '1' }, peerDependencies: { absent: '1' } }, `require('plain'); ${loads}`],
    traces: [{}, 'exports.fail = (error) => exports.appendStackTrace(error, __filename);'],
    probes: [{}, "const END = ''; try { exports.extra = require('absent' + END); } catch {}"],
    peer: [{ peerDependencies: { driver: '1' } }, loads],
    paths: [{}, `${loads} exports.own = () => exports.load('./own.js');`],
    beside: [{}, 'exports.load = (join) => require(join(__dirname));'],
    prefixed: [{}, "exports.load = (name) => require('plugin-' + name);"],
  };
  const head = Object.keys(packages).map((name) => `import '${name}';`);
  const { root } = createProject({
    ...LEAN,
    ...installed('plain', {}, { 'index.js': '' }),
    ...installed('driver', {}, { 'index.js': '' }),
    ...Object.assign(
      {},
      ...Object.entries(packages).map(([name, [manifest, code]]) => installed(name, manifest, { 'index.js': code })),
    ),
    'tools/all.ts': toolFile('all', '1', head.join('')),
  });
  expect(await build(root)).toEqual({ code: 0, diagnostics: [] });
  expect(readdirSync(join(root, 'dist/packages/node_modules'))).toEqual([
    'beside',
    'driver',
    'paths',
    'peer',
    'prefixed',
  ]);
});

describe('what must not or cannot be shipped', () => {
  const REFUSED = {
    env: ['hidden', "read(joinPath(here, '../.env'))"],
    store: ['hidden', "read(joinPath(here, '../.toolwright/other.db'))"],
    database: ['a database', "read(joinPath(here, '../data.bin'))"],
    key: ['a private key', "read(joinPath(here, '../tls.pem'))"],
    token: ['named like a file that holds secrets', "read(joinPath(here, '../github_token.txt'))"],
    variables: ['named like a file that holds secrets', "read(joinPath(here, '../app.env.production'))"],
    gateway_key: ['a private key', "read(joinPath(here, '../client.json'))"],
    journal: ['a database', "read(joinPath(here, '../lobby.log'))"],
    recent_writes: ['a database', "read(joinPath(here, '../data.bin-wal'))"],
    linked: ['hidden', "read(joinPath(here, 'settings.txt'))"],
    required: ['named like a file that holds secrets', "createRequire(import.meta.url)('../credentials.json')"],
    project: ['a whole project folder', "read(joinPath(here, '..', later('a')))"],
    project_pattern: ['a whole project folder', "read(joinPath(here, `../${later('a')}.json`))"],
    sources: ['a whole folder of source code', 'readdirSync(here)'],
    machine: ['outside the project', "read(joinPath(here, '../../elsewhere.txt'))"],
    written: ['written to', "writeFileSync(joinPath(here, '../notes/all.json'), '[]')"],
    written_elsewhere: ['written to', "read(joinPath(here, '../notes/all.json'))"],
    absent: ['not there', "read(joinPath(here, 'deployed.txt'))"],
    computed: ['cannot tell which module', "await import(later('a'))"],
    passed: ["passes the module's location on", 'later(import.meta.url)'],
    broken_script: ['cannot be bundled (Could not resolve "absent")', "new Worker(joinPath(here, '../broken.mjs'))"],
    unclear_script: ['without the modules that it imports', "later(joinPath(here, '../broken.mjs'))"],
    mixed: ['`public/.env` is left out', "readdirSync(joinPath(here, '../public'))"],
  };
  const root = join(temporaryDirectory(), 'project');
  const state = {};

  beforeAll(async () => {
    writeFiles(root, {
      ...LEAN,
      'package.json': { type: 'module' },
      '../elsewhere.txt': 'SECRET_VALUE',
      '.env': 'SECRET_VALUE',
      '.toolwright/other.db': 'SECRET_VALUE',
      'data.bin': 'SQLite format 3\0SECRET_VALUE',
      'lobby.log': '{"format":"toolwright-journal","tokens":["SECRET_VALUE"]}',
      'data.bin-wal': 'SECRET_VALUE',
      'github_token.txt': 'SECRET_VALUE',
      'app.env.production': 'SECRET_VALUE',
      'client.json': { Authorization: `Bearer twk_${'SECRET_VALUE'.padEnd(43, 'x')}` },
      'tls.pem': '-----BEGIN PRIVATE KEY-----SECRET_VALUE',
      'credentials.json': { token: 'SECRET_VALUE' },
      'notes/all.json': '["SECRET_VALUE"]',
      'broken.mjs': "import 'absent';",
      'public/.env': 'SECRET_VALUE',
      'public/index.html': '',
      ...Object.fromEntries(
        Object.entries(REFUSED).map(([id, [, code]]) => [`tools/${id}.ts`, `\ufeff${toolFile(id, code)}`]),
      ),
    });
    link(root, '.env', 'tools/settings.txt');
    Object.assign(state, await build(root));
  });

  test.each(Object.entries(REFUSED))('%s draws a warning where it is named', (id, [reason]) => {
    expect(state.diagnostics.filter(({ file }) => file === `tools/${id}.ts`)).toMatchObject([
      { code: 'file-not-shipped', severity: 'warning', line: 15, message: expect.stringContaining(reason) },
    ]);
  });

  test('none of it is in dist/, and a file that the deployer adds is found', async () => {
    const files = Object.entries(snapshot(join(root, 'dist')));
    expect(files.filter(([, text]) => text.includes('SECRET_VALUE')).map(([name]) => name)).toEqual([]);
    const copy = shipped(root);
    writeFiles(copy, { 'deployed.txt': 'deployed' });
    expect(await (await serving('server.mjs', copy))('absent')).toBe('deployed');
  });

  test('as an error, it writes no dist/', async () => {
    rmSync(join(root, 'dist'), { recursive: true });
    writeFiles(root, { 'toolwright.config.yml': 'rules: { file-not-shipped: error }' });
    expect((await build(root)).code).toBe(1);
    expect(existsSync(join(root, 'dist'))).toBe(false);
  });
});

test("a sibling package's source gets its own dependencies and files, as pnpm lays them out", async () => {
  const top = temporaryDirectory();
  const stored = (version) =>
    pkg(
      `node_modules/.pnpm/dep@${version}/node_modules/dep`,
      { name: 'dep', exports: { './v': './v.js' } },
      {
        'v.js': "module.exports = require('fs').readFileSync(__dirname + '/v.txt', 'utf8');",
        'v.txt': version,
      },
    );
  const head =
    "import mine from 'dep/v'; import { theirs } from '../../lib/index.js'; import { note } from '@acme/lib';";
  writeFiles(top, {
    ...stored('1'),
    ...stored('2'),
    ...pkg(
      'lib',
      { name: '@acme/lib', type: 'module', exports: './index.ts' },
      {
        'index.ts': `import { readFileSync } from 'node:fs'; export { default as theirs } from 'dep/v';
        export const note: string = readFileSync(new URL('note.txt', import.meta.url), 'utf8');`,
        'note.txt': 'note',
      },
    ),
    ...pkg('app', { type: 'module' }, { ...LEAN, 'tools/both.ts': toolFile('both', '[mine, theirs, note]', head) }),
  });
  link(top, 'node_modules/.pnpm/dep@1/node_modules/dep', 'app/node_modules/dep');
  link(top, 'node_modules/.pnpm/dep@2/node_modules/dep', 'lib/node_modules/dep');
  link(top, 'lib', 'app/node_modules/@acme/lib');
  const root = join(top, 'app');
  expect(await build(root)).toEqual({ code: 0, diagnostics: [] });
  for (const call of await Promise.all([serving(cliPath, root), serving('server.mjs', shipped(root))]))
    expect(await call('both')).toBe('1,2,note');
});
