import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { accept, answering } from '../call/asking-tools.js';
import { afterFile } from '../support/clean-up.js';
import { gatewayOf, keyWith, rpc } from '../support/gateway.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { temporaryDirectory } from '../support/project.js';
import { objectSchema, toolAt } from '../support/registry.js';
import { createServer } from './support/asking-server.mjs';
import { eventually } from './support/pool.js';
import { startService } from './support/remote.js';

const [LEGACY, MODERN] = ERAS;
const forward = ['elicitation', 'sampling', 'logging'];
const WANTS_LOGS = { _meta: { 'io.modelcontextprotocol/logLevel': 'info' } };
const file = join(temporaryDirectory(), 'store.db');
const stores = [await openStore(file), await openStore(file)];
afterFile(() => Promise.all(stores.map((store) => store.close())));
const keys = { ann: await keyWith(stores[0], ['**']), bob: await keyWith(stores[0], ['**']) };

const onStdio = (era) => ({ command: [process.execPath, join(import.meta.dirname, 'support/asking-server.mjs'), era] });

async function onHttp(era, options) {
  const sessions = new Map();
  const serveLegacy = async (request) => {
    const known = sessions.get(request.headers.get('mcp-session-id'));
    if (known) return known.handleRequest(request);
    const onsessioninitialized = (id) => sessions.set(id, transport);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized,
    });
    await createServer(options).connect(transport);
    return transport.handleRequest(request);
  };
  const serve =
    era === LEGACY ? serveLegacy : createMcpHandler(() => createServer(options), { legacy: 'reject' }).fetch;
  const { origin } = await startService(async ({ method, headers, body }, response) => {
    const reply = await serve(new Request('http://localhost/', { method, headers, body: body || undefined }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    for await (const chunk of reply.body ?? []) response.write(chunk);
    response.end();
  });
  return { url: origin };
}

/** Replicas in front of one upstream. Each client's requests take turns among them. */
function front(upstream, { replicas = 1, timeoutMs = 30_000, rateLimits, ...options } = {}) {
  const inputSchema = objectSchema({ tag: { type: 'string' } });
  const tools = ['ask', 'log', 'hold', 'release'].map((remoteName) =>
    toolAt(remoteName, { inputSchema, timeoutMs, provider: { kind: 'upstream', upstream: 'far', remoteName } }),
  );
  const registry = { upstreams: [{ name: 'far', forward, ...upstream }], rateLimits };
  const gateways = stores.slice(0, replicas).map((store) => gatewayOf(tools, { store, registry, ...options }));
  onTestFinished(() => Promise.all(gateways.map(({ gateway }) => gateway.close())));
  async function client(era, name, more) {
    let turn = 0;
    const fetch = (request) => gateways[request.method === 'POST' ? turn++ % replicas : 0].gateway.fetch(request);
    const heard = [];
    const { call } = await connectHttp(era, 'http://localhost/~mcp', {
      ...keys[name],
      ...answering(name),
      fetch,
      onElicit: ({ message }) => heard.push(message) && accept(name),
      onLog: ({ data }) => heard.push(data),
      ...more,
    });
    const run = async (tool, options) =>
      textOf(await call(tool, { tag: name }, { ...(era === MODERN && WANTS_LOGS), ...options }));
    return { name, heard, run };
  }
  return { ...gateways[0], gateways, client };
}

describe.each([
  ['a shared 2025 upstream on HTTP', () => onHttp(LEGACY)],
  ['a shared 2026 upstream on HTTP', () => onHttp(MODERN)],
  ['a 2025 upstream on stdio for each caller', () => ({ ...onStdio(LEGACY), perCaller: true })],
  ['a 2026 upstream on stdio for each caller', () => ({ ...onStdio(MODERN), perCaller: true })],
])('%s', (_name, start) => {
  test('asks and logs to concurrent callers of both eras, across replicas, and to nobody else', async () => {
    const { client } = front(await start(), { replicas: 2 });
    const callers = [await client(LEGACY, 'ann'), await client(MODERN, 'bob')];
    const results = await Promise.all(callers.map(({ run }) => run('ask')));
    expect(results).toEqual(['ann: ann heard ann', 'bob: bob heard bob']);
    for (const { name, heard } of callers)
      expect(heard).toEqual([`for ${name}`, `Who is ${name}?`, `for ${name}`, `for ${name}`]);
  });
});

describe('a shared upstream on stdio', () => {
  test('of 2025 reaches its only caller, and nobody once it has had another', async () => {
    const { client, logs } = front(onStdio(LEGACY));
    const [ann, bob] = [await client(LEGACY, 'ann'), await client(MODERN, 'bob')];
    expect(await ann.run('ask')).toBe('ann: ann heard ann');
    ann.heard.length = 0;
    for (const { run } of [bob, ann]) expect(await run('ask')).toMatch(/cannot tell which call/);
    expect([...ann.heard, ...bob.heard]).toEqual([]);
    expect(logs.filter(({ event }) => event === 'upstream_unattributed')).toMatchObject([
      { upstream: 'far', message: expect.stringContaining('perCaller: true') },
    ]);
  });

  test("of 2025 asks nobody while two of one caller's calls are running", async () => {
    const { client } = front(onStdio(LEGACY));
    const [one, two] = [await client(LEGACY, 'ann'), await client(LEGACY, 'ann')];
    await one.run('log');
    const held = one.run('hold');
    await sleep(50);
    expect(await two.run('ask')).toMatch(/cannot tell which call/);
    await two.run('release');
    expect(await held).toBe('released');
    expect([one.heard, two.heard]).toEqual([['for ann'], []]);
  });

  test('of 2026 asks each caller, since its questions come in results, but its logs reach nobody', async () => {
    const { client } = front(onStdio(MODERN));
    const callers = [await client(LEGACY, 'ann'), await client(MODERN, 'bob')];
    for (const { run } of callers) await run('release');
    expect(await Promise.all(callers.map(({ run }) => run('ask')))).toEqual([
      'ann: ann heard ann',
      'bob: bob heard bob',
    ]);
    expect(callers.map(({ heard }) => heard)).toEqual([['Who is ann?'], ['Who is bob?']]);
  });
});

test.each(ERAS)('a %s upstream sends only what `forward` lists and the client has declared', async (era) => {
  const upstream = await onHttp(era);
  const unlisted = await front({ ...upstream, forward: undefined }).client(MODERN, 'ann');
  expect(await unlisted.run('ask')).toMatch(/elicitation/);
  expect(unlisted.heard).toEqual([]);
  const undeclared = await front(upstream).client(LEGACY, 'ann', { onSample: undefined });
  expect(await undeclared.run('ask')).toMatch(/sampling/);
});

test.each(ERAS)("a %s client's held call counts once against its key's limit", async (era) => {
  const { run } = await front(await onHttp(LEGACY), { limits: { maxConcurrentCalls: 1 } }).client(era, 'ann');
  expect(await run('ask')).toBe('ann: ann heard ann');
});

test("the user's time does not count against timeoutMs", async () => {
  const onElicit = () => sleep(1100, accept('slow'));
  const { run } = await front(await onHttp(LEGACY), { timeoutMs: 1000 }).client(MODERN, 'ann', { onElicit });
  expect(await run('ask')).toBe('ann: ann heard slow');
});

test.each([
  ['refuses', LEGACY, { onElicit: () => Promise.reject(new Error('No.')) }, {}],
  ['never answers', MODERN, { onElicit: () => Promise.reject(new Error('No.')) }, { elicitationSeconds: 0.05 }],
  ['gives an answer that does not fit', MODERN, { onElicit: () => accept(5) }, {}],
])("the upstream's call is cancelled when the client %s", async (_name, era, answers, limits) => {
  let aborts = 0;
  const { client } = front(await onHttp(LEGACY, { onAbort: () => aborts++ }), { limits });
  await (await client(era, 'ann', answers)).run('ask').catch(() => {});
  await eventually(() => expect(aborts).toBe(1));
});

test('a held call takes answers only through its own signed state, and only once', async () => {
  const { http } = front(await onHttp(LEGACY));
  const round = async (params, name = 'ann') => {
    const request = rpc(MODERN, 'tools/call', { name: 'ask', arguments: { tag: 'x' }, ...params }, { elicitation: {} });
    return (await http('~mcp', { ...request, ...keys[name] })).body;
  };
  const { requestState, inputRequests } = (await round({})).result;
  const inputResponses = { [Object.keys(inputRequests)[0]]: accept('yes') };
  expect((await round({ requestState, inputResponses }, 'bob')).error.code).toBe(-32602);
  const { answers } = JSON.parse(Buffer.from(requestState.split('.')[1], 'base64url').toString());
  expect((await round({ inputResponses: { ...inputResponses, ...answers } })).result.inputRequests).toEqual(
    inputRequests,
  );
  expect(textOf((await round({ requestState, inputResponses })).result)).toMatch(/sampling capability/);
  expect(textOf((await round({ requestState, inputResponses })).result)).toMatch(
    /^result_unknown: The call no longer waits/,
  );
});

describe('a call that its upstream has begun', () => {
  /** Begins a call, and gives a function that sends its answer to a replica. */
  async function begin({ http }) {
    const send = async (to, params) => {
      const request = rpc(
        MODERN,
        'tools/call',
        { name: 'ask', arguments: { tag: 'x' }, ...params },
        { elicitation: {} },
      );
      return (await to('~mcp', { ...request, ...keys.ann })).body.result;
    };
    const first = await send(http, {});
    const { requestState, inputRequests = {} } = first;
    const inputResponses = { [Object.keys(inputRequests)[0]]: accept('yes') };
    return { first, answer: async (replica) => textOf(await send(replica.http, { requestState, inputResponses })) };
  }

  test('counts against a rate limit at once, and its answer is never refused for that limit', async () => {
    const replica = front(await onHttp(LEGACY), { rateLimits: [{ glob: 'ask', rate: '1/min' }] });
    const { answer } = await begin(replica);
    expect(textOf((await begin(replica)).first)).toMatch(/^rate_limited/);
    expect(await answer(replica)).toMatch(/sampling capability/);
  });

  test('is never said not to have run', async () => {
    const { gateways } = front(await onHttp(LEGACY), { replicas: 2 });
    const { answer } = await begin(gateways[0]);
    await gateways[1].gateway.close();
    expect(await answer(gateways[1])).toMatch(/^result_unknown: The gateway is stopping\. The call had begun/);
  });

  test('is `result_unknown` once the replica that held it has been silent for ten seconds', async () => {
    const { gateways } = front(await onHttp(LEGACY), { replicas: 2 });
    const { answer } = await begin(gateways[0]);
    await gateways[0].gateway.close();
    const { setTimeout: real } = globalThis;
    const timers = vi.spyOn(globalThis, 'setTimeout');
    onTestFinished(() => timers.mockRestore());
    timers.mockImplementation((run, ms, ...rest) => real(run, ms === 10_000 ? 100 : ms, ...rest));
    expect(await answer(gateways[1])).toMatch(/^result_unknown: The call no longer waits/);
  });
});

test("an upstream's secrets are taken out of what it says", async () => {
  const upstream = { ...(await onHttp(LEGACY)), headers: { Authorization: 'Bearer ${TOKEN}' } };
  const heard = [];
  const note = (params) => heard.push(params.data ?? params.message) && { action: 'accept', content: { text: '' } };
  const { connect } = front(upstream, { env: { TOKEN: 'site-secret-value' } });
  await (await connect(LEGACY, { ...keys.ann, onLog: note, onElicit: note })).call('ask', { tag: 'site-secret-value' });
  expect(heard.slice(0, 2)).toEqual(['for ${TOKEN}', 'Who is ${TOKEN}?']);
});
