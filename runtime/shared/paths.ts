import type { Action, Caller, Identity } from '../identity/caller.js';
import { matchesGlob } from './glob.js';

export const ACTIONS: readonly Action[] = ['read', 'call', 'admin'];

export function createCaller(identity: Identity, unmounted: readonly string[], isStoredKey: boolean): Caller {
  const { id, name, scopes, permissions } = identity;
  return {
    identity,
    isStoredKey,
    account: { id, name, permissions: [...permissions], hasPermission: (needed) => permissions.includes(needed) },
    may(action, path) {
      let isAllowed = false;
      for (const { effect, glob, actions } of scopes) {
        if (!actions.includes(action) || !(glob === '**' || matchesGlob(trimSlashes(glob), path))) continue;
        if (effect !== 'allow') return false;
        isAllowed = true;
      }
      return isAllowed;
    },
    isMounted: (path) => !unmounted.some((subtree) => isWithin(path, subtree)),
  };
}

/** Who calls on stdio and under `--no-auth`: every path, and only the permissions given. */
export function localIdentity(permissions: readonly string[] = []): Identity {
  return { id: 'local', name: 'local', scopes: [{ effect: 'allow', glob: '**', actions: ACTIONS }], permissions };
}

export function isWithin(path: string, subtree: string): boolean {
  return subtree === '' || path === subtree || (path.startsWith(subtree) && path[subtree.length] === '/');
}

/** Paths have no slash at either end, but users may write them. */
export function trimSlashes(path: string): string {
  let start = 0;
  let end = path.length;
  while (path[start] === '/') start++;
  while (end > start && path[end - 1] === '/') end--;
  return path.slice(start, end);
}
