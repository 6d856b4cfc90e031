import { describe, expect, test, vi } from 'vitest';
import { z } from 'zod';
import { content, ToolError } from '../../runtime/authoring/index.js';
import { createGateway, GatewayError, openStore } from '../../runtime/index.js';
import { gatewayOf, keyWith, listen } from '../support/gateway.js';
import { objectSchema, registryOf, toolAt } from '../support/registry.js';

const anything = { type: 'object', properties: {} };
const counted = objectSchema({ count: { type: 'integer' } }, 'count');
const callOnce = async (fields, body = {}, options = {}) => {
  const { http, logs } = gatewayOf([toolAt('t', fields)], options);
  return { ...(await http('t', { body })), logs };
};
const gate = () => {
  const started = [];
  return { started, execute: (_, { signal }) => new Promise((open) => started.push({ open, signal })) };
};

test.each([
  ['text', 'text'],
  [{ at: new Date(0), gone: undefined }, { at: '1970-01-01T00:00:00.000Z' }],
  [[1, 2], '[1,2]'],
  [false, 'false'],
  [undefined, { content: [] }],
  [content([{ type: 'text', text: 'lone' }]), 'lone'],
])('the result %j is sent as %j', async (value, body) => {
  expect((await callOnce({ execute: () => value })).body).toEqual(body);
});

test('undeclared properties are removed from a copy of the result', async () => {
  const row = { count: 1, password: 'x' };
  expect((await callOnce({ outputSchema: counted, execute: () => row })).body).toEqual({ count: 1 });
  expect(row).toHaveProperty('password');
});

describe('a handler fails only its own call when it', () => {
  const circular = {};
  circular.self = circular;
  const failing = (value) => () => Promise.reject(value);
  test.each([
    ['throws', { execute: failing(new Error('db password is hunter2')) }, 'hunter2'],
    ['throws a non-error', { execute: failing({ token: 'hunter2' }) }, 'type object'],
    ['lets another gateway’s error through', { execute: failing(new GatewayError('unavailable', 'away')) }, 'away'],
    ['returns something circular', { execute: () => circular }, 'circular'],
    ['returns a Response', { execute: () => ({ page: new Response('') }) }, 'Response'],
    ['returns a malformed block', { execute: () => content([{ type: 'image' }]) }, 'Block 0'],
    [
      'asks for a nested answer',
      {
        execute: (_, { elicit }) => elicit('q', { message: '?', requestedSchema: objectSchema({ address: anything }) }),
      },
      'must give `address` one of the types',
    ],
    ['is off its schema', { outputSchema: counted, execute: () => ({ count: 'x' }) }, '`count` must be an integer'],
    ['returns no object', { outputSchema: counted, execute: () => 'x' }, 'must be an object'],
    ['cannot be loaded', { provider: { kind: 'handler', load: failing(new Error('no module')) } }, 'no module'],
  ])('%s', async (_name, fields, cause) => {
    const { http, logs } = gatewayOf([toolAt('bad', fields), toolAt('good')]);
    const reply = await http('bad', { body: {} });
    expect(reply).toMatchObject({ status: 500, body: { code: 'internal', retryable: false } });
    expect(reply.body.message).not.toContain(cause);
    expect(logs).toMatchObject([{ level: 'error', outcome: 'internal', cause: expect.stringContaining(cause) }]);
    expect((await http('good', { body: {} })).body).toBe('good');
  });

  test('hangs', async () => {
    const { started, execute } = gate();
    const reply = await callOnce({ timeoutMs: 20, execute });
    expect(reply).toMatchObject({ status: 504, body: { code: 'timeout', retryable: false } });
    expect(started[0].signal.aborted).toBe(true);
  });
});

test('a business error reaches the caller', async () => {
  expect(await callOnce({ execute: () => Promise.reject(new ToolError('Sold out.')) })).toMatchObject({
    status: 422,
    body: { code: 'tool_error', message: 'Sold out.', retryable: false },
  });
});

test('Zod refinements and transforms run, for a derivative too', async () => {
  const name = z.string().refine(async (text) => text !== 'root', 'is reserved');
  const handler = {
    inputSchema: z.object({ name: name.transform((text) => text.toUpperCase()) }),
    outputSchema: z.object({ name: z.string().max(4) }),
    derivatives: { plain: { inputSchema: z.object({ name: z.string() }) } },
    execute: (input) => input,
  };
  const provider = { kind: 'handler', load: async () => handler };
  const { http } = gatewayOf([
    toolAt('base', { inputSchema: anything, provider }),
    toolAt('plain', { inputSchema: anything, provider: { ...provider, derivative: 'plain' } }),
  ]);
  const call = async (path, given) => (await http(path, { body: { name: given } })).body;
  expect(await call('base', 'ann')).toEqual({ name: 'ANN' });
  expect(await call('base', 'root')).toMatchObject({ code: 'invalid_argument', message: '`name`: is reserved.' });
  expect(await call('base', 'too long')).toMatchObject({ code: 'internal' });
  expect(await call('plain', 'root')).toEqual({ name: 'root' });
});

