import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { OperationSealer } from '../../runtime/operations/mailbox/sealing.js';
import { openStore } from '../../runtime/store/open.js';
import { frozen, readFrozen } from '../release/frozen.js';
import { newStoreKey, openAsRelease, rowsOf } from '../store/support.js';
import { type Postgres, query, startPostgres } from '../support/postgres.js';
import { repository, runNode, temporaryDirectory } from '../support/project.js';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

const RESTORE = {
  SQLite() {
    const file = join(temporaryDirectory(), 'store.db');
    copyFileSync(join(frozen, 'sqlite/store.db'), file);
    return file;
  },
  async PostgreSQL() {
    const url = await postgres.createDatabase();
    await query(url, readFrozen('postgres/dump.sql').replace(/^\\.*$/gm, ''));
    return url;
  },
};

/** Opens the store, and kills itself just before the Nth statement that would make a change last. */
const OPEN_AND_DIE = `
  import Libsql from 'libsql';
  import pg from 'pg';
  import { openStore } from '${pathToFileURL(repository)}lib/runtime/store/open.js';
  let left = Number(process.argv[2]);
  for (const [owner, name] of [[Libsql.prototype, 'exec'], [pg.Client.prototype, 'query']]) {
    const real = owner[name];
    owner[name] = function (first, ...rest) {
      if (/^(commit|vacuum)/.test(first.text ?? first) && --left === 0) process.kill(process.pid, 'SIGKILL');
      return real.call(this, first, ...rest);
    };
  }
  await (await openStore(process.argv[1])).close();`;

/** More rows than one batch holds, so that a kill can fall between two batches. */
async function restoreWithMore(restore) {
  const location = await restore();
  const store = await openAsRelease(location);
  const { sequence: _, ...row } = (await rowsOf(store, 'toolwright_operations')).find(({ input }) => input);
  const copies = Array.from({ length: 60 }, (_, at) => ({ ...row, id: `copy_${at}`, idempotency: `hash_${at}` }));
  await store.database.rows(store.database.build.insertInto('toolwright_operations').values(copies));
  const operations = (await rowsOf(store, 'toolwright_operations')).sort(bySequence);
  const contents = { ...(await settingsOf(store)), operations };
  await store.close();
  return { location, contents };
}

const bySequence = (left, right) => left.sequence - right.sequence;
const settingsOf = async (store) => ({
  keys: await store.listKeys(),
  unmounted: await store.unmounted(),
  signingKey: await store.signingKey(),
});

async function expectWhole(location, key, { operations, ...settings }) {
  const store = await openStore(location, { key });
  const { sealer } = store.database;
  const stored = (await rowsOf(store, 'toolwright_operations')).sort(bySequence);
  expect(
    stored.map(({ sealed_input, ...row }) => new OperationSealer(sealer).open({ input: sealed_input, ...row })),
  ).toEqual(
    operations.map((row) => ({ origin: null, ...row, idempotency: row.idempotency && sealer.blind(row.idempotency) })),
  );
  expect(await settingsOf(store)).toEqual(settings);
  await store.close();
}

const [old, fresh] = [newStoreKey(), newStoreKey()];
const CHANGES = [
  { change: 'migration', kills: 1 },
  { change: 'encryption', key: old, after: old, kills: 6 },
  { change: 'rotation', before: old, key: `${fresh},${old}`, after: fresh, kills: 3 },
];

it.each(Object.keys(RESTORE).flatMap((database) => CHANGES.map((each) => ({ database, ...each }))))(
  "a killed $change of the release's $database store loses nothing, and the next start finishes it",
  async ({ database, before, key, after, kills }) => {
    let point = 1;
    for (; ; point++) {
      const { location, contents } = await restoreWithMore(RESTORE[database]);
      if (before) await (await openStore(location, { key: before })).close();
      const args = ['--input-type=module', '-e', OPEN_AND_DIE, location, String(point)];
      const { code, stderr } = await runNode(args, { cwd: repository, env: { TOOLWRIGHT_STORE_KEY: key } });
      expect(stderr).toBe('');
      if (point === 1 && !before) await (await openAsRelease(location)).close();
      await expectWhole(location, key, contents);
      await expectWhole(location, after, contents);
      if (code === 0) break;
    }
    expect(point).toBeGreaterThan(kills);
  },
);
