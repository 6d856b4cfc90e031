import { randomBytes } from 'node:crypto';
import { type Compilable, type RawBuilder, sql } from 'kysely';
import { GatewayError, UsageError } from '../shared/errors.js';
import { parseRate } from '../shared/rate.js';
import { createAccess } from './access.js';
import { auditInsert, readAudit } from './audit.js';
import type { Database } from './database.js';
import { hashSecret, KEY_COLUMNS, type PublicKeyRow, toKeyRecord } from './key-rows.js';
import { LastUse } from './last-use.js';
import { unmountedTable } from './schema.js';
import { KEY_BYTES } from './sealer.js';
import type { Actor, KeyChanges, KeyRecord, Store } from './store.js';

const KEYS = 'toolwright_keys';
const SHOWN = [...KEY_COLUMNS, 'last_used_at'] as const;
const PROGRAM: Actor = { via: 'program' };
/** A stop does not wait long for a database that has gone silent. */
const LAST_SAVE_MS = 1000;

/** Keys, mounts and settings, in queries that both databases run. */
export function createSqlStore(database: Database): Store {
  const { build, now, rows, sealer } = database;
  const lastUse = new LastUse(database);

  /** The rows of `change`, which happens together with its record or not at all. */
  const audited = async <Row>(record: Compilable, change: Compilable<Row>): Promise<Row[]> =>
    (await database.transaction([record, change]))[1] as Row[];
  const changeKey = async (
    record: Compilable,
    isKey: RawBuilder<boolean>,
    values: object,
  ): Promise<KeyRecord | undefined> => {
    const change = build.updateTable(KEYS).set({ id: sql.ref('id'), ...values });
    const [row] = await audited(record, change.where(isKey).returning(SHOWN));
    return row && toKeyRecord(row);
  };

  return {
    database,
    ...createAccess(database, lastUse),

    async createKey(key, actor = PROGRAM) {
      const id = `key_${randomBytes(8).toString('hex')}`;
      const secret = `twk_${randomBytes(32).toString('base64url')}`;
      const { name, scopes, permissions } = key;
      const [row] = await audited(
        auditInsert(database, { action: 'key.create', target: id, actor, changes: { name, ...grantOf(key) } }),
        build
          .insertInto(KEYS)
          .values({
            ...columnsOf(key),
            id,
            secret_hash: hashSecret(secret),
            name: JSON.stringify(name),
            scopes: JSON.stringify(scopes),
            permissions: JSON.stringify(permissions),
            created_at: now,
          })
          .returning(SHOWN),
      );
      return { key: toKeyRecord(row as PublicKeyRow), secret };
    },

    async listKeys() {
      return (await rows(build.selectFrom(KEYS).select(SHOWN).orderBy('created_at').orderBy('id'))).map(toKeyRecord);
    },

    async updateKey(id, given, actor = PROGRAM) {
      const changes = grantOf(given);
      const hasChanges = Object.values(changes).some((value) => value !== undefined);
      const basis = given.basedOnScopes && JSON.stringify(given.basedOnScopes);
      const isKey = basis ? sql<boolean>`id = ${id} and scopes = ${basis}` : sql<boolean>`id = ${id}`;
      const willChange = sql<boolean>`${sql.lit(hasChanges)} and exists (select 1 from toolwright_keys where ${isKey})`;
      const record = auditInsert(database, { action: 'key.update', target: id, actor, changes }, willChange);
      const key = await changeKey(record, isKey, columnsOf(changes));
      if (key || !basis) return key;
      throw new GatewayError('conflict', `Someone has just changed the scopes of ${id}. Look at them, and try again.`);
    },

    revokeKey(id, actor = PROGRAM) {
      const willChange = sql<boolean>`exists (select 1 from toolwright_keys where id = ${id} and revoked_at is null)`;
      const record = auditInsert(database, { action: 'key.revoke', target: id, actor, changes: {} }, willChange);
      return changeKey(record, sql`id = ${id}`, { revoked_at: sql`coalesce(revoked_at, ${now})` });
    },

    async setMounted(path, mounted, actor = PROGRAM) {
      const table = unmountedTable(sealer);
      const isUnmounted = sql<boolean>`exists (select 1 from ${sql.table(table)} where path = ${path})`;
      const record = auditInsert(
        database,
        { action: mounted ? 'mount' : 'unmount', target: path || '/', actor, changes: {} },
        mounted ? isUnmounted : sql`not ${isUnmounted}`,
      );
      const change = mounted
        ? build.deleteFrom(table).where('path', '=', path).returning('path')
        : build
            .insertInto(table)
            .values({ path })
            .onConflict((conflict) => conflict.doNothing())
            .returning('path');
      return (await audited(record, change)).length > 0;
    },

    audit: (limit, before) => readAudit(database, limit, before),

    saveLastUse: () => lastUse.save(),

    async signingKey() {
      const read = build.selectFrom('toolwright_settings').select('value').where('name', '=', 'signing_key');
      // The update changes nothing; it makes the loser of a race return the winner's key. An encrypted store has a key.
      const create = build
        .insertInto('toolwright_settings')
        .values({ name: 'signing_key', value: randomBytes(KEY_BYTES).toString('hex') })
        .onConflict((conflict) => conflict.column('name').doUpdateSet({ name: 'signing_key' }))
        .returning('value');
      const row = (await rows(read))[0] ?? (sealer.isOn ? undefined : (await rows(create))[0]);
      const key = Buffer.from(sealer.open('toolwright_settings.value', 'signing_key', row?.value ?? ''), 'hex');
      if (key.length !== KEY_BYTES) throw new Error("The store's signing key cannot be read without its store key.");
      return key;
    },

    async close() {
      await Promise.race([lastUse.save(), new Promise((resolve) => setTimeout(resolve, LAST_SAVE_MS).unref())]);
      await database.close();
    },
  };
}

/** Only these fields, whatever else the caller's object holds. */
function grantOf({ scopes, permissions, device, expiresAt, rate, operator }: KeyChanges): KeyChanges {
  return { scopes, permissions, device, expiresAt, rate, operator };
}

/** Kysely leaves out the columns whose value is undefined. */
function columnsOf({ scopes, permissions, device, expiresAt, rate, operator }: KeyChanges) {
  if (rate !== undefined && rate !== null && !parseRate(rate)) {
    throw new UsageError(`The rate ${JSON.stringify(rate)} is not valid. Write one like 100/min.`);
  }
  return {
    scopes: scopes && JSON.stringify(scopes),
    permissions: permissions && JSON.stringify(permissions),
    device,
    expires_at: expiresAt,
    rate,
    is_operator: operator === undefined ? undefined : Number(operator === true),
  };
}
