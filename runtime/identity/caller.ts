import type { Account } from '../authoring/client-gateway.js';

export type Action = 'read' | 'call' | 'admin';

export interface Scope {
  readonly effect: 'allow' | 'deny';
  /** Over paths: `*` within one segment, `**` any number of segments. */
  readonly glob: string;
  readonly actions: readonly Action[];
}

/** Who a request is from: a stored key, or whatever the host's `authenticate` returned. */
export interface Identity {
  readonly id: string;
  readonly name: string;
  readonly scopes: readonly Scope[];
  readonly permissions: readonly string[];
  /** The one device whose work this identity may claim. */
  readonly device?: string;
}

/** An identity and the mounts, as they stand for one request. */
export interface Caller {
  readonly identity: Identity;
  /** True for a key in the store, which can be looked up again later by `identity.id`. */
  readonly isStoredKey: boolean;
  readonly account: Account;
  /** Scopes alone: deny wins, and no match denies. */
  may(action: Action, path: string): boolean;
  isMounted(path: string): boolean;
}
