// Keys and audit records as the routes and the commands' `--json` show them.
import type { Scope } from '../../identity/caller.js';
import type { AuditRecord, KeyRecord } from '../../store/store.js';

export function stateOf({ revokedAt, expiresAt }: KeyRecord): 'active' | 'expired' | 'revoked' {
  if (revokedAt !== undefined) return 'revoked';
  return expiresAt !== undefined && expiresAt <= Date.now() ? 'expired' : 'active';
}

export function keyJson(key: KeyRecord) {
  const { id, name, permissions, device, rate, operator = false } = key;
  const times = [key.createdAt, key.expiresAt, key.revokedAt, key.lastUsedAt];
  const [createdAt, expiresAt, revokedAt, lastUsedAt] = times.map(isoTime);
  const grant = { ...scopesJson(key.scopes), permissions, device, rate, operator };
  return { id, name, state: stateOf(key), ...grant, createdAt, expiresAt, revokedAt, lastUsedAt };
}

export function auditJson({ id, at, action, target, actor, changes }: AuditRecord) {
  const { name, scopes, expiresAt, ...rest } = changes;
  const shown = { name, ...(scopes && scopesJson(scopes)), ...rest, expiresAt: expiresAt && isoTime(expiresAt) };
  return { id, at: isoTime(at), action, target, actor, changes: shown };
}

export function isoTime(time: number | null | undefined): string | undefined {
  return time === undefined || time === null ? undefined : new Date(time).toISOString();
}

function scopesJson(scopes: readonly Scope[]): Record<Scope['effect'], string[]> {
  const texts = (wanted: Scope['effect']): string[] =>
    scopes.filter(({ effect }) => effect === wanted).map(({ glob, actions }) => `${glob}:${actions.join(',')}`);
  return { allow: texts('allow'), deny: texts('deny') };
}
