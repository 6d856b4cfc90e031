import { hash } from 'node:crypto';
import type { Selectable } from 'kysely';
import type { KeyRow } from './schema.js';
import type { KeyRecord } from './store.js';

/** What access depends on, so all but the time of the last use. */
export const KEY_COLUMNS = [
  'id',
  'name',
  'scopes',
  'permissions',
  'device',
  'rate',
  'is_operator',
  'created_at',
  'expires_at',
  'revoked_at',
] as const;

export type PublicKeyRow = Pick<Selectable<KeyRow>, (typeof KEY_COLUMNS)[number]> & { last_used_at?: number | null };

/** A secret is 256 random bits, so a fast hash without salt gives nothing away. */
export function hashSecret(secret: string): string {
  return hash('sha256', secret);
}

export function toKeyRecord(row: PublicKeyRow): KeyRecord {
  return {
    id: row.id,
    name: JSON.parse(row.name),
    scopes: JSON.parse(row.scopes),
    permissions: JSON.parse(row.permissions),
    ...(row.device !== null && { device: row.device }),
    ...(row.rate !== null && { rate: row.rate }),
    ...(row.is_operator === 1 && { operator: true }),
    createdAt: row.created_at,
    ...(row.expires_at !== null && { expiresAt: row.expires_at }),
    ...(row.revoked_at !== null && { revokedAt: row.revoked_at }),
    ...(row.last_used_at && { lastUsedAt: row.last_used_at }),
  };
}
