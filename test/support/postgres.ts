import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';

const ROOT = '/usr/lib/postgresql';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** A throwaway cluster on loopback, which the caller may crash and must `stop`. */
export async function startPostgres(moreSettings = '') {
  const version = (existsSync(ROOT) ? readdirSync(ROOT) : [])
    .sort((left, right) => Number(right) - Number(left))
    .find((name) => existsSync(join(ROOT, name, 'bin/initdb')));
  if (!version) throw new Error(`No PostgreSQL under ${ROOT}. Install it with: apt-get install postgresql`);

  // PostgreSQL refuses to run as root.
  const idOf = (flag) => Number(execFileSync('id', [flag, 'postgres']));
  const user = process.getuid() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : {};
  const directory = mkdtempSync(join(tmpdir(), 'toolwright-postgres-'));
  if (user.uid) chownSync(directory, user.uid, user.gid);
  const run = (program, ...args) =>
    promisify(execFile)(join(ROOT, version, 'bin', program), ['-D', 'data', ...args], { cwd: directory, ...user });

  const port = await freePort();
  const urlOf = (database) => `postgres://postgres@127.0.0.1:${port}/${database}`;
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' ${moreSettings}`;
  const start = () => run('pg_ctl', 'start', '--wait', '--log', 'log', '-o', settings);
  const crash = () => run('pg_ctl', 'stop', '--wait', '--mode', 'immediate');
  await run('initdb', '--no-sync', '--auth=trust', '--username=postgres', '--encoding=UTF8', '--locale=C');
  await start();

  let databases = 0;
  return {
    directory,
    user,
    dump: (url, ...flags) => execFileSync(join(ROOT, version, 'bin/pg_dump'), [...flags, url], { encoding: 'utf8' }),
    start,
    crash,
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(urlOf('postgres'), `create database ${name}`);
      return urlOf(name);
    },
    async stop() {
      if (existsSync(join(directory, 'data/postmaster.pid'))) await crash();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}

export async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}