test('a handler loads once, on first use, and gets its own configuration and no key', async () => {
  const store = await openStore(':memory:');
  const { id, key } = await keyWith(store, ['**'], { permissions: ['p'] });
  const execute = (_, gateway) => {
    const copy = { ...gateway, seen: gateway.configuration.seen++ };
    return { ...copy, signal: String(copy.signal) };
  };
  const load = vi.fn(async () => ({ execute }));
  const tool = toolAt('t', { provider: { kind: 'handler', load, configuration: { seen: 0 } } });
  const { http, logs } = gatewayOf([tool], { store });
  await http('~tree', { key });
  expect(load).not.toHaveBeenCalled();
  await http('t', { key, body: {} });
  const { body } = await http('t', { key, body: {} });
  expect(body).toEqual({
    account: { id, name: 'test', permissions: ['p'] },
    configuration: { seen: 1 },
    requestId: 'test',
    signal: '[object AbortSignal]',
    seen: 0,
  });
  expect(load).toHaveBeenCalledTimes(1);
  const line = {
    level: 'info',
    event: 'call',
    requestId: 'test',
    key: id,
    path: 't',
    via: 'http',
    outcome: 'ok',
    durationMs: expect.any(Number),
  };
  expect(logs).toEqual([line, line]);
});

test('an HTTP endpoint’s result is pruned and checked', async () => {
  const origin = await listen((request, response) => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ count: request.url === '/good' ? 1 : 'x', internal: true }));
  });
  const through = (path) =>
    callOnce({ outputSchema: counted, provider: { kind: 'http', method: 'GET', url: origin + path } });
  expect((await through('/good')).body).toEqual({ count: 1 });
  expect((await through('/bad')).body.code).toBe('internal');
});

describe('limits', () => {
  const nested = (depth) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
  test.each([
    [64, 200],
    [65, 400],
    [200_000, 400],
  ])('arguments nested %i deep get %i', async (depth, status) => {
    const reply = await callOnce({ inputSchema: anything }, nested(depth));
    expect(reply.status).toBe(status);
    if (status === 400) expect(reply.body.message).toContain('limit of 64');
  });

  test('each key has its own cap on concurrent calls', async () => {
    const store = await openStore(':memory:');
    const [busy, other] = [await keyWith(store, ['**']), await keyWith(store, ['**'])];
    const { started, execute } = gate();
    const { http } = gatewayOf([toolAt('slow', { execute }), toolAt('quick')], {
      store,
      limits: { maxConcurrentCalls: 2 },
    });
    const running = [1, 2].map(() => http('slow', { key: busy.key, body: {} }));
    await vi.waitFor(() => expect(started).toHaveLength(2));
    expect(await http('quick', { key: busy.key, body: {} })).toMatchObject({
      status: 429,
      body: { code: 'rate_limited', retryable: true, message: expect.stringContaining('limit of 2') },
    });
    expect((await http('quick', { key: other.key, body: {} })).status).toBe(200);
    for (const { open } of started) open('done');
    await Promise.all(running);
    expect((await http('quick', { key: busy.key, body: {} })).status).toBe(200);
  });
});

test('close refuses new calls, waits for running ones, and gives up on the rest', async () => {
  const { started, execute } = gate();
  const { gateway, http } = gatewayOf([toolAt('slow', { execute })], { limits: { stopSeconds: 0.5 } });
  const running = [1, 2].map(() => http('slow', { body: {} }));
  await vi.waitFor(() => expect(started).toHaveLength(2));
  const closed = gateway.close();
  started[0].open('finished');
  expect((await http('slow', { body: {} })).body).toMatchObject({ code: 'unavailable', retryable: true });
  expect((await http('~health')).status).toBe(503);
  await closed;
  expect((await Promise.all(running)).map(({ body }) => body.code ?? body)).toEqual(['finished', 'result_unknown']);
});

test.each([
  [{ localAccount: undefined }, /must know who is calling/],
  [{ authenticate: () => undefined }, /not both/],
  [{ registry: registryOf([], { contract: 3 }) }, /needs runtime contract 3/],
  [{ registry: {} }, /`registry` export/],
  [{ limits: { maxBodyBytes: Number.NaN } }, /positive number/],
  [{ limits: { maxBody: 1 } }, /no limit "maxBody"/],
  [{ signingKey: 'short' }, /at least 32 bytes/],
  [{ base: '/a/../b' }, /must be a path/],
  [{ allowedHosts: ['https://example.com'] }, /not a host name/],
  [{ allowedOrigins: ['*'] }, /not an origin/],
])('createGateway refuses %j', (options, message) => {
  expect(() => createGateway({ registry: registryOf([]), localAccount: {}, ...options })).toThrow(message);
});
