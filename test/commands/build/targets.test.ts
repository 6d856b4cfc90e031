// What the targets refuse. test/services/target-*.test.ts run what they build.
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { unportableNames } from '../../../generator/check/portable-names.js';
import { LEAN } from '../../support/compile.js';
import { createProject, runNode } from '../../support/project.js';
import { manifest, tool } from './support.js';
import { buildFor, PACKAGE } from './target-project.js';

const ping = { ...LEAN, 'tools/ping.ts': tool('ping', "execute: () => 'pong'") };
const AUTH =
  'auth: { issuer: "https://id.example.com", resource: "https://example.com/~mcp", grants: [{ allow: ["**"] }] }\n';

async function problemsOf(target, project) {
  const { code, stdout, stderr } = await project.run(['build', '--no-typecheck', '--json', '--target', target]);
  expect(stdout, stderr).not.toBe('');
  expect(existsSync(join(project.root, 'dist'))).toBe(code === 0);
  return JSON.parse(stdout).diagnostics.map(
    ({ severity, code, file = '', line = '', message }) => `${severity} ${code} ${file}:${line} ${message}`,
  );
}

const starting = (...texts) => texts.map((text) => expect.toSatisfy((line) => line.startsWith(text), text));

test('a Worker refuses what needs a store, a process or a command line', async () => {
  const project = createProject({
    ...ping,
    'toolwright.config.yml': `rateLimits: [{ glob: ping, rate: 1/s }]
build: { external: [sharp] }
upstreams:
  local: { command: [notes] }
  asking: { url: "https://example.com/mcp", forward: [elicitation] }
`,
    'toolwright.host.ts':
      "import { defineHost } from 'toolwright';\nexport default defineHost({ args: { name: 'folder', required: true } });",
    'tools/door.ts': tool('door', "execute: () => 'open'", { fields: "device: 'lobby'," }),
  });
  expect(await problemsOf('worker', project)).toEqual(
    starting(
      'error target-unsupported : A Worker has no store of keys',
      'error target-unsupported : The host module requires a `folder`',
      'error target-unsupported tools/door.ts:4 Calls to the device `lobby`',
      'error target-unsupported toolwright.config.yml:1 Rate limits',
      'error target-unsupported toolwright.config.yml:2 A Worker installs no packages',
      'error target-unsupported toolwright.config.yml:4 The upstream `local` is a command',
      'error target-unsupported toolwright.config.yml:5 With `forward`',
    ),
  );
});

test("a Worker refuses code that needs Node, at the project's own import", async () => {
  const head = `import { join } from 'node:path';
import { run } from '../lib/run.js';
import outer from 'outer';
// toolwright-ignore node-only: It reads a file only if it is given a path.
import excused from 'excused';
// Once, this used __dirname.
const here = join(import.meta.dirname, 'data');`;
  const project = createProject({
    ...LEAN,
    'toolwright.config.yml': AUTH,
    'tools/all.ts': tool('all', 'execute: (): string => [here, run(), outer, excused].join()', { head }),
    'lib/run.ts':
      "import type { Stats } from 'node:fs';\nimport { execSync } from 'child_process';\nexport const run = () => new Function(String(execSync('date')));",
    'node_modules/package.json': { type: 'commonjs' },
    'node_modules/outer/index.js': "module.exports = require('inner');",
    'node_modules/inner/index.js': "module.exports = require('node:fs/promises');",
    'node_modules/excused/index.js': "module.exports = require('fs');",
  });
  expect(await problemsOf('worker', project)).toEqual(
    starting(
      'error node-only lib/run.ts:2 `child_process` does not work',
      'error node-only lib/run.ts:3 `new Function` does not work',
      'error node-only tools/all.ts:4 `outer` brings in `node:fs/promises`',
      'error node-only tools/all.ts:8 `import.meta.dirname` does not work',
    ),
  );
});

test('a package and a desktop bundle name each field of package.json that is missing or wrong', async () => {
  const written = { name: 'My Notes', version: '1.0', mcpName: 'notes', description: 'x'.repeat(101) };
  const project = createProject({
    ...ping,
    'package.json': `\ufeff${JSON.stringify(written, null, 2).replaceAll('\n', '\r\n')}`,
  });
  const invalid = (...texts) => starting(...texts.map((text) => `error package-field-invalid package.json:${text}`));
  expect(await problemsOf('npm', project)).toEqual(
    invalid('2 `name`', '3 `version`', '4 `mcpName`', '5 The description has 101'),
  );
  expect(await problemsOf('mcpb', project)).toEqual(invalid('1 This target needs `author`', '2 `name`', '3 `version`'));
});

