import { afterEach, expect, test, vi } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, listen, requestJson } from '../support/gateway.js';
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
  await vi.advanceTimersByTimeAsync(1000);
  expect(await stateOf(served)).toBe('200 ready');

  await store.close();
  await vi.advanceTimersByTimeAsync(1000);
  expect(await stateOf(served)).toBe('503 store_down');
  expect(served.logs.map(({ event }) => event)).toEqual(['store_down', 'store_up', 'store_down']);
});
