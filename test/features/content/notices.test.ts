import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Core } from '../../../runtime/core/core.js';
import { features } from '../../../runtime/gateway.js';
import { openStore } from '../../../runtime/index.js';
import { serveOverStdio } from '../../../runtime/node/stdio.js';
import { afterFile } from '../../support/clean-up.js';
import { promptAt } from '../../support/content.js';
import { gatewayOf, rpc } from '../../support/gateway.js';
import { startIssuer } from '../../support/issuer.js';
import { connect, ERAS } from '../../support/mcp.js';
import { temporaryDirectory } from '../../support/project.js';
import { registryOf, toolAt } from '../../support/registry.js';
import { hear, lookOften, noticeCases, registry, tools, until } from './notice-cases.js';

const [LEGACY, MODERN] = ERAS;
const scopes = [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
const identity = (fields) => ({ id: 'ann', name: 'Ann', scopes, permissions: [], ...fields });

lookOften();

noticeCases(async () => {
  const file = join(temporaryDirectory(), 'store.db');
  const stores = [await openStore(file), await openStore(file)];
  afterFile(() => Promise.all(stores.map((store) => store.close())));
  return stores;
});

/** A stream opened by hand. `text()` is what has arrived, and `ended` settles at its end. */
async function open(era, send, { headers, url = 'http://localhost/~mcp', uris } = {}) {
  const post = ({ headers: own, body }) =>
    send(
      new Request(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...own, ...headers },
        body: JSON.stringify(body),
      }),
    );
  let response;
  let session;
  if (era === MODERN) {
    const notifications = { toolsListChanged: true, resourceSubscriptions: uris };
    response = await post(rpc(era, 'subscriptions/listen', { notifications }));
  } else {
    const params = { protocolVersion: era, capabilities: {}, clientInfo: { name: 'c', version: '1' } };
    session = (await post(rpc(era, 'initialize', params))).headers.get('mcp-session-id');
    response = await send(
      new Request(url, { headers: { ...rpc(era).headers, 'mcp-session-id': session, ...headers } }),
    );
  }
  let text = '';
  const reader = response.body.getReader();
  const ended = (async () => {
    for (let part = await reader.read(); !part.done; part = await reader.read()) text += Buffer.from(part.value);
  })();
  return { status: response.status, session, text: () => text, ended, cancel: () => reader.cancel() };
}

describe.each(ERAS)('a %s stream', (era) => {
  test('ends when its identity expires', async () => {
    let expiresAt = Date.now() + 60_000;
    const { gateway } = gatewayOf(tools, { registry, authenticate: () => identity({ expiresAt }) });
    const lasting = await open(era, gateway.fetch);
    expiresAt = Date.now() + 100;
    const brief = await open(era, gateway.fetch);
    expect(await Promise.race([lasting.ended.then(() => 'lasting'), brief.ended.then(() => 'brief')])).toBe('brief');
    await gateway.close();
    await lasting.ended;
    expect(lasting.text().includes('"resultType":"complete"')).toBe(era === MODERN);
  });

  test('ends with its OAuth token, while one with a later token of the same user stays', async () => {
    const issuer = await startIssuer();
    const { gateway } = gatewayOf(tools, issuer.options({}, registry));
    const openFor = async (seconds) => {
      const token = await issuer.sign({ exp: Math.floor(Date.now() / 1000) + seconds });
      return open(era, gateway.fetch, { headers: { authorization: `Bearer ${token}` } });
    };
    const [lasting, brief] = [await openFor(3600), await openFor(60)];
    expect([lasting.status, brief.status]).toEqual([200, 200]);
    onTestFinished(() => vi.useRealTimers());
    vi.setSystemTime(Date.now() + 60_000);
    expect(await Promise.race([lasting.ended.then(() => 'lasting'), brief.ended.then(() => 'brief')])).toBe('brief');
    await lasting.cancel();
  });

  test('is refused over the limits, until another has ended', async () => {
    const authenticate = (request) => identity({ id: request.headers.get('x-user') });
    const { gateway } = gatewayOf(tools, { authenticate, limits: { maxStreams: 2, maxConcurrentCalls: 1 } });
    const as = (user) => open(era, gateway.fetch, { headers: { 'x-user': user } });
    const refusalOf = async (user) => as(user).then(({ ended, text }) => ended.then(text));
    const first = await as('ann');
    expect(await refusalOf('ann')).toContain('This key is at its limit of 1 open streams.');
    await as('bob');
    expect(await refusalOf('cy')).toContain('The gateway is at its limit of 2 open streams.');
    await first.cancel();
    await new Promise(setImmediate);
    const third = await as('cy');
    await until(() => expect(third.text()).toMatch(/^id: |acknowledged/));
    await gateway.close();
  });

  test('on stdio tells of updates and of a new registry, with no store', async () => {
    const core = new Core({ registry: registryOf(tools, registry), localAccount: {}, log() {} }, features);
    const [toServer, toClient] = [new PassThrough(), new PassThrough()];
    const session = await serveOverStdio(core, toServer, toClient);
    const connection = await connect(era, new StdioServerTransport(toClient, toServer));
    const { heard, stream } = await hear(era, connection, ['docs://a']);
    await connection.call('touch', { uri: 'docs://b' });
    await connection.call('touch', { uri: 'docs://a' });
    await until(() => expect(heard).toEqual(['docs://a']));
    core.setRegistry(registryOf(tools, { ...registry, prompts: [promptAt('ask/other')] }));
    await until(() => expect(heard).toEqual(['docs://a', 'prompts']));
    await expect(connection.client.readResource({ uri: 'no://such' })).rejects.toMatchObject({
      code: stream ? -32602 : -32002,
    });
    await core.stop();
    await session.close();
    if (stream) expect(await stream.closed).toBe('graceful');
  });
});

