import { createHash, randomBytes } from 'node:crypto';
import { type Nullable, sql } from 'kysely';
import type { Database } from './database.js';
import type { KeyRow } from './schema.js';
import { shareReads } from './shared-reads.js';
import type { AccessState, KeyRecord, Store } from './store.js';

const KEY_COLUMNS = [
  'id',
  'name',
  'scopes',
  'permissions',
  'device',
  'created_at',
  'expires_at',
  'revoked_at',
] as const;

type PublicKeyRow = Omit<KeyRow, 'secret_hash'>;

/** Keys, mounts and settings, in queries that both databases run. */
export function createSqlStore(database: Database): Store {
  const { build, now, rows } = database;
  const accessByHash = prepareAccess(database, 'secret_hash');

  const changeKey = async (id: string, values: object): Promise<KeyRecord | undefined> => {
    const [row] = await rows(
      build
        .updateTable('toolwright_keys')
        .set({ id, ...values })
        .where('id', '=', id)
        .returning(KEY_COLUMNS),
    );
    return row && toKeyRecord(row);
  };

  return {
    database,

    async createKey(key) {
      const secret = `twk_${randomBytes(32).toString('base64url')}`;
      const [row] = await rows(
        build
          .insertInto('toolwright_keys')
          .values({
            id: `key_${randomBytes(8).toString('hex')}`,
            secret_hash: hashSecret(secret),
            name: JSON.stringify(key.name),
            scopes: JSON.stringify(key.scopes),
            permissions: JSON.stringify(key.permissions),
            device: key.device ?? null,
            created_at: now,
            expires_at: key.expiresAt ?? null,
          })
          .returning(KEY_COLUMNS),
      );
      return { key: toKeyRecord(row as PublicKeyRow), secret };
    },

    async listKeys() {
      const keys = build.selectFrom('toolwright_keys').select(KEY_COLUMNS).orderBy('created_at').orderBy('id');
      return (await rows(keys)).map(toKeyRecord);
    },

    // Kysely leaves out the columns whose value is undefined.
    updateKey: (id, { scopes, permissions, device, expiresAt }) =>
      changeKey(id, {
        scopes: scopes && JSON.stringify(scopes),
        permissions: permissions && JSON.stringify(permissions),
        device,
        expires_at: expiresAt,
      }),

    revokeKey: (id) => changeKey(id, { revoked_at: sql`coalesce(revoked_at, ${now})` }),

    accessBySecret: shareReads((secret) => accessByHash(hashSecret(secret))),

    accessByKeyId: prepareAccess(database, 'id'),

    async unmounted() {
      return (await rows(build.selectFrom('toolwright_unmounted').select('path'))).map((row) => row.path).sort();
    },

    async setMounted(path, mounted) {
      const change = mounted
        ? build.deleteFrom('toolwright_unmounted').where('path', '=', path).returning('path')
        : build
            .insertInto('toolwright_unmounted')
            .values({ path })
            .onConflict((conflict) => conflict.doNothing())
            .returning('path');
      return (await rows(change)).length > 0;
    },

    async signingKey() {
      const read = build.selectFrom('toolwright_settings').select('value').where('name', '=', 'signing_key');
      // The update changes nothing; it makes the loser of a race return the winner's key.
      const create = build
        .insertInto('toolwright_settings')
        .values({ name: 'signing_key', value: randomBytes(32).toString('hex') })
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ name: 'signing_key' }))
        .returning('value');
      const row = (await rows(read))[0] ?? (await rows(create))[0];
      return Buffer.from((row as { value: string }).value, 'hex');
    },

    close: () => database.close(),
  };
}

/** One statement reads the key and the mounts, as one row even where there is no such key. */
function prepareAccess(database: Database, column: 'id' | 'secret_hash'): (value: string) => Promise<AccessState> {
  const query = sql<Nullable<PublicKeyRow & { paths: string }>>`
    select ${sql.join(KEY_COLUMNS.map((name) => sql.ref(name)))},
      (select string_agg(path, ${sql.lit('\n')}) from toolwright_unmounted) as paths
    from (select 1) as one
    left join toolwright_keys
      on ${sql.ref(column)} = ${''} and revoked_at is null and (expires_at is null or expires_at > ${database.now})`;
  const read = database.prepare(`toolwright_access_by_${column}`, query.compile(database.build));
  return async (value) => {
    const row = await read(value);
    const unmounted = row.paths?.split('\n') ?? [];
    return row.id ? { key: toKeyRecord(row as PublicKeyRow), unmounted } : { unmounted };
  };
}

/** A secret is 256 random bits, so a fast hash without salt gives nothing away. */
function hashSecret(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

function toKeyRecord(row: PublicKeyRow): KeyRecord {
  return {
    id: row.id,
    name: JSON.parse(row.name),
    scopes: JSON.parse(row.scopes),
    permissions: JSON.parse(row.permissions),
    ...(row.device !== null && { device: row.device }),
    createdAt: row.created_at,
    ...(row.expires_at !== null && { expiresAt: row.expires_at }),
    ...(row.revoked_at !== null && { revokedAt: row.revoked_at }),
  };
}
