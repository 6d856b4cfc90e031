import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, keyWith, listen, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { toolAt } from '../support/registry.js';

const store = await openStore(':memory:');
const queuedTool = (device) => toolAt('door/open', { delivery: 'mailbox', provider: { kind: 'device', device } });
const queue = { body: { '~delivery': 'mailbox' } };

test.each([
  ['pay', '{}', (id) => store.revokeKey(id), 401],
  ['~mcp', JSON.stringify(rpc(ERAS[0], 'tools/call', { name: 'pay' }).body), (id) => store.revokeKey(id), 401],
  ['pay', '{}', (id) => store.updateKey(id, { scopes: [] }), 404],
  ['pay', '{}', () => {}, 200],
])('access is read again for a body that is held back: %s %#', async (route, body, change, status) => {
  const execute = vi.fn(() => 'paid');
  const reads = vi.fn(store.accessBySecret);
  const { gateway } = gatewayOf([toolAt('pay', { execute })], { store: { ...store, accessBySecret: reads } });
  const { id, key } = await keyWith(store, ['**']);
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const outgoing = request(`${await listen(gateway.listener)}/${route}`, { method: 'POST', headers });
  const answered = new Promise((resolve) =>
    outgoing.on('response', (response) => resolve(response.resume().statusCode)),
  );
  outgoing.write(body.slice(0, 1));
  await vi.waitFor(() => expect(reads).toHaveResolved(), 10_000);
  await change(id);
  outgoing.end(body.slice(1));
  expect(await answered).toBe(status);
  expect(execute).toHaveBeenCalledTimes(status === 200 ? 1 : 0);
});

test.each([
  [0, 200, 1],
  [5000, 401, 2],
])("a host's one-time token, with a body that comes after %i ms", async (waitMs, status, asked) => {
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const scopes = [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
  const authenticate = vi.fn().mockReturnValueOnce({ id: 'u', name: 'u', scopes, permissions: [] });
  const { gateway } = gatewayOf([toolAt('pay')], { authenticate });
  const pull = async (stream) => {
    await sleep(5);
    now += waitMs;
    stream.close();
  };
  const body = new ReadableStream({ pull }, { highWaterMark: 0 });
  const response = await gateway.fetch(new Request('http://localhost/pay', { method: 'POST', body, duplex: 'half' }));
  expect([response.status, authenticate.mock.calls.length]).toEqual([status, asked]);
});

test('a request that arrives whole costs one read', async () => {
  const reads = vi.fn(store.accessBySecret);
  const { http } = gatewayOf([toolAt('pay')], { store: { ...store, accessBySecret: reads } });
  expect((await http('pay', { body: {}, key: (await keyWith(store, ['**'])).key })).status).toBe(200);
  expect(reads).toHaveBeenCalledOnce();
});

test('an operation gets one verdict on HTTP and MCP', async () => {
  const { http } = gatewayOf([queuedTool('gate')], { store });
  const [owner, admin, stranger] = await Promise.all(
    [['**'], ['door/**:admin'], ['**']].map((each) => keyWith(store, each)),
  );
  const { operationId } = (await http('door/open', { ...queue, key: owner.key })).body.operation;
  await store.updateKey(owner.id, { scopes: [] });
  const verdicts = async ({ key }) => {
    const call = rpc(ERAS[1], 'tools/call', {
      name: 'tb_device_operations',
      arguments: { action: 'get', operationId },
    });
    const [plain, mcp] = [await http(`~operations/${operationId}`, { key }), await http('~mcp', { ...call, key })];
    return [plain.body.state, mcp.body.result?.structuredContent?.state];
  };
  expect(await verdicts(owner)).toEqual(['queued', 'queued']);
  expect(await verdicts(admin)).toEqual(['queued', 'queued']);
  expect(await verdicts(stranger)).toEqual([undefined, undefined]);
  expect(await verdicts(await keyWith(store, []))).toEqual([undefined, undefined]);
});

test.each([
  ['still has access', (identity) => identity, 200, 'claimed'],
  ['is gone', () => undefined, 200, 'rejected'],
  ['has lost its scopes', (identity) => ({ ...identity, scopes: [] }), 200, 'rejected'],
  ['cannot be checked', () => Promise.reject(new Error('down')), 503, 'queued'],
])("at the claim, a host's identity that %s", async (label, refreshIdentity, status, state) => {
  const device = label.replaceAll(' ', '-');
  const scopes = [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
  const authenticate = ({ headers }) =>
    headers.has('authorization') ? undefined : { id: 'u', name: 'u', scopes, permissions: [] };
  const { http } = gatewayOf([queuedTool(device)], { store, authenticate, refreshIdentity });
  const { operationId } = (await http('door/open', queue)).body.operation;
  const poll = {
    protocol: 1,
    device,
    token: 't'.repeat(16),
    earlierTokens: [],
    holding: [],
    cancelling: [],
    concurrency: 1,
    wait: false,
  };
  const { key } = await keyWith(store, [], { device });
  expect((await http('~device/poll', { body: poll, key })).status).toBe(status);
  expect((await http(`~operations/${operationId}`)).body.state).toBe(state);
});

test("a stuck checkAccess is not asked for another tool's help or for a search that misses it", async () => {
  const checkAccess = vi.fn(() => sleep(60_000, true, { ref: false }));
  const { http } = gatewayOf([toolAt('slow/one', { checkAccess }), toolAt('quick/two')], {
    registry: { search: true },
  });
  expect((await http('quick/two/~help')).body.path).toBe('quick/two');
  expect((await http('quick/~tree')).body.tools).toBe(1);
  expect((await http('~search', { body: { query: 'quick' } })).body.results).toMatchObject([{ path: 'quick/two' }]);
  const help = rpc(ERAS[0], 'tools/call', { name: 'tb_help', arguments: { path: 'quick/two' } });
  expect((await http('~mcp', help)).body.result.structuredContent.path).toBe('quick/two');
  expect(checkAccess).not.toHaveBeenCalled();
});
