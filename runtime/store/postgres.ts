import { type Compilable, PostgresDialect, sql } from 'kysely';
import pg from 'pg';
import { connectionCode, connectionProblem, hasUnknownIssuer } from '../shared/network.js';
import { type Driver, namesAndValues, queryBuilder } from './database.js';
import { listeningWakeups, pollingWakeups } from './postgres-wakeups.js';
import { CREATE_SETTINGS, type Dialect, migrationScript, READ_VERSIONS, type Tables } from './schema.js';

const STORE_LOCK = 0x746f6f6c;
/**
 * Read committed whatever the server's default, or the wait for the lock would hide what its holder wrote. The timeout
 * frees the lock of a process that has frozen or been cut off, which would otherwise hold up every revocation.
 */
const BEGIN = `begin isolation level read committed; set local idle_in_transaction_session_timeout = '5s';
  select pg_advisory_xact_lock(${STORE_LOCK})`;
const SCRUB_TIMEOUT_MS = 3_600_000;
const MAX_TRIES = 20;
/** A serialization failure and a deadlock. After either, nothing has happened. */
const CONFLICTS = ['40001', '40P01'];

// No triggers: a backup made with `pg_dump --table` would lack their function.
const DIALECT: Dialect = { serialKey: 'bigint generated always as identity primary key', accessVersion: '' };

export async function openPostgres(url: string): Promise<Driver> {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const config: pg.ClientConfig = {
    connectionString: withVerification(url),
    fallback_application_name: 'toolwright',
    connectionTimeoutMillis: 5000,
    query_timeout: 15_000,
    keepAlive: true,
    types,
  };
  const pool = new pg.Pool({ ...config, allowExitOnIdle: true });
  // A broken connection fails the query that is using it. Unheard, its `error` event would also end the process.
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  let isPooled: boolean;
  try {
    isPooled = await isBehindPooler(pool);
  } catch (error) {
    await pool.end();
    throw withFix(error);
  }

  const relay = isPooled ? pollingWakeups(pool) : listeningWakeups(pool, config);
  const run = async (on: pg.Pool | pg.PoolClient, query: Compilable): Promise<never[]> => {
    const compiled = query.compile();
    return (await on.query(compiled.sql, [...compiled.parameters])).rows as never[];
  };
  return {
    build: queryBuilder(new PostgresDialect({ pool })),
    now: sql<number>`(extract(epoch from statement_timestamp()) * 1000)::bigint`,
    json: {
      isAmong: (column, list) => sql`${sql.ref(column)} = any(array(select json_array_elements_text(${list}::json)))`,
      listOf: (columns) => sql`json_agg(json_build_object(${namesAndValues(columns)}))::text`,
    },
    wakeups: relay.wakeups,
    versions: () => versionsIn(pool),
    migrate: () => inTransaction(pool, migrate),
    rows: (query) => despiteConflicts(() => run(pool, query)),
    transaction: (queries) =>
      inTransaction(pool, async (client) => {
        const results: unknown[][] = [];
        for (const query of queries) results.push(await run(client, query));
        return results;
      }),
    // A pooler may run each statement on another connection, which does not know the name.
    prepare: (name, query) => async (parameter) =>
      (await pool.query({ name: isPooled ? undefined : name, text: query.sql, values: [parameter] })).rows[0],
    scrub: (tables) => scrub(pool, tables),
    close: async () => {
      if (!pool.ending) await Promise.all([pool.end(), relay.close()]);
    },
  };
}

function inTransaction<Result>(pool: pg.Pool, work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
  return despiteConflicts(async () => {
    const client = await pool.connect();
    try {
      await client.query(BEGIN);
      const result = await work(client);
      await client.query('commit');
      client.release();
      return result;
    } catch (error) {
      // Ending the connection rolls back, whatever state it is in.
      client.release(true);
      throw error;
    }
  });
}

/** Where repeatable read is the default, two statements on one row fail where they would otherwise take turns. */
async function despiteConflicts<Result>(work: () => Promise<Result>): Promise<Result> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (tries === MAX_TRIES || !CONFLICTS.includes(connectionCode(error) ?? '')) throw error;
      await new Promise((resolve) => setTimeout(resolve, Math.random() * tries * 5));
    }
  }
}

async function versionsIn(pool: pg.Pool): Promise<Tables['toolwright_settings'][]> {
  const found = await pool.query("select 1 where to_regclass('toolwright_settings') is not null");
  return found.rowCount === 0 ? [] : (await pool.query(READ_VERSIONS)).rows;
}

async function migrate(client: pg.PoolClient): Promise<void> {
  // Not `versionsIn`: `to_regclass` would answer from a cache that was filled before the wait for the lock.
  await client.query(CREATE_SETTINGS);
  const script = migrationScript((await client.query(READ_VERSIONS)).rows, DIALECT);
  if (script) await client.query(script);
}

async function scrub(pool: pg.Pool, tables: readonly string[]): Promise<void> {
  const slow = (text: string) => ({ text, query_timeout: SCRUB_TIMEOUT_MS }) as pg.QueryConfig;
  const slowly = (text: string): Promise<unknown> => despiteConflicts(() => pool.query(slow(text)));
  for (const table of tables) {
    // The planner keeps samples of each column, even after a table has emptied. Restating the type drops them.
    const { rows } = await pool.query<{ change: string }>(
      `select format('alter %I type text', attname) as change from pg_attribute
        where attrelid = $1::regclass and atttypid = 'text'::regtype`,
      [table],
    );
    const restate = `alter table ${table} ${rows.map(({ change }) => change).join(', ')}`;
    await inTransaction(pool, (client) => client.query(slow(restate)));
    await slowly(`vacuum (full, analyze) ${table}`);
  }
  // PostgreSQL skips this, with a warning, for a role that does not own the database.
  await slowly('vacuum full pg_statistic');
}

/** A pooler greets its client with a process id of its own making. */
async function isBehindPooler(pool: pg.Pool): Promise<boolean> {
  const client = await pool.connect();
  const { rows } = await client.query('select pg_backend_pid() as pid').finally(() => client.release());
  return rows[0].pid !== (client as unknown as { processID: number }).processID;
}

/** `pg` verifies the certificate in these modes too, but prints a warning that its next version will not. */
function withVerification(url: string): string {
  if (/[?&]uselibpqcompat=true(&|$)/.test(url)) return url;
  return url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/g, 'verify-full');
}

function withFix(error: unknown): unknown {
  const code = connectionCode(error) ?? '';
  const explained = (fix: string): Error => new Error(`${connectionProblem(error).replace(/[.;]? ?$/, '')}. ${fix}`);
  const unverified = 'To encrypt without that check, write sslmode=no-verify';
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return explained(`Write the host in the URL as the server's certificate names it. ${unverified}`);
  }
  if (hasUnknownIssuer(error)) {
    return explained(
      "Unlike in libpq, sslmode=require verifies the server's certificate. Name the file of its certificate " +
        `authority in the URL, as in ?sslmode=verify-full&sslrootcert=/etc/ssl/ca.pem. ${unverified}`,
    );
  }
  if (code === '28000' && connectionProblem(error).endsWith('no encryption')) {
    return explained(
      'Unlike in libpq, TLS is off unless the URL asks for it. If the server needs it, add ?sslmode=verify-full',
    );
  }
  return error;
}

function ignore(): void {}
