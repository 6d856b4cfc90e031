import type { Account } from '../authoring/client-gateway.js';
import type { Action, Identity, Scope } from '../authoring/identity.js';
import { matchesGlob } from '../shared/glob.js';
import { isWithin, trimSlashes } from '../shared/paths.js';

export type { Action, Identity, Scope };

export const ACTIONS: readonly Action[] = ['read', 'call', 'admin'];

/** MCP shows only what can be called. Plain HTTP also shows what can only be read. */
export type Visibility = 'callable' | 'readable';

/** Who is calling and what is out of service, as the store said for one request. Every access decision starts here. */
export class Caller {
  /** The part that handlers may see. */
  readonly account: Account;

  /** A stored key, unlike a host's identity, can be looked up again later by its id. */
  constructor(
    readonly identity: Identity,
    readonly unmounted: readonly string[],
    readonly isStoredKey: boolean,
  ) {
    this.account = accountOf(identity);
  }

  /** Only a stored key can be one, whatever a host or a token says of its identity. */
  get isOperator(): boolean {
    return this.isStoredKey && (this.identity as { operator?: boolean }).operator === true;
  }

  /** By scopes alone: deny wins, and no match denies. */
  may(action: Action, path: string): boolean {
    let isAllowed = false;
    for (const { effect, glob, actions } of this.identity.scopes) {
      if (!actions.includes(action) || !(glob === '**' || matchesGlob(trimSlashes(glob), path))) continue;
      if (effect !== 'allow') return false;
      isAllowed = true;
    }
    return isAllowed;
  }

  /** By mounts, scopes and permissions. An entry's own `checkAccess` comes on top of this. */
  isGranted({ path, permissions }: { path: string; permissions: readonly string[] }, visibility: Visibility): boolean {
    return (
      !this.unmounted.some((subtree) => isWithin(path, subtree)) &&
      this.may('read', path) &&
      (visibility === 'readable' || this.may('call', path)) &&
      permissions.every(this.account.hasPermission)
    );
  }
}

export function accountOf({ id, name, permissions }: Omit<Account, 'hasPermission'>): Account {
  return { id, name, permissions: [...permissions], hasPermission: (needed) => permissions.includes(needed) };
}
