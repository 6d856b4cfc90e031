// Resources and prompts of an upstream, over HTTP and through the whole gateway.

import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, inputRequired, Server } from '@modelcontextprotocol/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { Subscriptions } from '../../runtime/providers/remote/subscriptions.js';
import { verifyUpstream } from '../../runtime/providers/verify-upstream.js';
import { hear } from '../features/content/notice-cases.js';
import { afterFile } from '../support/clean-up.js';
import { promptAt, resourceAt } from '../support/content.js';
import { gatewayOf, keyWith, listen } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { temporaryDirectory } from '../support/project.js';
import { eventually } from './support/pool.js';
import { startContentSite } from './support/remote.js';

const provider = { kind: 'upstream', upstream: 'site' };
const resources = [
  resourceAt('pages', 'docs://site/pages/{+path}', { provider: { ...provider, lists: true }, timeoutMs: 1000 }),
  resourceAt('private', 'docs://site/pages/private', { provider }),
];
const prompts = [
  promptAt('review', {
    provider: { ...provider, remoteName: 'Review code' },
    arguments: [{ name: 'code', required: true }],
  }),
];
const page = (name) => `docs://site/pages/${name}`;
const read = ({ uri }) => ({ contents: [{ uri, text: `Text of ${uri}`, mimeType: null }] });

function inFrontOf({ url }, settings, options) {
  const upstreams = [{ name: 'site', url, ...settings }];
  return gatewayOf([], { registry: { resources, prompts, upstreams }, ...options });
}

test('a template reaches nothing outside itself, and no fixed resource that is hidden', async () => {
  const listed = [page('a'), page('private'), 'docs://site/other'].map((uri) => ({ uri, name: 'n', title: null }));
  const site = await startContentSite({ 'resources/read': read, 'resources/list': () => ({ resources: listed }) });
  const store = await openStore(join(temporaryDirectory(), 'store.db'));
  afterFile(() => store.close());
  const { key } = await keyWith(store, ['pages']);
  const { connect } = inFrontOf(site, { headers: { authorization: 'Bearer own' } }, { store });
  const { client } = await connect(ERAS[0], { key });
  expect((await client.listResources()).resources).toEqual([{ uri: page('a'), name: 'n' }]);
  for (const path of [
    'private',
    'priv%61te',
    'private ',
    '../other',
    '%2e%2E/other',
    'a/./b',
    '.\t./other',
    '..\\other',
    '..?a',
    '..#a',
  ])
    await expect(client.readResource({ uri: page(path) }), path).rejects.toMatchObject({ code: -32002 });
  expect(site.sent('resources/read')).toEqual([]);
  const uri = page('a..b/c%20d');
  expect((await client.readResource({ uri })).contents).toEqual([{ uri, text: `Text of ${uri}` }]);
  expect(site.sent('resources/read')[0].headers.authorization).toBe('Bearer own');
});

test('failures have the meaning that they have for tools', async () => {
  const site = await startContentSite({
    'resources/read': ({ uri }) =>
      ({
        [page('gone')]: { error: { code: -32002, message: 'No.' } },
        [page('broken')]: { error: { code: -32603, message: 'Token site-secret-value failed.' } },
        [page('odd')]: { contents: 'text' },
        [page('slow')]: new Promise(() => {}),
      })[uri],
    'prompts/get': () => ({ error: { code: -32602, message: 'Too short.' } }),
  });
  const headers = { authorization: '${TOKEN}' };
  const { http } = inFrontOf(site, { headers }, { env: { TOKEN: 'site-secret-value' } });
  const errorOf = async (path, body) => (await http(path, { body })).body;
  const readError = (path) => errorOf('pages/~read', { path });
  expect((await readError('gone')).code).toBe('not_found');
  expect(await readError('broken')).toMatchObject({ code: 'tool_error', message: expect.stringContaining('${TOKEN}') });
  expect((await readError('odd')).code).toBe('result_unknown');
  expect((await readError('slow')).code).toBe('result_unknown');
  expect((await errorOf('review/~get', { code: 'x' })).code).toBe('invalid_argument');
  expect(site.sent('prompts/get')[0].message.params).toMatchObject({ name: 'Review code', arguments: { code: 'x' } });
  expect((await http('review/~complete', { body: { argument: 'code' } })).body.values).toEqual([]);

  await site.stop();
  const later = inFrontOf(site);
  expect((await later.http('pages/~read', { body: { path: 'a' } })).body.code).toBe('unavailable');
  expect((await later.http('~resources')).body.resources.map(({ uri }) => uri)).toEqual([page('private')]);
});

