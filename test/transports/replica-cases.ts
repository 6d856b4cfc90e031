import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { accept, answering, askingTools } from '../call/asking-tools.js';
import { gatewayOf, keyWith, requestJson, rpc } from '../support/gateway.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { toolAt } from '../support/registry.js';

const [LEGACY] = ERAS;
const URL_OF_MCP = 'http://localhost/~mcp';
const until = (check) => vi.waitFor(check, 10_000);

/** `openStores` gives two connections to one new store. */
export function replicaCases(openStores) {
  async function replicas(options) {
    const stores = await openStores();
    const signals = [];
    const wait = toolAt('wait', { execute: (_, { signal }) => new Promise(() => signals.push(signal)) });
    const gateways = stores.map((store) =>
      gatewayOf([...askingTools, wait], { store, limits: { stopSeconds: 0.01 }, ...options }),
    );
    onTestFinished(() => Promise.all(gateways.map(({ gateway }) => gateway.close())));
    let turn = 0;
    // A client's GET would otherwise decide which replica each POST reaches.
    const fetch = (request) => gateways[request.method === 'POST' ? turn++ % 2 : 0].gateway.fetch(request);
    const { build, rows } = stores[0].database;
    return {
      store: stores[0],
      gateways,
      signals,
      fetch,
      ann: await keyWith(stores[0], ['**']),
      bob: await keyWith(stores[0], ['**']),
      rows: () => rows(build.selectFrom('toolwright_relay').selectAll()),
    };
  }

  /** A client by hand, whose call reaches the first replica and whose answers reach the second. */
  async function byHand({ gateways }, key) {
    const post = (at, body, session) =>
      gateways[at].gateway.fetch(
        new Request(URL_OF_MCP, {
          method: 'POST',
          headers: {
            ...rpc(LEGACY).headers,
            'content-type': 'application/json',
            authorization: `Bearer ${key}`,
            ...(session && { 'mcp-session-id': session }),
          },
          body: JSON.stringify({ jsonrpc: '2.0', ...body }),
        }),
      );
    const params = {
      protocolVersion: LEGACY,
      capabilities: { elicitation: {} },
      clientInfo: { name: 'c', version: '1' },
    };
    const session = (await post(1, { id: 0, method: 'initialize', params })).headers.get('mcp-session-id');
    return {
      session,
      async call(id = 1) {
        const response = await post(0, { id, method: 'tools/call', params: { name: 'form' } }, session);
        const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
        const next = async () => JSON.parse((await reader.read()).value.replace(/^event: message\ndata: /, ''));
        return { next, hangUp: () => reader.cancel() };
      },
      answer: async (body, as = session) => expect((await post(1, body, as)).status).toBe(202),
    };
  }

  test.each(ERAS)('concurrent callers of %s each answer their own questions, and no row is left', async (era) => {
    const { fetch, ann, bob, rows } = await replicas();
    const names = ['ann', 'bob', 'eve'];
    const results = [ann, bob, ann].map(async ({ key }, at) => {
      const client = await connectHttp(era, URL_OF_MCP, { key, fetch, ...answering(names[at]) });
      return textOf(await client.call('all', {}));
    });
    expect(await Promise.all(results)).toEqual(names.map((n) => `${n}, ${n} heard Hello?, file:///${n}, ${n}`));
    await until(async () => expect(await rows()).toEqual([]));
  });

  test('the newer official client is asked too, when it speaks 2025', async () => {
    const { fetch, ann } = await replicas();
    const client = new Client({ name: 'c', version: '1' }, { capabilities: { elicitation: {} } });
    client.setRequestHandler('elicitation/create', () => accept('yes'));
    const requestInit = { headers: { authorization: `Bearer ${ann.key}` } };
    const send = (input, init) => fetch(new Request(input, init));
    await client.connect(new StreamableHTTPClientTransport(new URL(URL_OF_MCP), { requestInit, fetch: send }));
    expect(client.getNegotiatedProtocolVersion()).toBe(LEGACY);
    expect(textOf(await client.callTool({ name: 'form' }))).toBe('yes');
    await client.close();
  });

  test('a log level holds on every replica, for its session alone', async () => {
    const { fetch, ann } = await replicas();
    const heard = [[], []];
    const [quiet, loud] = await Promise.all(
      heard.map((levels) =>
        connectHttp(LEGACY, URL_OF_MCP, { ...ann, fetch, onLog: ({ level }) => levels.push(level) }),
      ),
    );
    await quiet.client.setLoggingLevel('error');
    for (const client of [quiet, quiet, loud]) await client.call('chatty', {});
    expect(heard).toEqual([
      ['error', 'error'],
      ['debug', 'warning', 'error'],
    ]);
  });

  test('a cancellation reaches the replica that has the call', async () => {
    const { fetch, ann, signals } = await replicas();
    const client = await connectHttp(LEGACY, URL_OF_MCP, { ...ann, fetch });
    const other = await connectHttp(LEGACY, URL_OF_MCP, { ...ann, fetch });
    other.call('wait', {}).catch(() => {});
    await until(() => expect(signals).toHaveLength(1));
    const controller = new AbortController();
    client.call('wait', {}, { signal: controller.signal }).catch(() => {});
    await until(() => expect(signals).toHaveLength(2));
    controller.abort();
    await until(() => expect(signals.map(({ aborted }) => aborted)).toEqual([false, true]));
  });

  test('only the session that was asked can answer', async () => {
    const setup = await replicas();
    const [ann, twin, bob] = await Promise.all([setup.ann, setup.ann, setup.bob].map(({ key }) => byHand(setup, key)));
    const { next } = await ann.call();
    const { id } = await next();
    await bob.answer({ id, result: accept('bob') });
    await bob.answer({ id, result: accept('bob as ann') }, ann.session);
    await twin.answer({ id, result: accept('twin') });
    await ann.answer({ id, result: accept('no session') }, '');
    await ann.answer({ id: `${id}x`, result: accept('changed id') });
    expect(await setup.rows()).toEqual([]);
    await ann.answer({ id, result: accept('ann') });
    expect(textOf((await next()).result)).toBe('ann');
  });

  test('a key that loses its scope while it is asked gets no further', async () => {
    const setup = await replicas();
    const ann = await byHand(setup, setup.ann.key);
    const { next } = await ann.call();
    const { id } = await next();
    await setup.store.updateKey(setup.ann.id, { scopes: [] });
    await ann.answer({ id, result: accept('late') });
    expect((await next()).error.message).toBe('Unknown tool: form');
  });

  test('a wait ends at its limit, and the question is withdrawn', async () => {
    const setup = await replicas({ limits: { elicitationSeconds: 0.05 } });
    const { next } = await (await byHand(setup, setup.ann.key)).call();
    const { id } = await next();
    expect(await next()).toMatchObject({ method: 'notifications/cancelled', params: { requestId: id } });
    const { result } = await next();
    expect(textOf(result)).toBe('timeout: The client did not answer within 0.05 seconds.');
    const requestId = result._meta['toolwright/requestId'];
    expect(setup.gateways[0].logs.at(-1)).toMatchObject({
      event: 'question_unanswered',
      outcome: 'timeout',
      requestId,
    });
  });

  test("waits count against the key's limit until the client hangs up, and a stop ends them", async () => {
    const setup = await replicas({ limits: { maxConcurrentCalls: 1 } });
    const ann = await byHand(setup, setup.ann.key);
    const first = await ann.call(1);
    await first.next();
    expect(textOf((await (await ann.call(2)).next()).result)).toMatch(/limit of 1 calls that wait/);
    await first.hangUp();
    await sleep(0);
    const { next } = await ann.call(3);
    expect((await next()).method).toBe('elicitation/create');
    await setup.gateways[0].gateway.close();
    await next();
    expect(textOf((await next()).result)).toMatch(/^result_unknown: The gateway stopped/);
  });

  test('an id that was not given to the caller is the same as none, and DELETE is not offered', async () => {
    const setup = await replicas();
    const { session } = await byHand(setup, setup.ann.key);
    const send = (name, id, more) => {
      const { headers, body } = rpc(LEGACY, 'tools/call', { name });
      return requestJson(URL_OF_MCP, {
        body,
        key: setup.bob.key,
        fetch: setup.fetch,
        headers: { ...headers, 'mcp-session-id': id },
        ...more,
      });
    };
    for (const id of [session, crypto.randomUUID()]) {
      expect(textOf((await send('chatty', id)).body.result)).toBe('done');
      expect(textOf((await send('form', id)).body.result)).toMatch(/Mcp-Session-Id/);
    }
    expect((await send('form', session, { method: 'DELETE' })).status).toBe(405);
  });
}
