import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { Inbox } from '../../runtime/store/inbox.js';
import { Relay } from '../../runtime/store/relay.js';
import { sqlTable } from '../../runtime/store/relay-sql.js';
import { memoryTable } from '../../runtime/store/relay-table.js';
import { afterFile } from '../support/clean-up.js';
import { temporaryDirectory } from '../support/project.js';
import { relayCases } from './relay-cases.js';

describe('in memory', () => relayCases(() => Array(2).fill(memoryTable())));

describe('on SQLite', () =>
  relayCases(async () => {
    const file = join(temporaryDirectory(), 'store.db');
    const stores = [await openStore(file), await openStore(file)];
    afterFile(() => Promise.all(stores.map((store) => store.close())));
    return stores.map(({ database }) => sqlTable(database));
  }));

test('an encrypted store holds no message in the clear, and a row that was moved is not read', async () => {
  const store = await openStore(':memory:', { key: Buffer.alloc(32, 7).toString('base64') });
  afterFile(() => store.close());
  const { build, rows } = store.database;
  const relay = new Relay(async () => sqlTable(store.database), expect.unreachable);
  await relay.set('ann', 'answer', 'hunter2', { owner: 'ann', lifeMs: 60_000 });
  expect(await relay.values('ann')).toEqual(['hunter2']);
  const stored = await rows(build.selectFrom('toolwright_relay').selectAll());
  expect(stored).toHaveLength(1);
  expect(JSON.stringify(stored)).not.toMatch(/hunter2|"ann"/);
  await rows(build.updateTable('toolwright_relay').set({ name: 'moved' }));
  expect(await relay.values('ann')).toEqual([]);
});

test('a letter for another process is not kept where no other can read it', async () => {
  const relay = new Relay(expect.unreachable, expect.unreachable);
  expect(await new Inbox(relay, () => false).send('elsewhere:1', 'ann', 'text')).toBe(false);
});
