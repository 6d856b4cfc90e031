import { setImmediate as endOfTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { shareReads } from '../../runtime/store/shared-reads.js';

test('those who ask together share a read, and nobody joins one that has started', async () => {
  const started = [];
  const ask = shareReads((names) => new Promise((resolve, reject) => started.push({ names, resolve, reject })));
  const together = Promise.allSettled([ask('a'), ask('b'), ask('a'), ask()]);
  await endOfTurn();
  const late = ask('a');
  await endOfTurn();
  expect(started.map(({ names }) => names)).toEqual([['a', 'b'], ['a']]);
  started[0].reject('down');
  started[1].resolve('new');
  expect((await together).map(({ reason }) => reason)).toEqual(['down', 'down', 'down', 'down']);
  expect(await late).toBe('new');
});
