import type { Generated } from 'kysely';
import type { OperationState } from '../shared/operation.js';
import type { Sealer } from './sealer.js';
import type { AuditRecord } from './store.js';

// Times are milliseconds since the epoch. Text that users choose is stored as JSON or hashed, because neither
// database keeps a NUL or half a surrogate pair.

export interface KeyRow {
  id: string;
  secret_hash: string;
  name: string;
  scopes: string;
  permissions: string;
  device: string | null;
  created_at: number;
  expires_at: number | null;
  revoked_at: number | null;
  rate: string | null;
  is_operator: Generated<number>;
  last_used_at: number | null;
}

export interface OperationRow {
  sequence: Generated<number>;
  id: string;
  device: string;
  path: string;
  owner: string;
  identity: string;
  /** Dropped once the operation is final. */
  input: string | null;
  /** The id and the trace context of the request that made it, as JSON. */
  origin: string | null;
  idempotency: string | null;
  fingerprint: string | null;
  /** How the caller gets its answer. A `fallback` call becomes `mailbox` when its caller stops waiting. */
  delivery: 'realtime' | 'fallback' | 'mailbox';
  /** 0 while a caller waits, else 1: a call that is waited for goes ahead of a backlog. */
  lane: number;
  state: OperationState;
  /** When this state ends by itself: a queued operation expires, a lease lapses, a final operation is deleted. */
  due_at: number;
  /** The device must not start the handler after this. */
  start_by: number;
  /** Set from the claim until the device reports how it ended. */
  claim_token: string | null;
  may_have_run: number;
  cancel_requested: number;
  result: string | null;
  error: string | null;
  created_at: number;
  finished_at: number | null;
}

export interface Tables {
  toolwright_settings: { name: string; value: string };
  toolwright_keys: KeyRow;
  toolwright_unmounted: { path: string };
  toolwright_operations: OperationRow;
  toolwright_presence: { device: string; token: string; seen_at: number; online_until: number };
  toolwright_audit: Pick<AuditRecord, 'at' | 'action'> &
    Record<'target' | 'actor' | 'changes', string> & { id: Generated<number> };
  toolwright_rates: { bucket: string; ends_at: number; used: number };
  toolwright_relay: Record<'topic' | 'name' | 'owner' | 'value', string> & Record<'created_at' | 'expires_at', number>;
}

/** Where the two databases' SQL differs. */
export interface Dialect {
  readonly serialKey: string;
  /** Statements that keep the setting `access_version`, which changes with each write to a key. May be empty. */
  readonly accessVersion: string;
}

/**
 * Encryption renames what every request reads and what every write of an operation names. A process without the key,
 * of any release, then fails rather than writes a value in the clear or claims work that it cannot read.
 */
export const FENCE = [
  'alter table toolwright_unmounted rename to toolwright_sealed_unmounted',
  'alter table toolwright_operations rename column input to sealed_input',
];

export const unmountedTable = ({ isOn }: Sealer) =>
  (isOn ? 'toolwright_sealed_unmounted' : 'toolwright_unmounted') as 'toolwright_unmounted';

export const inputColumn = ({ isOn }: Sealer) => (isOn ? 'sealed_input' : 'input') as 'input';

/** Entry N takes a store from revision N to N + 1. A released entry never changes. */
const MIGRATIONS: readonly ((dialect: Dialect) => string)[] = [
  ({ serialKey }) => `
    create table toolwright_keys (
      id text primary key, secret_hash text not null unique, name text not null, scopes text not null,
      permissions text not null, device text, created_at bigint not null, expires_at bigint, revoked_at bigint
    );
    create table toolwright_unmounted (path text primary key);
    create table toolwright_operations (
      sequence ${serialKey}, id text not null unique, device text not null, path text not null, owner text not null,
      idempotency text unique, fingerprint text, delivery text not null, lane integer not null, state text not null,
      due_at bigint not null, start_by bigint not null, claim_token text, may_have_run integer not null,
      cancel_requested integer not null, created_at bigint not null, finished_at bigint, error text,
      identity text not null, input text, result text
    );
    create index toolwright_operations_queue on toolwright_operations (device, state, lane, sequence)
      where finished_at is null;
    create index toolwright_operations_claims on toolwright_operations (claim_token) where claim_token is not null;
    create index toolwright_operations_due on toolwright_operations (due_at);
    create index toolwright_operations_owner on toolwright_operations (owner, sequence);
    create table toolwright_presence (
      device text not null, token text not null, seen_at bigint not null, online_until bigint not null,
      primary key (device, token)
    );`,
  // Only additions, so that a replica of the first release can go on beside it.
  ({ serialKey, accessVersion }) => `
    alter table toolwright_keys add column rate text;
    alter table toolwright_keys add column is_operator integer not null default 0;
    alter table toolwright_keys add column last_used_at bigint;
    create table toolwright_audit (
      id ${serialKey}, at bigint not null, action text not null, target text not null, actor text not null,
      changes text not null
    );
    create table toolwright_wakeups (id ${serialKey}, message text not null);
    create table toolwright_rates (bucket text primary key, ends_at bigint not null, used integer not null);
    alter table toolwright_operations add column origin text;
    create table toolwright_relay (
      topic text not null, name text not null, owner text not null, created_at bigint not null,
      expires_at bigint not null, value text not null, primary key (topic, name)
    );
    create index toolwright_relay_expiry on toolwright_relay (expires_at);
    create index toolwright_relay_owner on toolwright_relay (owner, created_at);
    ${accessVersion}`,
];

// `schema_revision` counts the migrations that a store has had. `schema_version` is what a release must know in order to
// use the store at all, and it rises only with a change that older releases cannot live with. Encryption is one.
export const ENCRYPTED_VERSION = 2;
const KNOWN_VERSION = ENCRYPTED_VERSION;

export const CREATE_SETTINGS =
  'create table if not exists toolwright_settings (name text primary key, value text not null)';

export const READ_VERSIONS =
  "select name, value from toolwright_settings where name in ('schema_version', 'schema_revision')";

type Versions = readonly Tables['toolwright_settings'][];

/** The migrations that a store has not had. It throws for a store that this release cannot use. */
export function pendingMigrations(versions: Versions): typeof MIGRATIONS {
  const stored = Object.fromEntries(versions.map(({ name, value }) => [name, value]));
  const version = Number(stored.schema_version ?? 0);
  if (!(version <= KNOWN_VERSION)) {
    throw new Error(
      `its schema is version ${stored.schema_version}, and this release knows versions up to ${KNOWN_VERSION}. ` +
        'Upgrade Toolwright',
    );
  }
  return MIGRATIONS.slice(Number(stored.schema_revision ?? version));
}

/** The script that brings a store up to date, if it needs one. The driver runs it in a transaction, under a lock. */
export function migrationScript(versions: Versions, dialect: Dialect): string | undefined {
  const steps = pendingMigrations(versions).map((migration) => migration(dialect));
  if (steps.length === 0) return undefined;
  return `${steps.join('\n')}
    insert into toolwright_settings (name, value) values ('schema_version', '1') on conflict (name) do nothing;
    insert into toolwright_settings (name, value) values ('schema_revision', '${MIGRATIONS.length}')
      on conflict (name) do update set value = excluded.value;`;
}
