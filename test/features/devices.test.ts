import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { openStore, runDevice } from '../../runtime/index.js';
import { gatewayOf, keyWith, listen } from '../support/gateway.js';
import { ERAS, textOf } from '../support/mcp.js';
import { runCli, temporaryDirectory } from '../support/project.js';
import { objectSchema, toolAt } from '../support/registry.js';

const store = await openStore(':memory:');
const inputSchema = objectSchema({ seconds: { type: 'integer', default: 5 } });
const onDevice = (path, delivery, device = 'lobby') =>
  toolAt(path, { inputSchema, delivery, provider: { kind: 'device', device } });
const tools = [onDevice('now', 'realtime'), onDevice('either', 'both'), onDevice('later', 'mailbox', 'away')];
const { gateway, http, connect, logs } = gatewayOf(tools, {
  store,
  localAccount: {},
  registry: { deliveryKey: '_delivery' },
  limits: { maxConcurrentCalls: 1 },
});

const url = await listen(gateway.listener);
const stop = new AbortController();
const running = runDevice({
  device: {
    contract: 1,
    id: 'lobby',
    commands: ['now', 'either'].map((path) => ({
      path,
      timeoutMs: 30_000,
      load: async () => ({ execute: (input) => input }),
    })),
  },
  url,
  key: (await keyWith(store, [], { device: 'lobby' })).key,
  journal: join(temporaryDirectory(), 'journal'),
  signal: stop.signal,
  log: () => {},
});
afterAll(() => {
  stop.abort();
  return running;
});
await vi.waitFor(
  async () => expect((await http('now/~help')).body.device).toMatchObject({ id: 'lobby', online: true }),
  30_000,
);

const wrapped = { delivery: 'realtime', result: { seconds: 5 } };
const queued = { delivery: 'mailbox', operation: expect.objectContaining({ path: 'later', state: 'queued' }) };
const invalid = (message) => ({ code: 'invalid_argument', message, retryable: false, requestId: 'test' });

test.each([
  ['now', {}, 200, { seconds: 5 }],
  ['now', { '~delivery': 'mailbox' }, 400, invalid('`~delivery` is not allowed: this tool always runs at once.')],
  ['either', { _delivery: null }, 200, { seconds: 5 }],
  ['either', { _delivery: 'realtime' }, 200, wrapped],
  ['either', { '~delivery': 'fallback' }, 200, wrapped],
  ['either', { _delivery: 'realtime', '~delivery': 'realtime' }, 200, wrapped],
  [
    'either',
    { _delivery: 'realtime', '~delivery': 'mailbox' },
    400,
    invalid('`_delivery` and `~delivery` disagree. Give only one of them.'),
  ],
  ['later', {}, 400, invalid('`_delivery` is required (one of "mailbox", "fallback").')],
  ['later', { _delivery: 'realtime' }, 400, invalid('`_delivery` must be one of "mailbox", "fallback".')],
  ['later', { _delivery: 'mailbox', seconds: 'x' }, 400, invalid('`seconds` must be an integer, not a string.')],
  ['later', { '~delivery': 'fallback' }, 202, queued],
])('%s with %j gets %i', async (path, body, status, answer) => {
  const reply = await http(path, { body });
  expect([reply.status, reply.body]).toEqual([status, answer]);
});

test("the line about a device's report has the id of the request that made the operation", async () => {
  await http('now', { body: {}, headers: { 'x-request-id': 'the-call' } });
  const line = expect.objectContaining({ event: 'operation', requestId: 'the-call' });
  await vi.waitFor(() => expect(logs).toContainEqual(line), 20_000);
});

test('pickupSeconds is the time that a device has to pick up', async () => {
  const other = gatewayOf(tools, { store, localAccount: {}, limits: { pickupSeconds: 12 } });
  const rows = vi.spyOn(store.database, 'rows');
  await other.http('now', { body: {} });
  const at = rows.mock.calls.findIndex(([query]) =>
    query.compile().sql.startsWith('insert into "toolwright_operations"'),
  );
  const [{ due_at, created_at }] = await rows.mock.results[at].value;
  rows.mockRestore();
  expect(due_at - created_at).toBe(12_000);
});

