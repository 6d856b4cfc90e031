import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { writeDist, writeDistInTurn } from '../../../generator/commands/build/dist.js';
import { externalDependencies } from '../../../generator/commands/build/externals.js';
import { Workspace } from '../../../generator/source/workspace.js';
import { tryLock } from '../../../runtime/operations/device/journal-lock.js';
import { LEAN } from '../../support/compile.js';
import { createProject, repository, startNode, temporaryDirectory, writeFiles } from '../../support/project.js';
import { manifest, shipped, snapshot, tool } from './support.js';

const ping = tool('ping', 'execute: () => `pong ${typeof process.pid}`');

describe('a project with nothing installed, and no tsconfig', () => {
  const project = createProject({ 'tools/ping.ts': ping, 'dist/notes.txt': 'mine' });
  const dist = join(project.root, 'dist');
  const state = {};

  beforeAll(async () => {
    rmSync(join(project.root, 'node_modules'), { recursive: true });
    const { code, stdout, stderr } = await project.run(['build']);
    expect(code, stdout + stderr).toBe(0);
    expect(stderr).toMatch(/^dist\/native\/libsql-\S+: [\d,]+ kB\ndist\/server\.mjs: \d+ kB\n$/);
    state.files = snapshot(dist);
  });

  test('gets a small gateway without the parts that it does not use', async () => {
    expect(state.files['server.mjs'].length).toBeLessThan(1_000_000);
    expect(state.files['server.mjs']).not.toMatch(/Handlebars|MiniSearch|StdioClientTransport/);
    // Bun refuses a long one.
    expect(state.files['server.mjs'].includes('data:text/javascript')).toBe(false);
    const gateway = startNode(['server.mjs', 'serve', '--no-auth', '--port', '0'], { cwd: shipped(project.root) });
    const url = await gateway.listening();
    const post = (path, body) =>
      fetch(new URL(path, url), { method: 'POST', headers: { 'content-type': 'application/json' }, body });
    expect(await (await post('ping', '{}')).json()).toBe('pong number');
    expect((await post('~search', '{"query":"ping"}')).status).toBe(404);
  });

  test.each([
    ['resources/list', 'must return a list of objects'],
    ['resources/file-name', 'The resource is larger than the limit'],
    ['resources/subscriptions', 'A session can follow at most'],
    ['prompts/render', 'A prompt must return a string'],
    ['completion', 'must return a list of strings'],
  ])('holds nothing of %s', (module, text) => {
    expect(readFileSync(join(repository, `runtime/features/content/${module}.ts`), 'utf8')).toContain(text);
    expect(state.files['server.mjs'].includes(text)).toBe(false);
  });

  test('a type error fails the build and leaves dist/, unless the check is off', async () => {
    project.write({
      'lib/size.ts': "export const size: number = 'large';\n",
      'lib/unused.ts': "export const unrelated: number = 'never imported';\n",
      'tools/door.ts': tool('door', 'execute: () => String(size)', {
        head: "import { size } from '../lib/size.js';",
        fields: "device: 'lobby',",
      }),
      'tools/add.ts': 'export const add = ({ a }: { a: number }): string => String(a + 1);',
      'tools/add.tool.json': manifest('add', {
        handler: './add.ts#add',
        inputSchema: { type: 'object', properties: { a: { type: 'string' } }, required: ['a'] },
      }),
    });
    const { code, stdout } = await project.run(['build']);
    expect(code).toBe(1);
    expect(stdout).toContain(
      "error[type-error]: Type 'string' is not assignable to type 'number'. (TS2322)\n --> lib/size.ts:1:14",
    );
    expect(stdout).toContain("1 | export const size: number = 'large';");
    expect(stdout).toMatch(/The handler of `add` does not fit.*property 'a'.*\n +--> tools\/add\.tool\.json/);
    expect(stdout).toContain('2 errors');
    expect(snapshot(dist)).toEqual(state.files);

    expect((await project.run(['build', '--no-typecheck'])).code).toBe(0);
    expect(existsSync(join(dist, 'devices/lobby.mjs'))).toBe(true);
  });

  test('code that cannot be bundled is named, and leaves dist/', async () => {
    const before = snapshot(dist);
    project.write({ 'lib/size.ts': "export { size } from 'absent';" });
    const { code, stderr } = await project.run(['build', '--no-typecheck']);
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /^error: The tools' code cannot be bundled:\n(.*\n)? {2}lib\/size\.ts:1:22: Could not resolve "absent"\n/,
    );
    expect(snapshot(dist)).toEqual(before);
  });

  test('the same sources give the same dist/, without what is no longer built', async () => {
    for (const name of ['door.ts', 'add.ts', 'add.tool.json']) rmSync(join(project.root, 'tools', name));
    expect((await project.run(['build'])).code).toBe(0);
    expect(snapshot(dist)).toEqual(state.files);
    expect(existsSync(join(dist, 'devices'))).toBe(false);
  });

  test('so does a generated/ that git has checked out with CRLF', async () => {
    const generated = join(project.root, 'generated');
    const texts = Object.entries(snapshot(generated)).map(([name, text]) => [name, text.replaceAll('\n', '\r\n')]);
    writeFiles(generated, Object.fromEntries(texts));
    expect((await project.run(['build', '--no-typecheck'])).code).toBe(0);
    expect(snapshot(dist)).toEqual(state.files);
  });
});

