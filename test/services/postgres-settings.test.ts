import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { createRig } from '../operations/mailbox/rig.js';
import { newStoreKey, open, openAsRelease } from '../store/support.js';
import { type Postgres, query, startPostgres } from '../support/postgres.js';
import { createProject, repository, startNode } from '../support/project.js';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

it.each(['repeatable read', 'serializable'])(
  'starts several times at once, and writes one row at once, under %s',
  async (level) => {
    const url = await postgres.createDatabase();
    await query(url, `alter database ${new URL(url).pathname.slice(1)} set default_transaction_isolation = '${level}'`);
    const key = newStoreKey();
    const stores = await Promise.all([1, 2, 3, 4].map(() => open(url, key)));
    const rig = await createRig(stores.slice(0, 2));
    const ids = await Promise.all([1, 2, 3, 4, 5, 6].map(() => rig.enqueue({ idempotencyKey: 'same' })));
    expect(new Set(ids).size).toBe(1);
    const claims = await Promise.all([1, 2, 3, 4, 5, 6].map(() => rig.claim({ token: rig.newToken() })));
    expect(claims.flat()).toEqual([ids[0]]);
    const changes = await Promise.all(stores.map((store) => store.setMounted('billing', false)));
    expect(changes.filter(Boolean)).toHaveLength(1);
    expect((await rig.store.audit(10)).filter(({ action }) => action === 'unmount')).toHaveLength(1);
  },
);

it('tells a role that owns no table what an upgrade needs, and serves it afterwards', async () => {
  const url = await postgres.createDatabase();
  await openAsRelease(url);
  const grant = 'grant select, insert, update, delete on all tables in schema public to narrow';
  await query(url, `create role narrow login; ${grant}`);
  const narrow = url.replace('postgres@', 'narrow@');
  await expect(open(narrow)).rejects.toThrow(/Run `migrate` as the role that owns/);
  const key = newStoreKey();
  await open(url);
  await query(url, grant);
  await expect(open(narrow, key)).rejects.toThrow(/Run `migrate` as the role that owns/);
  await open(url, key);
  await query(url, grant);
  const store = await open(narrow, key);
  const { secret } = await store.createKey({ name: 'a', scopes: [], permissions: [] });
  expect((await store.accessBySecret(secret)).key.name).toBe('a');
});

it('verifies the certificate under sslmode=require, and names fixes that work', async () => {
  const url = await postgres.createDatabase();
  const data = join(postgres.directory, 'data');
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout server.key -out server.crt';
  const names = '-subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', `${request} ${names}`.split(' '), { cwd: data, stdio: 'ignore', ...postgres.user });
  await query(url, 'alter system set ssl = on');
  const rules = join(data, 'pg_hba.conf');
  writeFileSync(rules, `hostnossl ${new URL(url).pathname.slice(1)} all all reject\n${readFileSync(rules)}`);
  await postgres.crash().then(postgres.start);
  await expect(open(url)).rejects.toThrow(/no encryption\. .*add \?sslmode=verify-full/);

  const project = createProject();
  const named = url.replace('127.0.0.1', 'localhost');
  const authority = `sslmode=verify-full&sslrootcert=${join(data, 'server.crt')}`;
  expect(await project.spawn(['mounts', '--store', `${named}?sslmode=require`])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(
      /^error: Cannot open .*self.signed certificate.*sslrootcert=.*sslmode=no-verify\.\n$/,
    ),
  });
  await open(`${named}?${authority}`);
  await open(`${url}?sslmode=no-verify`);
});

it('is whole after the backup and the restore that the manual gives', async () => {
  const [url, restored, key] = [await postgres.createDatabase(), await postgres.createDatabase(), newStoreKey()];
  const original = await open(url, key);
  const made = await original.createKey({ name: 'a', scopes: [], permissions: [] });
  // A line that starts with a backslash is a command for psql, and not SQL.
  await query(restored, postgres.dump(url, '--table', 'toolwright_*', '--inserts').replace(/^\\.*$/gm, ''));
  const [store, other] = [await open(restored, key), await open(restored, key)];
  expect(await store.signingKey()).toEqual(await original.signingKey());
  expect((await store.accessBySecret(made.secret)).key).toEqual(made.key);
  await other.revokeKey(made.key.id);
  expect((await store.accessBySecret(made.secret)).key).toBeUndefined();
});

it('revokes a key although another process froze in the middle of a change', async () => {
  const url = await postgres.createDatabase();
  const store = await open(url);
  const { key } = await store.createKey({ name: 'a', scopes: [], permissions: [] });
  const script = `
    const { openStore } = await import('${pathToFileURL(repository)}lib/runtime/store/open.js');
    const freeze = () => (console.log('frozen'), process.kill(process.pid, 'SIGSTOP'));
    await (await openStore(process.argv[1])).database.transaction([{ compile: freeze }]);`;
  await startNode(['--input-type=module', '-e', script, url]).waitFor(/^frozen/);
  expect(await store.revokeKey(key.id)).toHaveProperty('revokedAt');
});
