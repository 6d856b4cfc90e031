// The read behind every request. One statement serves all the requests of a turn, however many keys they hold.
import { type RawBuilder, sql } from 'kysely';
import { messageOf } from '../shared/errors.js';
import type { Database } from './database.js';
import { readEncryption } from './encryption.js';
import { hashSecret, KEY_COLUMNS, type PublicKeyRow, toKeyRecord } from './key-rows.js';
import type { LastUse } from './last-use.js';
import { unmountedTable } from './schema.js';
import { shareReads } from './shared-reads.js';
import type { AccessState, KeyRecord, Store } from './store.js';

type Column = 'id' | 'secret_hash';

interface AccessRow {
  /** In SQLite, triggers change it with each write to a key. PostgreSQL has none. */
  readonly version: string | null;
  readonly encryption: string | null;
  readonly now: number;
  readonly paths: string | null;
  /** A JSON list. */
  readonly keys: string | null;
}

interface Access {
  readonly now: number;
  readonly unmounted: readonly string[];
  /** Those that were asked for and are in force. */
  readonly keys: ReadonlyMap<string, KeyRecord>;
}

export function createAccess(
  database: Database,
  lastUse: LastUse,
): Pick<Store, 'accessBySecret' | 'accessByKeyId' | 'unmounted'> {
  const byHash = shareReads(accessReader(database, 'secret_hash'));
  const byId = shareReads(accessReader(database, 'id'));
  const stateOf = (key: KeyRecord | undefined, { unmounted }: Access): AccessState =>
    key ? { key, unmounted } : { unmounted };
  return {
    async accessBySecret(secret) {
      const hash = hashSecret(secret);
      const access = await byHash(hash);
      const key = access.keys.get(hash);
      if (key) lastUse.note(key.id, access.now);
      return stateOf(key, access);
    },
    async accessByKeyId(id) {
      const access = await byId(id);
      return stateOf(access.keys.get(id), access);
    },
    unmounted: async () => [...(await byHash()).unmounted],
  };
}

/** A key that was read under the present version is not read again. Nothing else is kept, so nothing is ever stale. */
function accessReader(database: Database, column: Column): (names: string[]) => Promise<Access> {
  const read = prepareRead(database, column);
  let version: string | null = null;
  const known = new Map<string, KeyRecord>();
  const learn = async (names: string[], keys: Map<string, KeyRecord>): Promise<AccessRow> => {
    const row = await read(names);
    if (row.version !== version) known.clear();
    version = row.version;
    for (const found of JSON.parse(row.keys ?? '[]') as (PublicKeyRow & Record<Column, string>)[]) {
      const key = toKeyRecord(found);
      keys.set(found[column], key);
      if (version !== null) known.set(found[column], key);
    }
    return row;
  };
  return async (names) => {
    const keys = new Map<string, KeyRecord>();
    const unknown = names.filter((name) => !known.has(name));
    const remembered = names.filter((name) => known.has(name));
    let row = await learn(unknown, keys);
    const outdated = remembered.filter((name) => {
      const key = known.get(name);
      if (key && (key.expiresAt ?? Number.POSITIVE_INFINITY) > row.now) keys.set(name, key);
      return !keys.has(name);
    });
    if (outdated.length > 0) row = await learn(outdated, keys);
    return { now: row.now, unmounted: row.paths?.split('\n').sort() ?? [], keys };
  };
}

function prepareRead(database: Database, column: Column): (names: string[]) => Promise<AccessRow> {
  const { build, now, sealer, json } = database;
  const prepare = (name: string, keys: RawBuilder<unknown>): ((names: string) => Promise<AccessRow>) => {
    const query = sql<AccessRow>`
      select (select value from toolwright_settings where name = 'access_version') as version,
        (select value from toolwright_settings where name = 'encryption') as encryption, ${now} as now,
        (select string_agg(path, ${sql.lit('\n')}) from ${sql.table(unmountedTable(sealer))}) as paths, ${keys} as keys`;
    return database.prepare(name, query.compile(build));
  };
  const readKeys = prepare(
    `toolwright_access_by_${column}`,
    sql`(select ${json.listOf([...KEY_COLUMNS, 'secret_hash'])} from toolwright_keys
      where ${json.isAmong(column, '')} and revoked_at is null and (expires_at is null or expires_at > ${now}))`,
  );
  // The usual case, and much quicker. The empty list of names comes back as the empty list of keys.
  const readNoKeys = prepare('toolwright_access', sql`cast(${''} as text)`);
  const follow = (encryption: string | null): void => {
    try {
      sealer.follow(encryption);
    } catch (error) {
      throw new Error(`This process can no longer use the store: ${messageOf(error)}.`);
    }
  };
  return async (names) => {
    try {
      const row = await (names.length > 0 ? readKeys : readNoKeys)(JSON.stringify(names));
      follow(row.encryption);
      return row;
    } catch (error) {
      // The table is renamed when another process encrypts the store.
      if (messageOf(error).includes('toolwright_unmounted')) follow(await readEncryption(database));
      throw error;
    }
  };
}
