import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';

/** Encrypts the values that the store must not hold in the clear. Without a store key, it changes nothing. */
export interface Sealer {
  readonly isOn: boolean;
  /** `column` is written as `table.column`. The result opens only for the same column and row. */
  seal(column: string, row: string, text: string): string;
  open(column: string, row: string, stored: string): string;
  /** Makes a hash useless for guessing what was hashed. It stays the same when the store key changes. */
  blind(hash: string): string;
  /** Takes note of the store's present `encryption` setting, and throws if this process lacks the key for it. */
  follow(setting: string | null): void;
}

export const SEALED = 'tw1.';
export const BLINDED = 'twh.';
export const KEY_BYTES = 32;

const ID_BYTES = 6;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** The start of a sealed value: its key's id and its nonce, which no other value has. */
export const HEAD_LENGTH = SEALED.length + ID_BYTES * 2 + 1 + (NONCE_BYTES / 3) * 4;

export class DamagedValue extends Error {}

export const NO_SEALER: Sealer = {
  isOn: false,
  seal: (_column, _row, text) => text,
  open: (_column, _row, stored) => stored,
  blind: (hash) => hash,
  follow(setting) {
    if (setting === null) return;
    throw new Error(
      'it is encrypted, and no store key was given. Set TOOLWRIGHT_STORE_KEY or TOOLWRIGHT_STORE_KEY_FILE',
    );
  },
};

export const prefixOf = (keyId: string): string => `${SEALED}${keyId}.`;

export function missingKey(keyId: string): Error {
  return new Error(
    `it is encrypted with a key (id ${keyId}) that is not in TOOLWRIGHT_STORE_KEY. Give that key. To change the key, ` +
      'list the new one first and the old one after it, with a comma between them',
  );
}

/** The keys that a process was given, for AES-256-GCM. A key's id is public, and says nothing about the key. */
export class StoreKeys {
  readonly #keys: ReadonlyMap<string, Uint8Array>;

  constructor(secrets: readonly Uint8Array[]) {
    const derive = (secret: Uint8Array, use: string, bytes: number): Buffer =>
      Buffer.from(hkdfSync('sha256', secret, '', `toolwright store ${use}`, bytes));
    this.#keys = new Map(
      secrets.map((secret) => [derive(secret, 'id', ID_BYTES).toString('hex'), derive(secret, 'values', KEY_BYTES)]),
    );
  }

  /** In the order in which they were listed. */
  get ids(): string[] {
    return [...this.#keys.keys()];
  }

  seal(keyId: string, column: string, row: string, text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#key(keyId), nonce).setAAD(placeOf(column, row));
    const parts = [nonce, cipher.update(text, 'utf8'), cipher.final(), cipher.getAuthTag()];
    return prefixOf(keyId) + Buffer.concat(parts).toString('base64');
  }

  open(column: string, row: string, stored: string): string {
    const [prefix, keyId] = /^tw1\.([\da-f]+)\./.exec(stored) ?? [];
    const key = keyId && this.#key(keyId);
    try {
      if (!prefix || !key) throw new Error('It is not encrypted.');
      const bytes = Buffer.from(stored.slice(prefix.length), 'base64');
      const decipher = createDecipheriv('aes-256-gcm', key, bytes.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(placeOf(column, row)).setAuthTag(bytes.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
    } catch (cause) {
      throw new DamagedValue(`The value of ${column} for ${row} was damaged or changed in the database`, { cause });
    }
  }

  #key(id: string): Uint8Array {
    const key = this.#keys.get(id);
    if (!key) throw missingKey(id);
    return key;
  }
}

export function blindWith(key: string, hash: string): string {
  return BLINDED + createHmac('sha256', key).update(hash).digest('hex');
}

function placeOf(column: string, row: string): Buffer {
  return Buffer.from(JSON.stringify([column, row]));
}
