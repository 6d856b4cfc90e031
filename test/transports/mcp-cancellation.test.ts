import { beforeEach, describe, expect, test, vi } from 'vitest';
import { gatewayOf, listen, requestJson, rpc } from '../support/gateway.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { toolAt } from '../support/registry.js';

const [LEGACY] = ERAS;
const calls = [];
const wait = toolAt('wait', {
  execute: (_, { signal }) =>
    new Promise((resolve, reject) => {
      calls.push({ signal, finish: () => resolve('finished') });
      signal.addEventListener('abort', () => reject(signal.reason));
    }),
});
const scopes = [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
const authenticate = ({ headers }) => ({ id: headers.get('x-user') ?? 'ann', name: 'A', scopes, permissions: [] });
const { gateway, logs } = gatewayOf([wait], { authenticate });
const url = `${await listen(gateway.listener)}/~mcp`;
const replica = `${await listen(gatewayOf([wait], { authenticate }).gateway.listener)}/~mcp`;
const started = (count) => vi.waitFor(() => expect(calls).toHaveLength(count), 10_000);

beforeEach(() => {
  calls.length = 0;
  logs.length = 0;
});

test.each([
  ['with no progress', {}],
  ['on a stream', { onprogress() {} }],
])("an official client cancels its call %s, and not another's with the same key and id", async (_name, options) => {
  const [one, other] = [await connectHttp(LEGACY, url), await connectHttp(LEGACY, url)];
  const errors = [];
  one.client.onerror = (error) => errors.push(error);
  const controller = new AbortController();
  const cancelled = one.call('wait', {}, { ...options, signal: controller.signal });
  await started(1);
  const spared = other.call('wait', {}, options);
  await started(2);

  controller.abort();
  await expect(cancelled).rejects.toThrow();
  await vi.waitFor(() => expect(logs).toMatchObject([{ path: 'wait', outcome: 'cancelled' }]), 10_000);
  expect(calls.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  calls[1].finish();
  expect(textOf(await spared)).toBe('finished');
  await one.list();
  expect(errors).toEqual([]);
});

describe('by hand', () => {
  const session = { 'mcp-session-id': 'one' };
  const send = (to, headers, body, init) =>
    requestJson(to, { ...init, headers: { ...rpc(LEGACY).headers, ...headers }, body });
  const call = (headers, _meta, init) =>
    send(url, headers, rpc(LEGACY, 'tools/call', { name: 'wait', _meta }).body, init);
  const cancel = async (headers, requestId = 1, to = url) => {
    const reply = await send(to, headers, { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });
    expect(reply.status).toBe(202);
  };

  test.each([
    ['another identity', session, () => cancel({ ...session, 'x-user': 'bob' })],
    ['another session', session, () => cancel({ 'mcp-session-id': 'two' })],
    ['no session', session, () => cancel({})],
    ['no session on either side', {}, () => cancel({})],
    ['another id', session, () => cancel(session, 2)],
    ['the id as text', session, () => cancel(session, '1')],
    ['another replica', session, () => cancel(session, 1, replica)],
  ])('a notification with %s cancels nothing', async (_name, headers, notify) => {
    const reply = call(headers);
    await started(1);
    await notify();
    expect(calls[0].signal.aborted).toBe(false);
    calls[0].finish();
    expect(textOf((await reply).body.result)).toBe('finished');
  });

  test.each([{}, { progressToken: 1 }])(
    'of two calls with one id, neither is cancelled until the other has ended (%j)',
    async (_meta) => {
      const first = call(session, _meta);
      await started(1);
      const second = call(session, _meta);
      await started(2);
      await cancel(session);
      expect(calls.map(({ signal }) => signal.aborted)).toEqual([false, false]);
      calls[0].finish();
      await first;
      await cancel(session);
      expect(await second).toMatchObject({ status: 200, body: '' });
      expect(calls[1].signal.aborted).toBe(true);
    },
  );

  test('a client that accepts only JSON gets an error for the cancelled call', async () => {
    const reply = call({ ...session, accept: 'application/json' });
    await started(1);
    await cancel(session);
    expect((await reply).body).toMatchObject({ id: 1, error: { code: -32800 } });
  });

  test.each([{}, { progressToken: 1 }])('closing the request still cancels (%j)', async (_meta) => {
    const controller = new AbortController();
    const reply = call(session, _meta, { signal: controller.signal });
    await started(1);
    controller.abort();
    await expect(reply).rejects.toThrow();
    await vi.waitFor(() => expect(calls[0].signal.aborted).toBe(true), 10_000);
  });
});
