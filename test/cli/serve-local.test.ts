import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { MANIFEST } from '../support/compile.js';
import { requestJson, rpc } from '../support/gateway.js';
import { connectHttp, connectStdio, ERAS, textOf } from '../support/mcp.js';
import { cliPath, createProject } from '../support/project.js';
import { createShop, echoQuestion } from './support.js';

const shop = await createShop();

test.each(ERAS)('on stdio, a %s client lists, calls, gets progress, answers questions and cancels', async (era) => {
  const args = [cliPath, 'serve', '--stdio', '--permission', 'refund'];
  const client = await connectStdio(era, args, { cwd: shop.root, onElicit: echoQuestion });
  const errors = [];
  client.client.onerror = (error) => errors.push(error);

  expect(await client.names()).toContain('shop__refund');
  expect(client.stderr()).not.toContain('noise');
  expect(textOf(await client.call('shop__crash', {}))).toMatch(/^internal: /);
  expect((await client.call('shop__price', { count: 2 })).structuredContent).toEqual({ total: 6 });
  expect(textOf(await client.call('shop__ask', {}))).toBe('One? Two?');

  const controller = new AbortController();
  const onprogress = vi.fn(() => controller.abort());
  await expect(client.call('shop__wait', { ms: 600_000 }, { signal: controller.signal, onprogress })).rejects.toThrow();
  expect(onprogress).toHaveBeenCalledWith({ progress: 1, message: 'Started.' });
  await vi.waitFor(() => expect(client.stderr()).toContain('"outcome":"cancelled"'), 10_000);

  expect(client.stderr()).toMatch(/noise at load[\s\S]*"stray_error"[\s\S]*noise in a call/);
  expect(errors).toEqual([]);
});

test('piped input gets its answers, and nothing else, before the process ends', async () => {
  const { child, exited } = shop.start(['serve', '--stdio']);
  const output = text(child.stdout);
  const calls = [
    { name: 'shop__wait', arguments: { ms: 100 } },
    { name: 'shop__ask', arguments: null },
  ];
  const lines = calls.map((params, id) => JSON.stringify({ ...rpc(ERAS[0], 'tools/call', params).body, id }));
  child.stdin.end(`not JSON\n${lines.join('\r\n')}\n`);
  const answers = (await output)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(answers.sort((a, b) => a.id - b.id).map(({ result }) => textOf(result))).toEqual([
    'waited',
    expect.stringMatching(/^tool_error: .*has not declared the elicitation capability/),
  ]);
  expect((await exited)[0]).toBe(0);
});

test('--no-auth is a local account with only the permissions given, makes no store, and obeys one that appears', async () => {
  const server = shop.start(['serve', '--no-auth', '--port', '0']);
  const url = await server.listening();
  for (const era of ERAS) {
    const client = await connectHttp(era, url);
    expect(await client.names()).not.toContain('shop__refund');
    expect(textOf(await client.call('depot__stock', {}))).toBe('plenty');
  }
  expect(server.output()).toContain('--permission "refund"');
  expect(existsSync(join(shop.root, '.toolwright/store.db'))).toBe(false);

  const status = async () => (await requestJson(url.replace('~mcp', 'depot/stock'), { body: {} })).status;
  await shop.succeed('unmount', 'depot');
  expect(await Promise.all([status(), status()])).toEqual([404, 404]);
  await shop.succeed('mount', 'depot');
  expect(await status()).toBe(200);
  expect(await server.stop()).toBe(0);
});

test('on stdio, a number that would be rounded is refused, however the line is cut', async () => {
  const { child } = shop.start(['serve', '--stdio']);
  const output = text(child.stdout);
  const { body } = rpc(ERAS[0], 'tools/call', { name: 'shop__price', arguments: { count: 0, é: 1 } });
  const [start, end] = JSON.stringify(body).split('"count":0');
  child.stdin.write(`${start}"count":123456789`);
  await setTimeout(20);
  child.stdin.end(`0123456789${end}\n`);
  expect(textOf(JSON.parse(await output).result)).toMatch(/^invalid_argument: `count` is a number that cannot/);
});

