import { afterEach, expect, test, vi } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, listen, requestJson, rpc } from '../support/gateway.js';
import { temporaryDirectory } from '../support/project.js';
import { toolAt } from '../support/registry.js';

afterEach(() => vi.useRealTimers());

const stateOf = async ({ http }) => {
  const { status, body } = await http('~ready');
  return `${status} ${body.status}`;
};

test('a draining gateway is not ready, goes on serving, and ends each connection with its answer', async () => {
  const served = gatewayOf([toolAt('t')]);
  const origin = await listen(served.gateway.listener);
  const call = async () => {
    const { status, headers } = await requestJson(`${origin}/t`, { body: {} });
    return [status, headers.get('connection')];
  };
  expect([await stateOf(served), await call()]).toEqual(['200 ready', [200, 'keep-alive']]);
  await served.gateway.drain(0);
  expect([await stateOf(served), await call()]).toEqual(['503 draining', [200, 'close']]);
  expect((await served.http('~health')).status).toBe(200);
});

/** A gateway whose tool's access check waits, so that a request has arrived but its call has not begun. */
function withSlowCheck(options) {
  const execute = vi.fn(() => 'ran');
  const waiting = [];
  const checkAccess = () => new Promise((resolve) => waiting.push(resolve));
  const served = gatewayOf([toolAt('slow', { execute, checkAccess }), toolAt('other')], options);
  const arrival = () => vi.waitUntil(() => waiting.length > 0, 20_000);
  return { ...served, execute, arrival, allow: () => waiting[0](true) };
}

const streamed = rpc('2025-11-25', 'tools/call', { name: 'slow', _meta: { progressToken: 1 } });

test.each([
  ['plain HTTP', 'slow', { body: {} }],
  ['MCP', '~mcp', rpc('2026-07-28', 'tools/call', { name: 'slow' })],
  ['MCP with a streamed answer', '~mcp', streamed],
])('after a drain, a stop serves a request over %s that had arrived, and no later one', async (_way, path, request) => {
  const { gateway, http, execute, arrival, allow } = withSlowCheck({ limits: { stopSeconds: 600 } });
  const answering = http(path, request);
  await arrival();
  await gateway.drain(0);
  const callsAtClose = gateway.close().then(() => execute.mock.calls.length);
  expect((await http('other', { body: {} })).body.code).toBe('unavailable');
  allow();
  expect(JSON.stringify((await answering).body)).toContain('ran');
  expect(await callsAtClose).toBe(1);
});

test.each([
  ['with no drain, as released', false, 600],
  ['once its time is up', true, 0.01],
])('a stop does not wait for a call that has not begun, and never runs it: %s', async (_when, drains, stopSeconds) => {
  const { gateway, http, execute, arrival, allow } = withSlowCheck({ limits: { stopSeconds } });
  const answering = http('slow', { body: {} });
  await arrival();
  if (drains) await gateway.drain(0);
  await gateway.close();
  allow();
  expect([(await answering).body.code, execute.mock.calls]).toEqual(['unavailable', []]);
});

test('a gateway that is closed without draining is not ready', async () => {
  const served = gatewayOf([]);
  await served.gateway.close();
  expect(await stateOf(served)).toBe('503 draining');
});

test('a gateway is not ready until its host module has started', async () => {
  let finish;
  const started = new Promise((resolve) => {
    finish = resolve;
  });
  const host = { options: {}, load: async () => ({ default: { start: () => started } }) };
  const served = gatewayOf([], { registry: { contract: 2, host } });
  expect(await stateOf(served)).toBe('503 starting');
  finish();
  await served.gateway.ready();
  expect(await stateOf(served)).toBe('200 ready');
});

test('a flood reads the store once a second, and a store that fails or hangs is down', async () => {
  const store = await openStore(`${temporaryDirectory()}/store.db`);
  const read = vi.spyOn(store, 'unmounted');
  const served = gatewayOf([], { store });
  const flood = async () => new Set(await Promise.all(Array.from({ length: 50 }, () => stateOf(served))));
  vi.useFakeTimers({ toFake: ['performance', 'setTimeout', 'clearTimeout'] });
  expect([await flood(), await flood(), read.mock.calls.length]).toEqual([
    new Set(['200 ready']),
    new Set(['200 ready']),
    1,
  ]);

  await vi.advanceTimersByTimeAsync(1000);
  let answer;
  read.mockReturnValueOnce(
    new Promise((resolve) => {
      answer = resolve;
    }),
  );
  const waiting = flood();
  await vi.advanceTimersByTimeAsync(10_000);
  expect([await waiting, await stateOf(served), read.mock.calls.length]).toEqual([
    new Set(['503 store_down']),
    '503 store_down',
    2,
  ]);
  answer([]);
  await vi.advanceTimersByTimeAsync(0);
  expect(await stateOf(served)).toBe('200 ready');

  await store.close();
  await vi.advanceTimersByTimeAsync(1000);
  expect(await stateOf(served)).toBe('503 store_down');
  expect(served.logs.map(({ event }) => event)).toEqual(['store_down', 'store_up', 'store_down']);
});
