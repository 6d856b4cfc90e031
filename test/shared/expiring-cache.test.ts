import { expect, test } from 'vitest';
import { ExpiringCache } from '../../runtime/shared/expiring-cache.js';

test('the oldest values make room, and a long key takes that of several', async () => {
  const cache = new ExpiringCache(4);
  const loaded = [];
  const long = 'L'.repeat(5000);
  for (const key of ['a', 'b', 'c', 'd', 'a', long, 'd', long, 'c'])
    await cache.get(key, async () => ({ value: loaded.push(key[0]), until: Infinity }));
  expect(loaded.join('')).toBe('abcdLc');
});
