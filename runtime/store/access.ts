// The reads behind every request. One small read, shared by all requests of a turn, gives a value that triggers change
// with each write to keys or mounts. What was read under the same value still holds, so nothing is ever stale.
import { type Nullable, sql } from 'kysely';
import { messageOf } from '../shared/errors.js';
import type { Database } from './database.js';
import { hashSecret, KEY_COLUMNS, type PublicKeyRow, toKeyRecord } from './key-rows.js';
import type { LastUse } from './last-use.js';
import { unmountedTable } from './schema.js';
import { shareReads } from './shared-reads.js';
import type { AccessState, Store } from './store.js';

interface Moment {
  readonly now: number;
  /** By a key's id or its secret's hash, and by the empty text for the mounts alone. */
  readonly known: Map<string, AccessState>;
}

type Read = (value: string) => Promise<AccessState>;

export function createAccess(
  database: Database,
  lastUse: LastUse,
): Pick<Store, 'accessBySecret' | 'accessByKeyId' | 'unmounted'> {
  const moment = prepareMoment(database);
  const byHash = prepareAccess(database, 'secret_hash');
  const byId = prepareAccess(database, 'id');
  return {
    async accessBySecret(secret) {
      const at = await moment('');
      const hash = hashSecret(secret);
      const state = recall(at, hash) ?? (await learn(at, hash, byHash(hash)));
      if (state.key) lastUse.note(state.key.id, at.now);
      return state;
    },
    async accessByKeyId(id) {
      const at = await moment('');
      return recall(at, `id ${id}`) ?? learn(at, `id ${id}`, byId(id));
    },
    async unmounted() {
      const at = await moment('');
      return [...(recall(at, '') ?? (await learn(at, '', byId('')))).unmounted];
    },
  };
}

function recall({ known, now }: Moment, name: string): AccessState | undefined {
  const state = known.get(name);
  return (state?.key?.expiresAt ?? Number.POSITIVE_INFINITY) > now ? state : undefined;
}

/** A secret that matches no key is not remembered, so that callers cannot fill the memory. */
async function learn({ known }: Moment, name: string, reading: Promise<AccessState>): Promise<AccessState> {
  const state = await reading;
  if (state.key || name === '') known.set(name, state);
  return state;
}

function prepareMoment({ prepare, build, now, sealer }: Database): (name: '') => Promise<Moment> {
  const query = sql<{ version: string | null; encryption: string | null; now: number }>`
    select (select value from toolwright_settings where name = ${''}) as version,
      (select value from toolwright_settings where name = 'encryption') as encryption, ${now} as now`;
  const read = prepare('toolwright_access_version', query.compile(build));
  let latest: { version: string | null; known: Moment['known'] } | undefined;
  return shareReads(async () => {
    const { version, encryption, now } = await read('access_version');
    try {
      sealer.follow(encryption);
    } catch (error) {
      throw new Error(`This process can no longer use the store: ${messageOf(error)}.`);
    }
    if (version === null || version !== latest?.version) latest = { version, known: new Map() };
    return { now, known: latest.known };
  });
}

/** One statement reads the key and the mounts, as one row even where there is no such key. */
function prepareAccess({ prepare, build, now, sealer }: Database, column: 'id' | 'secret_hash'): Read {
  const query = sql<Nullable<PublicKeyRow & { paths: string }>>`
    select ${sql.join(KEY_COLUMNS.map((name) => sql.ref(name)))},
      (select string_agg(path, ${sql.lit('\n')}) from ${sql.table(unmountedTable(sealer))}) as paths
    from (select 1) as one
    left join toolwright_keys
      on ${sql.ref(column)} = ${''} and revoked_at is null and (expires_at is null or expires_at > ${now})`;
  const read = prepare(`toolwright_access_by_${column}`, query.compile(build));
  return async (value) => {
    const row = await read(value);
    const unmounted = row.paths?.split('\n').sort() ?? [];
    return row.id ? { key: toKeyRecord(row as PublicKeyRow), unmounted } : { unmounted };
  };
}