test("stdio obeys the project's store on every request, and not one in the client's folder", async () => {
  const elsewhere = createProject();
  await elsewhere.run(['unmount', 'shop']);
  const client = await connectStdio(ERAS[0], [cliPath, 'serve', '--stdio', '--project', shop.root], {
    cwd: elsewhere.root,
  });
  expect(await client.names()).toEqual(expect.arrayContaining(['shop__price', 'depot__stock']));
  expect(client.stderr()).toContain('is outside the project, so it is not used');
  await shop.succeed('unmount', 'depot');
  expect(await client.names()).not.toContain('depot__stock');
  await shop.succeed('mount', 'depot');
  expect(await client.names()).toContain('depot__stock');
});

test.each([
  [
    ['unmount', 'shop__price'],
    "No tool is at or under shop__price, so this has no effect. shop__price is a wire name. Write the tool's path: shop/price",
  ],
  [['unmount', 'dpot'], 'Did you mean depot?'],
  [
    ['keys', 'create', 'a', '--allow', '**', '--deny', 'shop__refund'],
    "--deny 'shop__refund' matches no tool, so it has no effect. shop__refund is a wire name",
  ],
  [['keys', 'create', 'a', '--allow', '**', '--deny', 'shop'], "For everything under shop, write 'shop/**'."],
  [['keys', 'create', 'a', '--allow', '**', '--deny', 'shop__*'], "a glob is for paths. Write 'shop/**'."],
  [['keys', 'create', 'a', '--allow', 'shpo/**'], 'Did you mean shop/**?'],
])('%j says that it matches nothing', async (args, warning) => {
  expect(await shop.run([...args, '--store', 'other.db'])).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(warning),
  });
});

test('a path that matches draws no warning, and a project need not have been generated', async () => {
  const project = createProject({ 'tools/shop.ts': shop.read('tools/shop.ts') });
  const stderrOf = async (deny) => (await project.run(['keys', 'create', 'a', '--allow', '**', '--deny', deny])).stderr;
  expect(await stderrOf('shop/refund')).not.toContain('warning');
  expect(await stderrOf('shop/refnud')).toContain('Did you mean shop/refund?');
  expect((await createProject().run(['unmount', 'a__open'])).stderr).toContain('looks like a wire name');
});

test.each([
  ['@acme/shop-tools', 'shop-tools'],
  ["-Ann's $(shop).v2", 'Ann-s-shop-v2'],
  ['商店', 'toolwright'],
])('the advice for a project named %s adds it to Claude Code as %s', async (name, alias) => {
  const project = createProject({
    'toolwright.config.json': { name },
    'tools/a.tool.json': { ...MANIFEST, id: 'a', http: { method: 'GET', url: 'http://127.0.0.1/' } },
  });
  const server = project.start(['serve', '--no-auth', '--port', '0']);
  const line = `  claude mcp add --transport http ${alias} '${await server.listening()}'\n`;
  await vi.waitFor(() => expect(server.output()).toContain(line));
  await server.stop();
});

test('a reader that closes the pipe early is no error', async () => {
  const listing = shop.start(['keys', 'list', '--json']);
  listing.child.stdout.destroy();
  expect([(await listing.exited)[0], listing.output()]).toEqual([0, '']);
});

test('under --watch, a client on stdio is told that the tools changed', async () => {
  const client = await connectStdio(ERAS[0], [cliPath, 'serve', '--stdio', '--watch'], { cwd: shop.root });
  const notified = new Promise((resolve) => {
    client.client.fallbackNotificationHandler = async ({ method }) => resolve(method);
  });
  shop.write({ 'tools/shop.ts': shop.read('tools/shop.ts').replace('depot/stock', 'depot/count') });
  expect(await notified).toBe('notifications/tools/list_changed');
  expect(textOf(await client.call('depot__count', {}))).toBe('plenty');

  shop.write({ 'tools/new.prompt.json': { ...MANIFEST, id: 'new', permission: 'use new', template: 'Hello.' } });
  await vi.waitFor(() => expect(client.stderr()).toContain('--permission "use new"'), 30_000);
});
