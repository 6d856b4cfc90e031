import type { JsonObject } from '../../../shared/json.js';

export interface Key {
  readonly id: string;
  readonly name: string;
  readonly state: 'active' | 'expired' | 'revoked';
  readonly allow: string[];
  readonly deny: string[];
  readonly permissions: string[];
  readonly operator: boolean;
  readonly device?: string;
  readonly rate?: string;
  readonly expiresAt?: string;
  readonly lastUsedAt?: string;
}

/** A key's form, as it is typed. The lists have one item on each line. */
export type KeyText = Readonly<
  Record<'name' | 'allow' | 'deny' | 'permissions' | 'expires' | 'rate' | 'device', string>
> & {
  readonly operator: boolean;
};

export function textOfKey(key?: Key): KeyText {
  const {
    name = '',
    allow = [],
    deny = [],
    permissions = [],
    expiresAt = '',
    rate = '',
    device = '',
    operator = false,
  } = key ?? {};
  const lists = { allow: allow.join('\n'), deny: deny.join('\n'), permissions: permissions.join('\n') };
  return { name, ...lists, expires: expiresAt, rate, device, operator };
}

/** With `before`, only what differs from it, so that saving does not undo another operator's change to the rest. */
export function grantOf(text: KeyText, before?: KeyText): JsonObject {
  const lines = (list: string): string[] => list.split('\n').flatMap((line) => line.trim() || []);
  const grant = {
    allow: lines(text.allow),
    deny: lines(text.deny),
    permissions: lines(text.permissions),
    expires: text.expires.trim() || null,
    rate: text.rate.trim() || null,
    device: text.device.trim() || null,
    operator: text.operator,
  };
  const isChanged = (name: string): boolean => text[name as keyof KeyText] !== before?.[name as keyof KeyText];
  return Object.fromEntries(Object.entries(grant).filter(([name]) => isChanged(name)));
}