test('a session that reconnects to a replica with another registry is told of the lists that differ', async () => {
  const before = await open(LEGACY, gatewayOf(tools, { registry }).gateway.fetch);
  await until(() => expect(before.text()).toMatch(/^id: .*\ndata: \n\n$/));
  await before.cancel();
  const headers = { 'mcp-session-id': before.session, 'last-event-id': /^id: (.*)/.exec(before.text())[1] };
  const after = await open(LEGACY, gatewayOf([toolAt('new')], { registry }).gateway.fetch, { headers });
  await until(() => expect(after.text()).toMatch(/data: \n\n$/));
  expect(after.text().match(/notifications\/\w+/g)).toEqual(['notifications/tools']);
});

test('a session hears nothing more of a URI after it unsubscribes', async () => {
  const { gateway, connect: connectTo } = gatewayOf(tools, { registry });
  const connection = await connectTo(LEGACY);
  const { heard } = await hear(LEGACY, connection, ['docs://a', 'docs://b']);
  await gateway.resourceUpdated('docs://a');
  await until(() => expect(heard).toEqual(['docs://a']));
  await connection.client.unsubscribeResource({ uri: 'docs://a' });
  await gateway.resourceUpdated('docs://a');
  await gateway.resourceUpdated('docs://b');
  await until(() => expect(heard).toEqual(['docs://a', 'docs://b']));
});

test("the project's own checks are asked again now and then, and a failure of one pauses the stream", async () => {
  let [isShown, answer] = [false, identity];
  const authenticate = vi.fn(() => answer());
  const { gateway, logs } = gatewayOf([toolAt('guarded', { checkAccess: () => isShown })], { registry, authenticate });
  const stream = await open(MODERN, gateway.fetch);
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  [isShown, answer] = [true, () => Promise.reject(new Error('The directory is down.'))];
  clock.mockImplementation(() => now() + 10_000);
  await until(() => expect(logs).toMatchObject([{ event: 'stream_paused' }]));
  expect(stream.text()).not.toContain('list_changed');
  answer = identity;
  await until(() => expect(stream.text()).toContain('tools/list_changed'));
  answer = () => undefined;
  clock.mockImplementation(() => now() + 20_000);
  await stream.ended;
});

test("closing the host's own server ends its streams, so that it need not wait for them", async () => {
  const server = createServer({ keepAliveTimeout: 1 }, gatewayOf(tools, { registry }).gateway.listener).listen(
    0,
    '127.0.0.1',
  );
  await once(server, 'listening');
  const stream = await open(LEGACY, fetch, { url: `http://127.0.0.1:${server.address().port}/~mcp` });
  expect(stream.status).toBe(200);
  server.close();
  await stream.ended;
  server.closeAllConnections();
});

test('an embedded gateway with only tools opens no stream unless it is told to, as in the release', async () => {
  const { gateway, connect: connectTo } = gatewayOf(tools, { limits: { maxStreams: undefined } });
  expect((await connectTo(LEGACY)).client.getServerCapabilities().tools).toEqual({});
  expect((await open(LEGACY, gateway.fetch)).status).toBe(405);
  await (await open(MODERN, gateway.fetch)).ended;
  expect((await open(LEGACY, gatewayOf(tools, { limits: { maxStreams: 1 } }).gateway.fetch)).status).toBe(200);
});

test('frequent changes do not put off asking `authenticate` again', async () => {
  let answer = identity;
  const { gateway } = gatewayOf(tools, { registry, authenticate: () => answer() });
  const stream = await open(MODERN, gateway.fetch);
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, 'now');
  onTestFinished(() => clock.mockRestore());
  answer = () => undefined;
  clock.mockImplementation(() => now() + 5000);
  gateway.setRegistry(registryOf([toolAt('second')], registry));
  await until(() => expect(stream.text()).toContain('tools/list_changed'));
  clock.mockImplementation(() => now() + 10_000);
  gateway.setRegistry(registryOf([toolAt('third')], registry));
  await stream.ended;
  expect(stream.text().match(/tools\/list_changed/g)).toHaveLength(1);
});

test('with maxStreams at 0, no notice is declared and no stream opens', async () => {
  const { gateway, connect: connectTo } = gatewayOf(tools, { registry, limits: { maxStreams: 0 } });
  const { tools: ofTools, resources } = (await connectTo(LEGACY)).client.getServerCapabilities();
  expect([ofTools, resources]).toEqual([{}, {}]);
  expect((await open(LEGACY, gateway.fetch)).status).toBe(405);
  await (await open(MODERN, gateway.fetch)).ended;
});

test('a subscription is refused without a session, for what is missing, and over the limits', async () => {
  const { gateway, http, connect: connectTo } = gatewayOf(tools, { registry });
  const sessionless = await http('~mcp', rpc(LEGACY, 'resources/subscribe', { uri: 'docs://a' }));
  expect(sessionless.body.error.message).toContain('Mcp-Session-Id');
  const { client } = await connectTo(LEGACY);
  await expect(client.subscribeResource({ uri: 'no://such' })).rejects.toMatchObject({ code: -32002 });
  await expect(client.subscribeResource({ uri: `docs://${'x'.repeat(2048)}` })).rejects.toThrow('at most 1000 URIs');
  const many = await open(MODERN, gateway.fetch, { uris: Array.from({ length: 1001 }, (_, at) => `docs://${at}`) });
  await many.ended;
  expect(many.text()).toContain('at most 1000 URIs');
  const large = await open(MODERN, gateway.fetch, { uris: Array(200).fill(`docs://${'x'.repeat(2000)}`) });
  await large.ended;
  expect(large.text()).toContain('at most 262144 bytes');
});