test('streams share one subscription, which ends with the last of them', async () => {
  const site = await startContentSite({ 'resources/subscribe': () => ({}), 'resources/unsubscribe': () => ({}) });
  const { connect } = inFrontOf(site);
  const clients = await Promise.all(ERAS.map((era) => connect(era)));
  const listeners = await Promise.all(clients.map((each, at) => hear(ERAS[at], each, [page('a')])));
  await eventually(() => {
    for (const uri of [page('b'), page('a')]) site.notify('notifications/resources/updated', { uri });
    expect(listeners.map(({ heard }) => [...new Set(heard)])).toEqual([[page('a')], [page('a')]]);
  });
  expect(site.sent('resources/subscribe')).toHaveLength(1);
  await listeners[1].stream.close();
  expect(site.sent('resources/unsubscribe')).toEqual([]);
  await clients[0].client.unsubscribeResource({ uri: page('a') });
  await eventually(() => expect(site.sent('resources/unsubscribe')).toHaveLength(1));
});

test.each(ERAS)('a %s upstream is asked for a bounded number of subscriptions for each caller', async (era) => {
  const requests = [];
  const request = async (method, params, deadline) => {
    requests.push([method, params.uri ?? params.notifications.resourceSubscriptions.length, deadline]);
    if (era === ERAS[1]) await new Promise(() => {});
  };
  const subscriptions = new Subscriptions(request, () => era === ERAS[1]);
  const follow = (follower, start) =>
    subscriptions.follow(follower, new Set(Array.from({ length: 600 }, (_, at) => page(start + at))));
  const [first, second, other] = ['ann', 'ann', 'bob'].map((caller) => ({ caller }));
  await follow(first, 'a');
  await expect(follow(second, 'b')).rejects.toThrow('at most 1000 subscriptions');
  await follow(other, 'c');
  if (era === ERAS[0]) expect(requests).toHaveLength(1600);
  subscriptions.release(first);
  await follow(second, 'b');
  if (era === ERAS[1]) {
    const listens = requests.map(([, count, { signal }]) => `${count} ${signal.aborted ? 'ended' : 'open'}`);
    expect(listens).toEqual(['600 ended', '400 open', '600 open', '200 open']);
  }
});

test('a stream that ends while it is subscribing leaves no subscription behind', async () => {
  const site = await startContentSite({
    async 'resources/subscribe'() {
      await (await listening).stream.close();
      return sleep(50, {});
    },
    'resources/unsubscribe': () => ({}),
  });
  const listening = hear(ERAS[1], await inFrontOf(site).connect(ERAS[1]), [page('a'), page('b')]);
  await eventually(() => expect(site.sent('resources/unsubscribe')).toHaveLength(2));
  expect(site.requests.slice(-2)).toEqual(site.sent('resources/unsubscribe'));
});

test("what a caller's own session logs between calls reaches that caller alone, and only so much of it", async () => {
  const site = await startContentSite({ 'resources/read': read });
  const store = await openStore(':memory:');
  afterFile(() => store.close());
  const { connect } = inFrontOf(site, { perCaller: true, forward: ['logging'] }, { store });
  const heard = [[], []];
  const [ann] = await Promise.all(
    heard.map(async (own) =>
      connect(ERAS[0], { ...(await keyWith(store, ['**'])), onLog: ({ data }) => own.push(data) }),
    ),
  );
  await ann.client.readResource({ uri: page('a') });
  for (const data of [...Array(9).fill('x'.repeat(60_000)), 'last'])
    site.notify('notifications/message', { level: 'info', data });
  await eventually(() => expect(heard[0].at(-1)).toBe('last'));
  expect(heard.map(({ length }) => length)).toEqual([5, 0]);
});