test("the project's own compiler options and paths apply", async () => {
  const project = createProject({
    'tsconfig.json': {
      compilerOptions: {
        module: 'NodeNext',
        noUncheckedIndexedAccess: true,
        strict: true,
        rootDir: 'src',
        outDir: 'out',
        paths: { '@/*': ['./src/*'] },
      },
      include: ['src'],
    },
    'src/first.ts': 'export const first = (all: string[]): string => all[0];',
    'tools/ping.ts': tool('ping', "execute: () => first(['a'])", { head: "import { first } from '@/first.js';" }),
  });
  const { diagnostics } = JSON.parse((await project.run(['build', '--json'])).stdout);
  expect(diagnostics).toMatchObject([{ code: 'type-error', file: 'src/first.ts', line: 1 }]);
  project.write({ 'src/first.ts': "export const first = (all: string[]): string => all[0] ?? '';" });
  expect(await project.run(['build'])).toMatchObject({ code: 0 });
});

test('a compile error, or too many warnings, writes no dist/', async () => {
  const fields = { http: { method: 'GET', url: 'https://example.com' } };
  const project = createProject({ 'tools/a.tool.json': manifest('a b', fields) });
  expect(await project.run(['build'])).toMatchObject({ code: 1, stdout: expect.stringContaining('name-invalid') });
  project.write({ 'tools/a.tool.json': manifest('a', { ...fields, permission: undefined }) });
  expect((await project.run(['build', '--max-warnings', '0'])).code).toBe(1);
  expect(existsSync(join(project.root, 'dist'))).toBe(false);
});

test("--platform copies that platform's binding, or says how to get it", async () => {
  const project = createProject({
    'tools/a.tool.json': manifest('a', { http: { method: 'GET', url: 'https://example.com' } }),
  });
  const build = (platform) => project.run(['build', '--no-typecheck', '--platform', platform]);
  const { version } = JSON.parse(readFileSync(join(repository, 'node_modules/libsql/package.json'), 'utf8'));
  const name = '@libsql/linux-arm-musleabihf';
  expect(await build('amiga')).toMatchObject({ code: 2, stderr: expect.stringContaining('darwin-arm64') });
  expect((await build('linux-arm-musleabihf')).stderr).toContain(`npm install --no-save --force ${name}@${version}`);
  project.write({
    [`node_modules/${name}/package.json`]: { version, main: 'index.node' },
    [`node_modules/${name}/index.node`]: 'binding',
  });
  expect((await build('linux-arm-musleabihf')).code).toBe(0);
  expect(snapshot(join(project.root, 'dist/native'))).toEqual({ 'libsql-linux-arm-musleabihf.node': 'binding' });
});

