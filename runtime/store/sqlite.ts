import { closeSync, existsSync, mkdirSync, openSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SqliteDialect, sql } from 'kysely';
import Libsql from 'libsql';
import { type Driver, namesAndValues, queryBuilder } from './database.js';
import { CREATE_SETTINGS, type Dialect, migrationScript, READ_VERSIONS, type Tables } from './schema.js';
import { Wakeups } from './wakeups.js';

const BUSY_TIMEOUT_MS = 5000;
const CHANGE_CHECK_MS = 25;
const PLACE_CHECK_MS = 50;
const MAX_STATEMENTS = 200;

const KEY_WRITES = {
  insert: 'insert',
  delete: 'delete',
  update: 'update of id, secret_hash, name, scopes, permissions, device, rate, is_operator, expires_at, revoked_at',
};

const DIALECT: Dialect = {
  serialKey: 'integer primary key autoincrement',
  // Triggers also see what an earlier release writes.
  accessVersion: `
    insert into toolwright_settings (name, value) values ('access_version', hex(randomblob(16)));
    ${Object.entries(KEY_WRITES)
      .map(
        ([name, event]) => `create trigger toolwright_keys_${name} after ${event} on toolwright_keys begin
          update toolwright_settings set value = hex(randomblob(16)) where name = 'access_version';
        end;`,
      )
      .join('\n')}`,
};

export async function openSqlite(location: string): Promise<Driver> {
  // An absolute path, so that libsql never takes a name for a URL.
  const path = location === ':memory:' ? undefined : createPrivateFile(resolve(location));
  const connection = new Libsql(path ?? location);
  const assertInPlace = path === undefined ? undefined : watchPlace(path);
  try {
    await whenFree(() =>
      connection.exec('pragma busy_timeout = 0; pragma synchronous = full; pragma journal_mode = wal'),
    );
  } catch (error) {
    connection.close();
    throw error;
  }

  const statements = new Map<string, Libsql.Statement>();
  const statementOf = (text: string): Libsql.Statement => {
    if (!connection.open) throw new Error('The store is closed.');
    assertInPlace?.();
    let statement = statements.get(text);
    if (!statement) {
      if (statements.size >= MAX_STATEMENTS) statements.clear();
      statement = connection.prepare(text);
      statements.set(text, statement);
    }
    return statement;
  };
  // Parameters are strings, numbers or null, since a boolean aborts the process.
  const run = <Row>(text: string, parameters: readonly unknown[]): Row[] => statementOf(text).all(parameters) as Row[];

  // SQLite cannot notify, but `data_version` cheaply tells whether another connection has written.
  let changeCheck: NodeJS.Timeout | undefined;
  let lastVersion: number | undefined;
  const checkForChanges = (): void => {
    try {
      const version = run<{ data_version: number }>('pragma data_version', [])[0]?.data_version;
      if (version !== lastVersion) wakeups.wakeAllHere();
      lastVersion = version;
    } catch {
      // Watchers meet the same fault at their next read, and report it.
    }
  };
  const wakeups = new Wakeups({
    listen: () => {
      if (connection.open) changeCheck ??= setInterval(checkForChanges, CHANGE_CHECK_MS).unref();
    },
  });

  return {
    build: queryBuilder(new SqliteDialect({ database: connection })),
    now: sql<number>`cast(unixepoch('subsec') * 1000 as integer)`,
    json: {
      isAmong: (column, list) => sql`${sql.ref(column)} in (select value from json_each(${list}))`,
      listOf: (columns) => sql`json_group_array(json_object(${namesAndValues(columns)}))`,
    },
    wakeups,
    versions: () => whenFree(() => versionsIn(connection)),
    migrate: () => whenFree(() => withWriteLock(connection, () => migrate(connection))),
    rows: async (query) => {
      const compiled = query.compile();
      const work = (): never[] => run(compiled.sql, compiled.parameters);
      return whenFree(compiled.query.kind === 'SelectQueryNode' ? work : () => withWriteLock(connection, work));
    },
    transaction: async (queries) => {
      const compiled = queries.map((query) => query.compile());
      const work = (): unknown[][] => compiled.map((each) => run(each.sql, each.parameters));
      return whenFree(() => withWriteLock(connection, work));
    },
    // `get` is quicker than `all`, but adds a `_metadata` key to the row.
    prepare: (_name, query) => (parameter) => whenFree(() => statementOf(query.sql).get([parameter]) as never),
    scrub: () => scrub(connection),
    close: async () => {
      clearInterval(changeCheck);
      statements.clear();
      if (connection.open) connection.close();
    },
  };
}

