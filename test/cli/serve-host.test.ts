import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { BASICS, IMPORTS, LEAN } from '../support/compile.js';
import { requestJson } from '../support/gateway.js';
import { connectStdio, ERAS } from '../support/mcp.js';
import { createProject, runNode, startNode, temporaryDirectory } from '../support/project.js';

const hostModule = (edition) => `import { defineHost } from 'toolwright';
  console.log('loading');
  export default defineHost({
    options: {
      root: { description: 'The folder.', env: 'FILES_ROOT', required: true },
      readOnly: { type: 'boolean' },
      cache: { type: 'boolean', default: true },
      noColor: { type: 'boolean' },
      tag: { list: true },
      token: { env: 'API_TOKEN', secret: true },
    },
    args: { name: 'folder', description: 'What to serve.' },
    start({ options: { token, ...options }, args }) {
      console.log('start ${edition}', token);
      if (options.root === 'bytes') process.stderr.write(Buffer.from('as bytes ' + token + '\\n'));
      setInterval(() => {}, 1000);
      if (options.root === '${edition}') throw new Error('bad token ' + token);
      return { edition: '${edition}', ...options, args };
    },
    stop: () => console.log('stop ${edition}'),
    authenticate: ({ headers }) =>
      headers.has('authorization')
        ? { id: 'u', name: 'u', permissions: [], scopes: [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }] }
        : undefined,
  });`;
const tool = (id) =>
  `${IMPORTS}export default defineTool({ id: '${id}', ${BASICS}, execute: (_: {}, { context }) => context });`;
const FILES = { ...LEAN, 'toolwright.host.ts': hostModule('one'), 'tools/show.ts': tool('show') };

const project = createProject(FILES);
const server = join(project.root, 'dist/server.mjs');
const env = { API_TOKEN: 'hush-hush' };
const run = (...args) => runNode([server, ...args], { cwd: temporaryDirectory(), env });

beforeAll(async () =>
  expect(await project.run(['build', '--verify', '--', '--root', 'r', 'a'])).toMatchObject({ code: 0 }),
);

test('help shows the options, and runs nothing', async () => {
  for (const { code, stdout } of [await run('serve', '--help'), await project.run(['serve', '--help'], { env })]) {
    const help = stdout.replace(/\s+/g, ' ');
    expect(code).toBe(0);
    expect(help).toContain('serve [options] [folder...]');
    expect(help).toContain('--root <value> The folder. (required; env: FILES_ROOT)');
    expect(help).toContain('--token <value> (secret; env: API_TOKEN or API_TOKEN_FILE)');
    expect(help).not.toMatch(/hush|loading/);
  }
});

test.each([
  [[], 2, /^error: The option root is required\. Give --root, or set FILES_ROOT\. \(The folder\.\)\n$/],
  [
    ['--root', 'one'],
    1,
    /^loading\nstart one \[redacted]\nerror: The host module could not start: bad token \[redacted]\n$/,
  ],
  [['--tokn=hush-hush'], 2, /^error: unknown option '--tokn'\n/],
  [['--read-only', 'false'], 2, /--read-only takes no value/],
])('%j stops the server', async (flags, code, message) => {
  expect(await run('serve', '--stdio', ...flags)).toEqual({ code, stdout: '', stderr: expect.stringMatching(message) });
});

test.each([
  [['--root', 'r', 'a'], 0, /host: 2 of 2 ok/],
  [[], 1, /start: The option root is required/],
  [['--root', 'one', '--token', 'sh-h'], 1, /start: The host module could not start: bad token \[redacted]/],
])('verify %j', async (flags, code, message) => {
  const ended = await run('verify', ...flags);
  expect(ended).toMatchObject({ code, stdout: expect.stringMatching(message) });
  expect(ended.stderr.includes('stop one')).toBe(code === 0);
  expect(ended.stderr).not.toMatch(/hush|sh-h/);
});

test('a secret that is printed as bytes is replaced too', async () =>
  expect((await run('verify', '--root', 'bytes')).stderr).toContain('as bytes [redacted]\n'));

test('on stdio, flags and arguments reach the context', async () => {
  const flags = ['a', '--tag', 'x', '--read-only', '--no-cache', '--no-color', 'b', '--tag=y', '--', '--c'];
  const { call } = await connectStdio(ERAS[1], [server, 'serve', '--stdio', ...flags], { env: { FILES_ROOT: '/srv' } });
  expect((await call('show', {})).structuredContent).toEqual({
    ...{ edition: 'one', root: '/srv', readOnly: true, cache: false, noColor: true },
    ...{ tag: ['x', 'y'], args: ['a', 'b', '--c'] },
  });
});

test('over HTTP, authenticate decides, and a signal runs stop', async () => {
  const running = startNode([server, 'serve', '--port', '0', '--root', 'r'], { cwd: temporaryDirectory() });
  const url = (await running.listening()).replace('~mcp', 'show');
  expect((await requestJson(url, { body: {} })).status).toBe(401);
  expect((await requestJson(url, { body: {}, key: 'any' })).body).toMatchObject({ cache: true, noColor: false });
  expect(await running.stop()).toBe(0);
  expect(running.output()).toContain('stop one');
  expect(running.output()).not.toContain('no active keys');
});

test('a project with no host module bundles none of the feature, and takes no arguments', async () => {
  const plain = createProject({
    ...LEAN,
    'tools/a.ts': `${IMPORTS}export default defineTool({ id: 'a', ${BASICS}, execute() {} });`,
  });
  await plain.run(['build', '--no-typecheck']);
  for (const text of ['could not be loaded', 'A middleware returned nothing', "This server's options"]) {
    expect([project, plain].map(({ read }) => read('dist/server.mjs').includes(text))).toEqual([true, false]);
  }
  expect((await runNode(['dist/server.mjs', 'serve', 'a'], { cwd: plain.root })).stderr).toContain(
    'too many arguments',
  );
});

test('watch mode restarts an edited host module, and keeps the last good one', async () => {
  const watched = createProject(FILES);
  const flags = ['--watch', '--no-auth', '--port', '0', '--root', 'bad', '--project', watched.root];
  const running = watched.start(['serve', ...flags], { cwd: temporaryDirectory() });
  const url = await running.listening();
  const edition = async (path) => (await requestJson(url.replace('~mcp', path), { body: {} })).body.edition;
  watched.write({ 'tools/other.ts': tool('other') });
  await running.waitFor(/serving the new registry/);
  watched.write({ 'toolwright.host.ts': hostModule('bad') });
  await running.waitFor(/error: The host module could not start.*\nstill serving the last good registry/);
  expect(await edition('other')).toBe('one');
  watched.write({ 'toolwright.host.ts': hostModule('two') });
  await running.waitFor(/stop one/);
  expect(await edition('show')).toBe('two');
  expect(await running.stop()).toBe(0);
  expect(running.output().match(/^(start|stop) \w+/gm)).toEqual([
    'start one',
    'start bad',
    'start two',
    'stop one',
    'stop two',
  ]);
  expect(running.output()).toContain("With --no-auth, the host module's `authenticate` is not asked.");
});

test('a mistake in the options is shown as such, and not as an unknown flag', async () => {
  const broken = createProject({ ...FILES, 'toolwright.host.ts': hostModule('one').replace('required', 'requird') });
  expect(await broken.run(['serve', '--root', 'r'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('host-invalid'),
  });
});
