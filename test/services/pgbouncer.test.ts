import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { describeMailbox } from '../operations/mailbox/cases.js';
import { describeStore } from '../store/cases.js';
import { newStoreKey, open } from '../store/support.js';
import { freePort, type Postgres, query, startPostgres } from '../support/postgres.js';

let postgres: Postgres;
let pooler;
let port: number;
beforeAll(async () => {
  postgres = await startPostgres();
  const direct = new URL(await postgres.createDatabase());
  port = await freePort();
  // Connections take turns, so that anything which relies on a session fails at once.
  const settings = `[databases]
* = host=127.0.0.1 port=${direct.port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
server_round_robin = 1
`;
  writeFileSync(join(postgres.directory, 'pgbouncer.ini'), settings);
  pooler = spawn('/usr/sbin/pgbouncer', ['pgbouncer.ini'], {
    cwd: postgres.directory,
    stdio: 'ignore',
    ...postgres.user,
  });
  await once(pooler, 'spawn');
  await vi.waitFor(() => query(pooled(direct), 'select 1'), 20_000);
});
afterAll(async () => {
  if (pooler?.kill()) await once(pooler, 'close');
  await postgres?.stop();
});

const pooled = (url) => Object.assign(new URL(url), { port }).href;
const newLocation = async () => pooled(await postgres.createDatabase());

describeStore(newLocation);
describe('an encrypted mailbox', () => describeMailbox(newLocation, { key: newStoreKey() }));

it('prunes the wake-ups that it has sent', async () => {
  const url = await newLocation();
  const { wakeups } = (await open(url)).database;
  await query(url, "insert into toolwright_wakeups (message) select 'old' from generate_series(1, 2999)");
  wakeups.publish('topic');
  const oldest = () => query(url, 'select min(id)::int as id from toolwright_wakeups');
  await expect.poll(oldest, { timeout: 20_000 }).toEqual([{ id: 1000 }]);
});
