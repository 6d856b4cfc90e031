import { randomUUID } from 'node:crypto';
import { PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { type Database, queryBuilder } from './database.js';
import { CREATE_SETTINGS, migrationScript, READ_VERSION } from './schema.js';
import { Wakeups } from './wakeups.js';

const CHANNEL = 'toolwright';
const MIGRATION_LOCK = 0x746f6f6c;
const RELISTEN_MS = 500;

export async function openPostgres(url: string): Promise<Database> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const config: pg.ClientConfig = {
    connectionString: url,
    fallback_application_name: 'toolwright',
    connectionTimeoutMillis: 5000,
    query_timeout: 15_000,
    keepAlive: true,
    types,
  };
  const pool = new pg.Pool({ ...config, allowExitOnIdle: true });
  // A broken connection fails the query that is using it. Unheard, its `error` event would also end the process.
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  try {
    await migrate(pool);
  } catch (error) {
    await pool.end();
    throw error;
  }

  const sender = `${randomUUID()} `;
  let listener: pg.Client | undefined;
  const listen = (): void => {
    if (pool.ending) return;
    const client = new pg.Client(config);
    listener = client;
    client.on('error', ignore).once('end', () => setTimeout(listen, RELISTEN_MS).unref());
    client.on('notification', ({ payload = '' }) => {
      if (!payload.startsWith(sender)) wakeups.wakeHere(payload.slice(sender.length));
    });
    client
      .connect()
      .then(() => client.query(`listen ${CHANNEL}`))
      // Whatever was sent while nobody listened is gone.
      .then(
        () => wakeups.wakeAllHere(),
        () => client.end(),
      );
  };
  const wakeups = new Wakeups({
    listen: () => {
      if (!listener) listen();
    },
    send: (topic) => void pool.query('select pg_notify($1, $2)', [CHANNEL, sender + topic]).catch(ignore),
  });

  return {
    build: queryBuilder(new PostgresDialect({ pool })),
    now: sql<number>`(extract(epoch from statement_timestamp()) * 1000)::bigint`,
    wakeups,
    rows: async (query) => {
      const compiled = query.compile();
      return (await pool.query(compiled.sql, [...compiled.parameters])).rows;
    },
    prepare: (name, query) => async (parameter) =>
      (await pool.query({ name, text: query.sql, values: [parameter] })).rows[0],
    close: async () => {
      if (!pool.ending) await Promise.all([pool.end(), listener?.end()]);
    },
  };
}

async function migrate(pool: pg.Pool): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query(`begin; select pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    // Asked first, so that a role which may not create tables can open a store that is up to date.
    const found = await client.query("select 1 where to_regclass('toolwright_settings') is not null");
    if (found.rowCount === 0) await client.query(CREATE_SETTINGS);
    const { rows } = await client.query<{ value: string }>(READ_VERSION);
    const script = migrationScript(rows[0]?.value, 'bigint generated always as identity primary key');
    if (script) await client.query(script);
    await client.query('commit');
  } finally {
    client.release();
  }
}

function ignore(): void {}