describe('writing dist/', () => {
  const files = (...names) => new Map(names.map((name) => [name, { bytes: Buffer.from('built') }]));

  test("it neither replaces nor deletes the user's files", () => {
    const dist = temporaryDirectory();
    const own = { 'package.json': 'mine', 'devices/copy.mjs': 'mine', '.toolwright/store.db': 'mine' };
    writeFiles(dist, own);
    expect(() => writeDist(dist, files('server.mjs', 'package.json'))).toThrow(
      'package.json was not built by Toolwright',
    );
    expect(snapshot(dist)).toEqual(own);
    writeDist(dist, files('server.mjs', 'devices/lobby.mjs'));
    writeDist(dist, files('server.mjs'));
    expect(snapshot(dist)).toEqual({ ...own, 'server.mjs': 'built', '.toolwright-build.json': expect.any(String) });
  });

  test('it waits for another build that is writing', async () => {
    const dist = temporaryDirectory();
    const unlock = await tryLock(dist);
    const writing = writeDistInTurn(dist, files('server.mjs'));
    await sleep(50);
    expect(readdirSync(dist)).toEqual([]);
    writeDist(dist, files('worker.mjs'));
    await unlock();
    await writing;
    expect(readdirSync(dist)).toEqual(['.toolwright-build.json', 'server.mjs']);
  });

  test('a file that is no longer executable loses that mode', () => {
    const dist = temporaryDirectory();
    const modes = [true, false].map((isExecutable) => {
      writeDist(dist, new Map([['files/run.sh', { bytes: Buffer.from('built'), isExecutable }]]));
      return statSync(join(dist, 'files/run.sh')).mode & 0o100;
    });
    expect(modes).toEqual([0o100, 0]);
  });

  test('a released dist/ is upgraded in place, and shipped files leave with their folders', () => {
    const dist = temporaryDirectory();
    writeFiles(dist, { 'server.mjs': 'released', '.toolwright-build.json': { format: 1, files: ['server.mjs'] } });
    writeDist(dist, files('server.mjs', 'files/a/b/c.txt', 'packages/node_modules/@a/b/index.js'));
    writeDist(dist, files('server.mjs', 'files/a'));
    writeDist(dist, files('server.mjs'));
    expect(readdirSync(dist)).toEqual(['.toolwright-build.json', 'server.mjs']);
  });

  test('a shipped file that a handler has written to is neither replaced nor deleted', () => {
    const dist = temporaryDirectory();
    writeDist(dist, files('files/notes.json'));
    writeFiles(dist, { 'files/notes.json': 'data' });
    for (const next of [files('files/notes.json'), files('server.mjs')])
      expect(() => writeDist(dist, next)).toThrow('notes.json has changed since it was built');
    expect(snapshot(dist)['files/notes.json']).toBe('data');
  });

  test('the record is refused if it is newer, and cannot name other files', () => {
    const root = temporaryDirectory();
    writeFiles(root, { 'keep.txt': 'mine', 'dist/.toolwright-build.json': { format: 2, files: [] } });
    expect(() => writeDist(join(root, 'dist'), files('server.mjs'))).toThrow('newer Toolwright');
    writeFiles(root, { 'dist/.toolwright-build.json': { format: 1, files: ['../keep.txt', 'files/../../keep.txt'] } });
    writeDist(join(root, 'dist'), files('server.mjs'));
    expect(existsSync(join(root, 'keep.txt'))).toBe(true);
  });
});

test('dist/package.json says where each external package comes from', () => {
  const root = temporaryDirectory();
  const dependencies = { ranged: '^2', local: 'workspace:*', cloned: 'git+https://me:token@example.com/cloned.git#v1' };
  writeFiles(root, {
    'package.json': { dependencies },
    'node_modules/@cloud/s3/package.json': { version: '1.2.3' },
    'packages/local/package.json': { version: '1.0.0' },
  });
  symlinkSync(join(root, 'packages/local'), join(root, 'node_modules/local'));
  const external = ['ranged/sub', 'local', 'cloned', '@cloud/*', '*.node', 'node:fs'];
  const found = externalDependencies(
    { root, build: { external } },
    ['@cloud/s3/client', 'fs', 'optional'],
    new Workspace(),
  );
  expect(found).toEqual({
    '@cloud/s3': '1.2.3',
    cloned: 'git+https://example.com/cloned.git#v1',
    local: 'file:../packages/local',
    ranged: '^2',
  });
});

test("the project's top-level names do not hide globals from the gateway", async () => {
  const head = `export function process() { return 'mine'; }
class Response {}
const __dirname = 'elsewhere';`;
  const project = createProject({
    ...LEAN,
    'tools/own.ts': tool('own', "execute: () => [process(), Response.name, __dirname].join(' ')", { head }),
  });
  expect((await project.run(['build', '--no-typecheck'])).code).toBe(0);
  const server = startNode(['server.mjs', 'serve', '--no-auth', '--port', '0'], { cwd: shipped(project.root) });
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{}' };
  const answer = await fetch(new URL('own', await server.listening()), request);
  expect(await answer.json()).toBe('mine Response elsewhere');
  await server.stop();
});

test('a method whose name looks like a path keeps it', async () => {
  const head = "const routes = { 'C:/up/there'() {} };";
  const project = createProject({
    ...LEAN,
    'tools/own.ts': tool('own', 'execute: () => Object.keys(routes).join()', { head }),
  });
  expect((await project.run(['build', '--no-typecheck'])).code).toBe(0);
  expect(project.read('dist/server.mjs')).toContain('"C:/up/there"');
});
