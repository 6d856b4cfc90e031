import type { Identity } from '../identity/caller.js';
import type { Database } from './database.js';

/** Times are milliseconds since the epoch. */
export interface KeyRecord extends Identity {
  readonly createdAt: number;
  readonly expiresAt?: number;
  readonly revokedAt?: number;
  /** A limit on the key's calls, such as `100/min`. */
  readonly rate?: string;
  /** Whether the key may use the `/~admin/` routes. */
  readonly operator?: boolean;
  /** Up to 30 seconds behind. */
  readonly lastUsedAt?: number;
}

/** Who made a change: an operator's key, a user of the command line, or a program that opened the store. */
export interface Actor {
  readonly via: 'route' | 'cli' | 'program';
  readonly name?: string;
  readonly keyId?: string;
}

export interface AuditRecord {
  readonly id: number;
  readonly at: number;
  readonly action: 'key.create' | 'key.update' | 'key.revoke' | 'mount' | 'unmount';
  /** A key's id, or a path. */
  readonly target: string;
  readonly actor: Actor;
  /** The values that were set. */
  readonly changes: KeyChanges & { readonly name?: string };
}

export interface StoreSettings {
  /** Encrypts the store: 32 bytes as base64, or a list with commas. Default: `TOOLWRIGHT_STORE_KEY`, or its file. */
  readonly key?: string;
}

/** Each field given replaces its own value; `null` clears it. */
export interface KeyChanges extends Partial<Pick<Identity, 'scopes' | 'permissions'>> {
  readonly device?: string | null;
  readonly expiresAt?: number | null;
  readonly rate?: string | null;
  readonly operator?: boolean;
  /** The scopes that the changes were worked out from. If the key's differ, nothing changes and the update throws. */
  readonly basedOnScopes?: Identity['scopes'];
}

/** Everything that one request's access depends on, from one read. */
export interface AccessState {
  /** Absent for a key that is unknown, revoked or expired. */
  readonly key?: KeyRecord;
  readonly unmounted: readonly string[];
}

/** Every method reads or writes the database, so a change is seen at once by every process that shares it. */
export interface Store {
  /** The secret is returned this once; only its hash is kept. */
  createKey(
    key: Omit<KeyRecord, 'id' | 'createdAt' | 'revokedAt' | 'lastUsedAt'>,
    actor?: Actor,
  ): Promise<{ key: KeyRecord; secret: string }>;
  listKeys(): Promise<KeyRecord[]>;
  /** Undefined if no key has that id. */
  updateKey(id: string, changes: KeyChanges, actor?: Actor): Promise<KeyRecord | undefined>;
  revokeKey(id: string, actor?: Actor): Promise<KeyRecord | undefined>;
  accessBySecret(secret: string): Promise<AccessState>;
  accessByKeyId(id: string): Promise<AccessState>;
  unmounted(): Promise<string[]>;
  /** False if it changed nothing. */
  setMounted(path: string, mounted: boolean, actor?: Actor): Promise<boolean>;
  /** @internal The changes to keys and mounts, newest first. `before` is a record's id. */
  audit(limit: number, before?: number): Promise<AuditRecord[]>;
  /** @internal Writes the uses of keys that this process has seen, ahead of time. */
  saveLastUse(): Promise<void>;
  /** 32 random bytes, made once and shared by every process. */
  signingKey(): Promise<Uint8Array>;
  /**
   * For the mailbox, which keeps its own queries so that they load only with it.
   * @internal Or every user's type check would read Kysely's declarations.
   */
  readonly database: Database;
  close(): Promise<void>;
}