test('a subscription is made again in the session that replaces a lost one', async () => {
  const site = await startContentSite({ 'resources/subscribe': () => ({}) });
  const { heard } = await hear(ERAS[0], await inFrontOf(site).connect(ERAS[0]), [page('a')]);
  await eventually(() => expect(site.sent('resources/subscribe')).toHaveLength(1));
  site.forgetSession();
  const now = performance.now.bind(performance);
  let skippedMs = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now() + skippedMs);
  onTestFinished(() => clock.mockRestore());
  await eventually(() => {
    skippedMs += 1000;
    site.notify('notifications/resources/updated', { uri: page('a') });
    expect(heard).toContain(page('a'));
  });
  expect(site.sent('resources/subscribe').map(({ headers }) => headers['mcp-session-id'])).toEqual(['1', '2']);
});

test.each(ERAS)('a 2026-07-28 upstream asks, logs and notifies a %s client', async (era) => {
  const question = {
    method: 'elicitation/create',
    params: { message: 'Who?', requestedSchema: { type: 'object', properties: { name: { type: 'string' } } } },
  };
  const create = () => {
    const capabilities = { resources: { subscribe: true }, prompts: {}, completions: {}, logging: {} };
    const server = new Server({ name: 'modern', version: '1' }, { capabilities });
    const asking =
      (finish) =>
      async (request, { mcpReq }) => {
        const name = mcpReq.inputResponses?.user?.content.name;
        await mcpReq.log('info', request.method);
        return name ? finish(name, request.params) : inputRequired({ inputRequests: { user: question } });
      };
    server.setRequestHandler(
      'resources/read',
      asking((text, { uri }) => ({ contents: [{ uri, text }] })),
    );
    server.setRequestHandler(
      'prompts/get',
      asking((text) => ({ messages: [{ role: 'user', content: { type: 'text', text } }] })),
    );
    server.setRequestHandler('completion/complete', () => ({ completion: { values: ['a'], total: 9, hasMore: true } }));
    return server;
  };
  const handler = createMcpHandler(create, { legacy: 'reject' });
  const url = await listen(getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false }));
  const logs = [];
  const connected = await inFrontOf({ url }, { forward: ['elicitation', 'logging'] }).connect(era, {
    onElicit: () => ({ action: 'accept', content: { name: 'Ada' } }),
    onLog: ({ data }) => logs.push(data),
  });
  const { client } = connected;
  const _meta = era === ERAS[0] ? undefined : { 'io.modelcontextprotocol/logLevel': 'info' };
  expect((await client.readResource({ uri: page('a'), _meta })).contents).toEqual([{ uri: page('a'), text: 'Ada' }]);
  const { messages } = await client.getPrompt({ name: 'review', arguments: { code: 'x' }, _meta });
  expect(messages[0].content.text).toBe('Ada');
  expect(new Set(logs)).toEqual(new Set(['resources/read', 'prompts/get']));
  const params = { ref: { type: 'ref/prompt', name: 'review' }, argument: { name: 'code', value: '' } };
  expect((await client.complete(params)).completion).toEqual({ values: ['a'], total: 9, hasMore: true });
  const { heard } = await hear(era, connected, [page('a')]);
  await eventually(() => {
    handler.notify.resourceUpdated(page('a'));
    expect(heard).toContain(page('a'));
  });
});

test('verify names what the upstream does not list', async () => {
  const required = ['code', 'language'].map((name) => ({ name, required: true }));
  const site = await startContentSite({
    'resources/list': () => ({ resources: [{ uri: 'docs://site/home' }] }),
    'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: 'docs://site/pages/{id}' }] }),
    'prompts/list': () => ({ prompts: [{ name: 'Review code', arguments: required }] }),
  });
  const served = {
    tools: [],
    resources: [
      ...resources,
      ...['home', 'gone', 'old/{id}'].map((name) => resourceAt(name, `docs://site/${name}`, { provider })),
    ],
    prompts: [...prompts, promptAt('lost', { provider: { ...provider, remoteName: 'lost' } })],
  };
  const options = { env: {}, cwd: '.', maxResponseBytes: 10_000 };
  expect(await verifyUpstream({ name: 'site', url: site.url }, served, options, false)).toEqual(
    ['"docs://site/gone"', '"docs://site/old/{id}"', 'argument "language"', 'list "lost"'].map((words) =>
      expect.stringContaining(words),
    ),
  );
});