test('what would stay behind on this machine is named', async () => {
  const project = createProject({
    ...ping,
    'package.json': { ...PACKAGE, repository: undefined, dependencies: { local: 'file:local' } },
    'toolwright.config.yml': 'upstreams: { notes: { command: [node, ./notes.js] } }\nbuild: { external: [local] }\n',
    'notes.js': '',
    'local/package.json': { name: 'local' },
    'tools/page.resource.json': manifest('page', { uri: 'docs://{name}', file: './pages/{name}' }),
    'tools/pages/aux.md': '',
  });
  symlinkSync(join(project.root, 'local'), join(project.root, 'node_modules/local'));
  expect(await problemsOf('npm', project)).toEqual(
    starting(
      'warning file-name-not-portable : `dist/files/tools/pages/aux.md` cannot be made on Windows',
      'warning registry-name-missing package.json:1',
      'warning file-not-shipped toolwright.config.yml:1 The upstream `notes` runs `./notes.js`',
      'error target-unsupported toolwright.config.yml:2 `local` is a folder on this machine',
    ),
  );
});

test('names that Windows or macOS cannot keep', () => {
  const fine = ['console.md', 'a/com10', 'a/b.c', 'A/d', 'null.txt', 'ünï/ç'];
  expect(unportableNames(fine)).toEqual([]);
  for (const name of ['NUL', 'a/con.tar.gz', 'lpt1/x', 'a./x', 'a ', 'a:b', 'what?', 'a\\b', 'a/B.c', 'ünï/c\u0327'])
    expect(unportableNames([...fine, name]), name).toHaveLength(1);
});

test.each([
  [['--target', 'lambda'], 'Allowed choices are node, npm, mcpb, docker, worker'],
  [['--target', 'worker', '--verify'], 'Run `toolwright verify` instead'],
  [['--target', 'docker', '--platform', 'darwin-arm64'], 'An image runs one kind of Linux'],
])('build %j is refused', async (flags, text) => {
  const { code, stderr } = await createProject(ping).run(['build', ...flags]);
  expect([code, stderr]).toEqual([2, expect.stringContaining(text)]);
});

test('another target replaces the files of the last, and a bare start of `node` says how to serve', async () => {
  const project = createProject({ ...ping, 'toolwright.config.yml': AUTH });
  const listed = () => readdirSync(join(project.root, 'dist')).filter((name) => !name.startsWith('.toolwright'));
  await buildFor('worker', project);
  expect(listed()).toEqual(['worker.mjs', 'worker.mjs.map', 'wrangler.json']);
  await buildFor('node', project);
  expect(listed()).toEqual(['native', 'server.mjs', 'server.mjs.map']);
  const { code, stdout, stderr } = await runNode(['dist/server.mjs'], { cwd: project.root });
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining('node server.mjs serve --stdio')]);
});

test('the id of a device must be a name that every disk can keep', async () => {
  const on = (device, index) => [
    `tools/t${index}.ts`,
    tool(`t${index}`, "execute: () => ''", { fields: `device: '${device}',` }),
  ];
  const project = createProject({ ...LEAN, ...Object.fromEntries(['com10', 'com1'].map(on)) });
  const { diagnostics } = JSON.parse((await project.run(['check', '--json'])).stdout);
  expect(diagnostics).toMatchObject([
    { severity: 'warning', file: 'tools/t1.ts', line: 4, message: expect.stringContaining('name is reserved') },
  ]);
});

test('an import that differs from its file only in case is named', async () => {
  const project = createProject({
    ...LEAN,
    'lib/Greeting.ts': "export const greeting = 'Hello';",
    'tools/greet.ts': tool('greet', 'execute: (): string => greeting', {
      head: "import { greeting } from '../lib/greeting.js';",
    }),
  });
  const { code, stdout, stderr } = await project.run(['build', '--no-typecheck']);
  expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/tools\/greet\.ts:2.*greeting/s)]);
});
