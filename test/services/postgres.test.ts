import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../runtime/store/open.js';
import { describeRates } from '../features/rates/cases.js';
import { describeMailbox } from '../operations/mailbox/cases.js';
import { createRig, failureOf } from '../operations/mailbox/rig.js';
import { describeStore } from '../store/cases.js';
import { type Postgres, query, startPostgres } from '../support/postgres.js';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

describeStore(() => postgres.createDatabase());
describeRates(() => postgres.createDatabase());
describeMailbox(() => postgres.createDatabase());

it('fails while PostgreSQL is down, and listens again once it is back', async () => {
  const url = await postgres.createDatabase();
  const stores = [await openStore(url), await openStore(url)];
  onTestFinished(() => Promise.all(stores.map((store) => store.close())));
  const rig = await createRig(stores, { timing: { leaseMs: 600_000 } });
  const holding = [await rig.enqueue()];
  await rig.poll();

  await postgres.crash();
  await expect(rig.store.accessBySecret('any')).rejects.toThrow();
  expect((await failureOf(rig.call('mailbox'))).code).toBe('unavailable');
  await postgres.start();

  const listeners = () =>
    query(url, "select 1 from pg_stat_activity where datname = current_database() and query = 'listen toolwright'");
  await expect.poll(listeners, { timeout: 20_000 }).toHaveLength(1);
  const polling = rig.claim({ holding, wait: true });
  const id = await rig.enqueue();
  expect(await polling).toEqual([id]);
});
