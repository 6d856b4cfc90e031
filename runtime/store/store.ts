import type { Identity } from '../identity/caller.js';
import type { Database } from './database.js';

/** Times are milliseconds since the epoch. */
export interface KeyRecord extends Identity {
  readonly createdAt: number;
  readonly expiresAt?: number;
  readonly revokedAt?: number;
}

/** Each field given replaces its own value; `null` clears it. */
export interface KeyChanges extends Partial<Pick<Identity, 'scopes' | 'permissions'>> {
  readonly device?: string | null;
  readonly expiresAt?: number | null;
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
  createKey(key: Omit<KeyRecord, 'id' | 'createdAt' | 'revokedAt'>): Promise<{ key: KeyRecord; secret: string }>;
  listKeys(): Promise<KeyRecord[]>;
  /** Undefined if no key has that id. */
  updateKey(id: string, changes: KeyChanges): Promise<KeyRecord | undefined>;
  revokeKey(id: string): Promise<KeyRecord | undefined>;
  accessBySecret(secret: string): Promise<AccessState>;
  accessByKeyId(id: string): Promise<AccessState>;
  unmounted(): Promise<string[]>;
  /** False if it changed nothing. */
  setMounted(path: string, mounted: boolean): Promise<boolean>;
  /** 32 random bytes, made once and shared by every process. */
  signingKey(): Promise<Uint8Array>;
  /**
   * For the mailbox, which keeps its own queries so that they load only with it.
   * @internal Or every user's type check would read Kysely's declarations.
   */
  readonly database: Database;
  close(): Promise<void>;
}
