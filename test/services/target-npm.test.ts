import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { beforeAll, describe, expect, test } from 'vitest';
import { tool } from '../commands/build/support.js';
import { buildFor, PACKAGE, settingsProject } from '../commands/build/target-project.js';
import { LEAN } from '../support/compile.js';
import { listen } from '../support/gateway.js';
import { connect, connectStdio, ERAS, textOf } from '../support/mcp.js';
import { createProject, repository, runNode, temporaryDirectory, writeFiles } from '../support/project.js';

const npm = async (cwd, ...args) => (await promisify(execFile)('npm', args, { cwd })).stdout;

async function install(project) {
  const cwd = temporaryDirectory();
  writeFiles(cwd, { 'package.json': { private: true } });
  const [packed] = JSON.parse(await npm(cwd, 'pack', '--json', join(project.root, 'dist')));
  await npm(cwd, 'install', '--no-audit', '--no-fund', '--prefer-offline', `./${packed.filename}`);
  return { cwd, packed, bin: join(cwd, 'node_modules/.bin/notes') };
}

describe('a package of ten tools', () => {
  const project = settingsProject({ 'dist/private-notes.txt': 'mine' });
  const env = { API_TOKEN: 'abcdefgh' };
  let installed;

  beforeAll(async () => {
    const words = ['build', '--no-typecheck', '--target', 'npm', '--verify'];
    const { code, stderr } = await project.spawn(words, { env: { ...env, STATUS_URL: 'https://example.com' } });
    expect([code, stderr]).toEqual([0, expect.stringContaining('handlers: 9 of 9 ok')]);
    installed = await install(project);
  });

  test('is under 1 MB, and holds only what was built', () => {
    expect(installed.packed.unpackedSize).toBeLessThan(1_000_000);
    expect(installed.packed.files.map(({ path }) => path).sort()).toEqual([
      'README.md',
      'files/tools/motto.txt',
      'package.json',
      'server.json',
      'server.mjs',
      'server.mjs.map',
    ]);
    expect(readdirSync(join(installed.cwd, 'node_modules')).filter((name) => name[0] !== '.')).toEqual(['@acme']);
  });

  test('a bare npx serves stdio', async () => {
    const { cwd } = installed;
    const transport = new StdioClientTransport({
      command: 'npx',
      args: ['--no', PACKAGE.name],
      cwd,
      env,
      stderr: 'ignore',
    });
    const client = await connect(ERAS[1], transport);
    expect(textOf(await client.call('add2', { to: 40 }))).toBe('42');
    expect(textOf(await client.call('motto', {}))).toBe('Write it down.');
    expect(await client.names()).not.toContain('purge');
    expect(existsSync(join(cwd, '.toolwright'))).toBe(false);
  });

  test("server.json fits the registry's schema, and its settings reach the host module", async () => {
    const read = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
    const schema = read(repository, 'fixtures/mcp-registry/server.schema.json');
    const validate = addFormats(new Ajv({ strict: false })).compile(schema);
    const listing = read(installed.cwd, 'node_modules/@acme/notes/server.json');
    expect(validate(listing), JSON.stringify(validate.errors)).toBe(true);
    expect([listing.$schema, listing.name]).toEqual([schema.$id, 'io.github.acme/notes']);
    expect(read(installed.cwd, 'node_modules/@acme/notes/package.json').mcpName).toBe(listing.name);
    const [{ environmentVariables, packageArguments }] = listing.packages;
    expect(environmentVariables).toMatchObject([
      { name: 'API_TOKEN', isRequired: true, isSecret: true },
      { name: 'TOOLWRIGHT_OPTION_REGION', isRequired: false, isSecret: false, choices: ['eu', 'us'] },
      { format: 'number', default: '20' },
      { format: 'boolean', default: 'false' },
      { format: 'string' },
      { name: 'STATUS_URL', isRequired: true },
    ]);
    const answers = ['abcdefgh', 'eu', '5', 'true', 'a, b', ''];
    const [permission] = packageArguments;
    const client = await connectStdio(
      ERAS[0],
      [installed.bin, `${permission.name}=${permission.choices[0]}`, '/notes'],
      {
        env: Object.fromEntries(environmentVariables.map(({ name }, index) => [name, answers[index]])),
      },
    );
    expect(JSON.parse(textOf(await client.call('settings', {})))).toEqual({
      ...{ region: 'eu', pageSize: 5, readOnly: true, tags: ['a', 'b'] },
      ...{ args: ['/notes'], tokenLength: 8 },
    });
    expect(textOf(await client.call('purge', {}))).toBe('purged');
  });

  test('an http tool goes through the proxy that the environment names', async () => {
    const api = await listen((_request, response) => response.end('direct'));
    const HTTP_PROXY = await listen(({ url }, response) => response.end(`by proxy to ${url}`));
    const client = await connectStdio(ERAS[1], [installed.bin], { env: { ...env, STATUS_URL: api, HTTP_PROXY } });
    expect(textOf(await client.call('status', {}))).toBe(`by proxy to ${api}/status`);
  });

  test('its help has the options that its user sets', async () => {
    const { code, stdout } = await runNode([installed.bin, '--help']);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/^Usage: notes \[options\] \[folder\.\.\.\]\n.*--permission.*--page-size/s),
    ]);
    expect(stdout).not.toMatch(/--port|--no-auth/);
  });

  test('says what is missing', async () => {
    const bare = await runNode([installed.bin]);
    expect([bare.code, bare.stdout]).toEqual([2, '']);
    expect(bare.stderr).toContain('Give --token, or set API_TOKEN');
    const withKeys = await runNode([installed.bin, 'serve', '--port', '0'], { cwd: installed.cwd, env });
    expect([withKeys.code, withKeys.stderr]).toEqual([2, expect.stringContaining('serves only stdio')]);
  });
});

test("a package with a device gets its user's SQLite binding, and keeps the packages that it ships whole", async () => {
  const project = createProject({
    ...LEAN,
    'package.json': PACKAGE,
    'tools/door.ts': tool('door', "execute: () => 'open'", { fields: "device: 'lobby', delivery: 'mailbox'," }),
    'tools/word.ts': tool('word', 'execute: (): string => word', { head: "import word from 'reader';" }),
    'node_modules/reader/package.json': { name: 'reader', version: '1.0.0', dependencies: { ending: '1.0.0' } },
    'node_modules/reader/index.js':
      "module.exports = require('fs').readFileSync(__dirname + '/word.txt') + require('ending');",
    'node_modules/reader/word.txt': 'whole',
    'node_modules/ending/package.json': { name: 'ending', version: '1.0.0' },
    'node_modules/ending/index.js': "module.exports = '!';",
  });
  await buildFor('npm', project);
  const { cwd, packed, bin } = await install(project);
  expect(packed.files.filter(({ path }) => path.endsWith('.node'))).toEqual([]);
  expect(Object.keys(JSON.parse(project.read('dist/package.json')).optionalDependencies)).toEqual(
    expect.arrayContaining(['@libsql/darwin-arm64', '@libsql/win32-x64-msvc', '@libsql/linux-x64-musl']),
  );
  const client = await connectStdio(ERAS[1], [bin], { env: { HOME: cwd, USERPROFILE: cwd } });
  expect(textOf(await client.call('door', { '~delivery': 'mailbox' }))).toContain('queued');
  expect(existsSync(join(cwd, '.toolwright/@acme/notes/store.db'))).toBe(true);
  expect(textOf(await client.call('word', {}))).toBe('whole!');
});