test('a device needs its key even where callers need none', async () => {
  expect((await http('~device/poll', { body: {} })).status).toBe(401);
});

test("a device outlasts an outage of the host's authenticate", async () => {
  let failures = 2;
  const authenticate = () => {
    if (failures-- > 0) throw new Error('The directory is down.');
    return { id: 'shed', name: 'shed', scopes: [], permissions: [], device: 'shed' };
  };
  const stopping = new AbortController();
  const events = [];
  await runDevice({
    device: { contract: 1, id: 'shed', commands: [] },
    url: await listen(gatewayOf(tools, { store, authenticate }).gateway.listener),
    key: 'the-hosts-own',
    journal: join(temporaryDirectory(), 'journal'),
    signal: stopping.signal,
    log: ({ event }) => events.push(event) && event === 'connected' && stopping.abort(),
  });
  expect(events).toEqual(['reconnecting', 'connected', 'stopping']);
});

test('a stop that cannot wait for the store still gives the operation id', async () => {
  let recorded;
  const rows = async (query) => {
    const result = await store.database.rows(query);
    if (!query.compile().sql.startsWith('insert into "toolwright_operations"')) return result;
    recorded = result[0].id;
    return new Promise(() => {});
  };
  const hanging = { ...store, database: { ...store.database, rows } };
  const other = gatewayOf(tools, { store: hanging, localAccount: {}, limits: { stopSeconds: 0.05 } });
  const reply = other.http('later', { body: { '~delivery': 'mailbox' } });
  await vi.waitFor(() => expect(recorded).toBeDefined());
  await other.gateway.close();
  expect((await reply).body).toMatchObject({ code: 'result_unknown', operationId: recorded });
});

describe.each(ERAS)('in %s', (era) => {
  test('an operation is the same one over MCP and HTTP, by its idempotency key', async () => {
    const client = await connect(era);
    const input = { _delivery: 'mailbox' };
    const { operation } = (await client.call('later', input, { _meta: { 'toolwright/idempotencyKey': era } }))
      .structuredContent;
    const { operationId } = operation;
    expect(logs.at(-1)).toMatchObject({ path: 'later', outcome: 'queued' });
    const again = { headers: { 'idempotency-key': era } };
    expect((await http('later', { ...again, body: input })).body.operation).toEqual(operation);
    expect((await http('later', { ...again, body: { ...input, seconds: 1 } })).status).toBe(409);

    const operations = async (request) => (await client.call('tb_device_operations', request)).structuredContent;
    expect(await operations({ action: 'list' })).toEqual((await http('~operations')).body);
    expect(await operations({ action: 'get', operationId })).toEqual(operation);
    expect((await http(`~operations/${operationId}/cancel`, { body: '' })).body.state).toBe('cancelled');
    expect((await http(`~operations/${operationId}`)).body.state).toBe('cancelled');
  });

  test('the time to live is passed on', async () => {
    const body = { _delivery: 'mailbox' };
    const result = await (await connect(era)).call('later', body, { _meta: { 'toolwright/ttlSeconds': 0 } });
    expect(textOf(result)).toBe(`invalid_argument: ${(await http('later?ttlSeconds=0', { body })).body.message}`);
    expect((await http('later?ttlSeconds=60', { body })).status).toBe(202);
  });
});

test('the commands queue, list, get and cancel an operation', async () => {
  const run = async (...args) => (await runCli([...args, '--url', url])).stdout;
  const queuing = ['call', 'later', '{"_delivery":"mailbox"}', '--idempotency-key', 'cli', '--ttl-seconds', '60'];
  const { operation } = JSON.parse(await run(...queuing));
  const retry = { headers: { 'idempotency-key': 'cli' }, body: { _delivery: 'mailbox' } };
  expect((await http('later', retry)).body.operation).toEqual(operation);
  expect(await run('operations', 'list')).toMatch(new RegExp(`${operation.operationId} +queued +later`));
  expect(JSON.parse(await run('operations', 'get', operation.operationId))).toEqual(operation);
  expect(JSON.parse(await run('operations', 'cancel', operation.operationId)).state).toBe('cancelled');
});