/** SQLite gives its side files the mode of the main one. */
function createPrivateFile(path: string): string {
  mkdirSync(dirname(path), { recursive: true });
  try {
    // Never opens a file that exists: closing it would drop the locks that this process holds on it. It looks first,
    // because in dist/ the first error makes the process read its source map.
    if (!existsSync(path)) closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  if (statSync(path).isDirectory()) throw new Error('it is a folder. Name a file in it, such as store.db');
  return path;
}

/** An open file outlives its name: its keys could no longer be revoked, and what it was told would be lost. */
function watchPlace(path: string): () => void {
  const { ino } = statSync(path);
  let trustedUntil = 0;
  return () => {
    const now = performance.now();
    if (now < trustedUntil) return;
    if (statSync(path, { throwIfNoEntry: false })?.ino !== ino) {
      throw new Error(`The store ${path} was deleted or replaced while it was open. Restart this process.`);
    }
    trustedUntil = now + PLACE_CHECK_MS;
  };
}

/** Waits for another process's lock between tries. SQLite's own wait would block every other request meanwhile. */
async function whenFree<Result>(work: () => Result): Promise<Result> {
  for (let tries = 1, deadline: number | undefined; ; tries++) {
    try {
      return work();
    } catch (error) {
      deadline ??= performance.now() + BUSY_TIMEOUT_MS;
      if (!String((error as { code?: string }).code).startsWith('SQLITE_BUSY') || performance.now() > deadline)
        throw error;
    }
    await sleep(1 + Math.random() * Math.min(tries * 2, 50));
  }
}

/**
 * libsql leaves a prepared statement open when it meets another process's lock. The connection then reads an old
 * snapshot, with keys that have since been revoked, and commits nothing. So the lock is taken first, by `exec`.
 */
function withWriteLock<Result>(connection: Libsql.Database, work: () => Result): Result {
  if (!connection.open) throw new Error('The store is closed.');
  connection.exec('begin immediate');
  try {
    const result = work();
    connection.exec('commit');
    return result;
  } catch (error) {
    if (connection.inTransaction) connection.exec('rollback');
    throw error;
  }
}

/** Rebuilds the file without its free pages, and then empties the log, which a reader in another process may delay. */
async function scrub(connection: Libsql.Database): Promise<void> {
  await whenFree(() => connection.exec('vacuum'));
  await whenFree(() => {
    const [{ busy }] = connection.prepare('pragma wal_checkpoint(truncate)').all() as [{ busy: number }];
    if (busy === 0) return;
    const message = 'another program keeps reading it, so its log still holds values in the clear. Stop that program';
    throw Object.assign(new Error(message), { code: 'SQLITE_BUSY' });
  });
}

function versionsIn(connection: Libsql.Database): Tables['toolwright_settings'][] {
  const found = connection.prepare("select 1 from sqlite_master where name = 'toolwright_settings'").all();
  return found.length === 0 ? [] : (connection.prepare(READ_VERSIONS).all() as Tables['toolwright_settings'][]);
}

function migrate(connection: Libsql.Database): void {
  connection.exec(CREATE_SETTINGS);
  const script = migrationScript(versionsIn(connection), DIALECT);
  if (script) connection.exec(script);
}
