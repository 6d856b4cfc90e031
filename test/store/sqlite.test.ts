import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Libsql from 'libsql';
import { expect, it } from 'vitest';
import { openStore } from '../../runtime/store/open.js';
import { freePort } from '../support/postgres.js';
import { temporaryDirectory } from '../support/project.js';
import { describeStore } from './cases.js';

describeStore(() => join(temporaryDirectory(), 'store.db'));

it('makes its folder, and files that only their owner can read', async () => {
  const folder = join(temporaryDirectory(), 'new ü', '.toolwright');
  const store = await openStore(join(folder, 'store.db'));
  const modes = readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mode & 0o777]);
  await store.close();
  expect(Object.fromEntries(modes)).toEqual({ 'store.db': 0o600, 'store.db-shm': 0o600, 'store.db-wal': 0o600 });
});

it.each(['deleted', 'replaced'])('stops accepting keys once its file is %s', async (fate) => {
  const folder = join(temporaryDirectory(), '.toolwright');
  const store = await openStore(join(folder, 'store.db'));
  const { secret } = await store.createKey({ name: 'old', scopes: [], permissions: [] });
  rmSync(folder, { recursive: true });
  if (fate === 'replaced') await (await openStore(join(folder, 'store.db'))).close();
  await expect.poll(() => store.accessBySecret(secret).catch(String)).toMatch(/was deleted or replaced/);
  await store.close();
});

it("opens and reads under another connection's write lock, and waits for it without blocking", async () => {
  const file = join(temporaryDirectory(), 'store.db');
  await (await openStore(file)).close();
  const other = new Libsql(file);
  other.exec('begin immediate');
  const store = await openStore(file);
  const writing = store.setMounted('billing', false);
  await sleep(30);
  expect(await store.unmounted()).toEqual([]);
  // This line is reached only if the wait leaves the event loop free.
  other.exec('commit');
  expect(await writing).toBe(true);
  expect(await store.unmounted()).toEqual(['billing']);
  other.close();
  await store.close();
});

it('reads what another process writes, while a write of its own waits for the lock', async () => {
  const path = join(temporaryDirectory(), 'store.db');
  const [store, other] = [await openStore(path), new Libsql(path)];
  other.exec('begin immediate');
  const writing = store.setMounted('billing', false);
  expect(await store.unmounted()).toEqual([]);
  other.exec("insert into toolwright_unmounted values ('mail'); commit; begin immediate");
  expect(await store.unmounted()).toEqual(['mail']);
  other.exec('commit');
  // A write that overtakes the waiting one is durable all the same.
  await store.setMounted('mail', true);
  expect(other.prepare('select path from toolwright_unmounted').all()).toEqual([]);
  expect(await writing).toBe(true);
  other.close();
  await store.close();
});

it('names what is wrong with a location, and leaves it as it was', async () => {
  const folder = temporaryDirectory();
  const notes = join(folder, 'notes.txt');
  writeFileSync(notes, 'not a database\n'.repeat(50));
  await expect(openStore(notes)).rejects.toThrow(`Cannot open the store ${notes}: file is not a database.`);
  expect(readFileSync(notes, 'utf8')).toBe('not a database\n'.repeat(50));
  await expect(openStore(folder)).rejects.toThrow(/it is a folder/);
  await expect(openStore('')).rejects.toThrow(/not an empty string/);
});

it.each([
  ['postgres://user:hunter2@HOST/db', /store postgres:\/\/127\.0\.0\.1:\d+\/db: connect ECONNREFUSED/],
  ['postgresql://HOST/db?password=hunter2', /ECONNREFUSED/],
  ['postgres://user:a@hunter2@HOST/db', /ECONNREFUSED/],
  ['postgres://user:hunter2/x@HOST/db', /percent-encode/],
  ['postgres://user:12#hunter2@HOST/db', /percent-encode/],
  ['postgres://user:hunter2', /percent-encode/],
  ['postgres:/user:hunter2@HOST/db', /Write a PostgreSQL store as/],
  ['dbname=db password=hunter2', /Write a PostgreSQL store as/],
  ['"postgres://user:hunter2@HOST/db"', /no quotes/],
  ["'postgresql://HOST/db?password=hunter2'", /no quotes/],
  ['DATABASE_URL=postgres://user:hunter2@HOST/db', /no quotes/],
  ['user:hunter2@HOST/db', /Write a PostgreSQL store as/],
  ['mysql://user:hunter2@HOST/db', /not a mysql:\/\/ URL/],
])('never shows the password in %s', async (url, message) => {
  const error = await openStore(url.replace('HOST', `127.0.0.1:${await freePort()}`)).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: 'UsageError', message: expect.stringMatching(message) });
  expect(`${error.stack} ${error.cause}`).not.toContain('hunter2');
});
