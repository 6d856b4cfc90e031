import { setImmediate as endOfTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { shareReads } from '../../runtime/store/shared-reads.js';

test('those who ask together share a read, and nobody joins one that has started', async () => {
  const started = [];
  const ask = shareReads((name) => new Promise((resolve, reject) => started.push({ name, resolve, reject })));
  const together = Promise.allSettled([ask('a'), ask('b'), ask('a')]);
  await endOfTurn();
  const late = ask('a');
  await endOfTurn();
  expect(started.map(({ name }) => name)).toEqual(['a', 'b', 'a']);
  started[0].resolve('old');
  started[1].reject('down');
  started[2].resolve('new');
  expect((await together).map(({ value, reason }) => value ?? reason)).toEqual(['old', 'down', 'old']);
  expect(await late).toBe('new');
});
