import { describe, expect, onTestFinished, test } from 'vitest';
import { openStore } from '../../../runtime/store/open.js';
import { gatewayOf, keyWith } from '../../support/gateway.js';
import { toolAt } from '../../support/registry.js';

/** Rate limits on three replicas, each with a connection of its own to the store at `newLocation()`. */
export function describeRates(newLocation) {
  async function replicasWith(rateLimits) {
    const location = await newLocation();
    const stores = [await openStore(location), await openStore(location), await openStore(location)];
    onTestFinished(() => Promise.all(stores.map((store) => store.close())));
    const ran = [];
    const tools = ['mail/send', 'mail/list', 'free'].map((path) => toolAt(path, { execute: () => ran.push(path) }));
    const replicas = stores.map((store) => gatewayOf(tools, { store, registry: { rateLimits } }));
    let turn = 0;
    const call = (path, { key }) => replicas[turn++ % 3].http(path, { key, body: {} });
    /** How many of these calls, made all at once, got each status. */
    const flood = async (count, path, caller) => {
      const statuses = {};
      for (const { status } of await Promise.all(Array.from({ length: count }, () => call(path, caller))))
        statuses[status] = (statuses[status] ?? 0) + 1;
      return statuses;
    };
    const { build, rows } = stores[0].database;
    return { ran, call, flood, build, rows, newKey: (rate) => keyWith(stores[0], ['**'], { rate }) };
  }

  describe('rate limits across replicas', () => {
    test('exactly the limit passes, for each caller, however many call at once', async () => {
      const { ran, flood, newKey } = await replicasWith([{ glob: 'mail/**', rate: '20/h' }]);
      const [first, second, limited] = [await newKey(), await newKey(), await newKey('7/h')];
      expect(
        await Promise.all([
          flood(60, 'mail/send', first),
          flood(60, 'mail/list', second),
          flood(60, 'free', limited),
          flood(30, 'free', first),
        ]),
      ).toEqual([{ 200: 20, 429: 40 }, { 200: 20, 429: 40 }, { 200: 7, 429: 53 }, { 200: 30 }]);
      expect(ran).toHaveLength(77);
      expect(await flood(1, 'mail/list', first)).toEqual({ 429: 1 });
    });

    test('a call that one limit refuses uses up no other', async () => {
      const { flood, newKey } = await replicasWith([
        { glob: 'mail/**', rate: '10/h' },
        { glob: 'mail/send', rate: '3/h' },
      ]);
      const caller = await newKey('12/h');
      expect(await flood(30, 'mail/send', caller)).toEqual({ 200: 3, 429: 27 });
      expect(await flood(30, 'mail/list', caller)).toEqual({ 200: 7, 429: 23 });
      expect(await flood(30, 'free', caller)).toEqual({ 200: 2, 429: 28 });
    });

    test('a refusal says when the window ends, and the next window is whole', async () => {
      const { call, flood, newKey, build, rows } = await replicasWith();
      const caller = await newKey('2/day');
      await flood(2, 'free', caller);
      const { headers, body } = await call('free', caller);
      expect(body.retryAfterSeconds).toBeGreaterThan(86_000);
      expect(body.retryAfterSeconds).toBeLessThanOrEqual(86_400);
      expect(headers.get('retry-after')).toBe(`${body.retryAfterSeconds}`);
      await rows(build.updateTable('toolwright_rates').set({ ends_at: 0 }).returning('used'));
      expect(await flood(9, 'free', caller)).toEqual({ 200: 2, 429: 7 });
    });

    test('ended windows are deleted', async () => {
      const { call, newKey, build, rows } = await replicasWith();
      await rows(build.insertInto('toolwright_rates').values({ bucket: 'old', ends_at: 0, used: 5 }).returning('used'));
      await call('free', await newKey('2/h'));
      await expect.poll(() => rows(build.selectFrom('toolwright_rates').select('used'))).toEqual([{ used: 1 }]);
    });

    test('where the counts cannot be written, a limited call does not run, and any other does', async () => {
      const { ran, call, newKey, build, rows } = await replicasWith([{ glob: 'mail/**', rate: '20/h' }]);
      await rows(build.schema.dropTable('toolwright_rates'));
      const caller = await newKey();
      expect((await call('mail/send', caller)).body).toMatchObject({ code: 'unavailable', retryable: true });
      await call('free', caller);
      expect(ran).toEqual(['free']);
    });
  });
}
