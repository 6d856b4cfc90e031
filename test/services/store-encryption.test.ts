import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createRig } from '../operations/mailbox/rig.js';
import { describeEncryption } from '../store/encryption-cases.js';
import { fill, newStoreKey, open } from '../store/support.js';
import { describeUpgrade } from '../store/upgrade-cases.js';
import { type Postgres, query, startPostgres } from '../support/postgres.js';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres('-c log_statement=all -c autovacuum=off -c wal_recycle=off -c wal_keep_size=1GB');
});
afterAll(() => postgres?.stop());

const read = (...path) => readFileSync(join(postgres.directory, ...path), 'latin1');
const readAll = (folder) =>
  readdirSync(join(postgres.directory, folder), { withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? read(folder, entry.name) : []))
    .join('');

/** A dump, and the database's own files with the planner's samples. */
async function filesOf(url) {
  await query(url, 'analyze; checkpoint');
  const [{ oid }] = await query(url, 'select oid from pg_database where datname = current_database()');
  return postgres.dump(url) + readAll(`data/base/${oid}`);
}

function watchStatements() {
  const { length } = read('log');
  return () => read('log').slice(length);
}

async function watchChanges() {
  const url = await postgres.createDatabase();
  await query(url, 'select pg_switch_wal(); create table mark ()');
  const [{ first }] = await query(url, 'select pg_walfile_name(pg_current_wal_insert_lsn()) as first');
  const names = () => readdirSync(join(postgres.directory, 'data/pg_wal')).filter((name) => /^[\dA-F]+$/.test(name));
  return () =>
    names()
      .flatMap((name) => (name >= first ? read('data/pg_wal', name) : []))
      .join('');
}

describeEncryption({ newLocation: () => postgres.createDatabase(), filesOf, watchStatements, watchChanges });
describeUpgrade(() => postgres.createDatabase());

it('shows the values in both logs of a store without a key', async () => {
  const logs = [watchStatements(), await watchChanges()];
  const store = await open(await postgres.createDatabase());
  const { secrets } = await fill(await createRig([store, store]));
  for (const log of logs.map((read) => read())) expect(secrets.filter((secret) => !log.includes(secret))).toEqual([]);
});

it("drops the planner's samples of operations that were deleted before the encryption", async () => {
  const url = await postgres.createDatabase();
  const store = await open(url);
  const { result } = await fill(await createRig([store, store]));
  await fill(await createRig([store, store]));
  await query(url, 'analyze; delete from toolwright_operations');
  const samples = async () => JSON.stringify(await query(url, "select * from pg_stats where tablename ~ 'toolwright'"));
  expect(await samples()).toContain(result);
  await open(url, newStoreKey());
  expect((await samples()) + (await filesOf(url))).not.toContain(result);
});
