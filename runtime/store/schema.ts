import type { Generated } from 'kysely';
import type { OperationState } from '../shared/operation.js';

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
}

/** Entry N takes a store from version N to N + 1. A released entry never changes. */
const MIGRATIONS: readonly ((serialKey: string) => string)[] = [
  (serialKey) => `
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
];

export const CREATE_SETTINGS =
  'create table if not exists toolwright_settings (name text primary key, value text not null)';

export const READ_VERSION = "select value from toolwright_settings where name = 'schema_version'";

/** The script that brings a store up to date, if it needs one. The driver runs it in a transaction, under a lock. */
export function migrationScript(storedVersion: string | undefined, serialKey: string): string | undefined {
  const version = Number(storedVersion ?? 0);
  if (version === MIGRATIONS.length) return undefined;
  if (!(version < MIGRATIONS.length)) {
    throw new Error(
      `its schema is version ${storedVersion}, and this release knows versions up to ${MIGRATIONS.length}. ` +
        'Upgrade Toolwright',
    );
  }
  const steps = MIGRATIONS.slice(version).map((migration) => migration(serialKey));
  return `${steps.join('\n')}
    insert into toolwright_settings (name, value) values ('schema_version', '${MIGRATIONS.length}')
      on conflict (name) do update set value = excluded.value;`;
}
