import type { Account } from '../authoring/client-gateway.js';
import type { Action, Identity, Scope } from '../authoring/identity.js';
import { matchesGlob } from '../shared/glob.js';
import { isWithin, trimSlashes } from '../shared/paths.js';
import type { Token } from './token.js';

export type { Action, Identity, Scope };

export const ACTIONS: readonly Action[] = ['read', 'call', 'admin'];

/** MCP offers what can be called, now or after a step-up. Plain HTTP also shows what can only be read. */
export type Visibility = 'callable' | 'offered' | 'readable';

/** Who is calling and what is out of service, as the store said for one request. Every access decision starts here. */
export class Caller {
  /** The part that handlers may see. */
  readonly account: Account;

  /** A stored key, unlike a host's identity, can be looked up again later by its id. */
  constructor(
    readonly identity: Identity,
    readonly unmounted: readonly string[],
    readonly isStoredKey: boolean,
    /** Set for a caller who signed in with OAuth. */
    readonly token?: Token,
  ) {
    this.account = accountOf(identity);
  }

  /** Only a stored key can be one, whatever a host or a token says of its identity. */
  get isOperator(): boolean {
    return this.isStoredKey && (this.identity as { operator?: boolean }).operator === true;
  }

  /** Unique among all callers. The prefix keeps the ids of keys, of tokens and from a host's `authenticate` apart. */
  get key(): string {
    return `${this.isStoredKey ? 'key' : this.token ? 'token' : 'host'}:${JSON.stringify(this.identity.id)}`;
  }

  may(action: Action, path: string): boolean {
    return scopesAllow(this.identity.scopes, action, path);
  }

  /** By mounts, scopes and permissions. An entry's own `checkAccess` comes on top of this. */
  isGranted({ path, permissions }: { path: string; permissions: readonly string[] }, visibility: Visibility): boolean {
    return (
      !this.unmounted.some((subtree) => isWithin(path, subtree)) &&
      this.may('read', path) &&
      (visibility === 'readable' ||
        this.may('call', path) ||
        (visibility === 'offered' && !!this.token?.access.scopesToCall(path))) &&
      permissions.every(this.account.hasPermission)
    );
  }
}

/** Deny wins, and no match denies. */
export function scopesAllow(scopes: readonly Scope[], action: Action, path: string): boolean {
  let isAllowed = false;
  for (const { effect, glob, actions } of scopes) {
    if (!actions.includes(action) || !(glob === '**' || matchesGlob(trimSlashes(glob), path))) continue;
    if (effect !== 'allow') return false;
    isAllowed = true;
  }
  return isAllowed;
}

export function accountOf({ id, name, permissions }: Omit<Account, 'hasPermission'>): Account {
  return { id, name, permissions: [...permissions], hasPermission: (needed) => permissions.includes(needed) };
}
