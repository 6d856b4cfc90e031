export type Action = 'read' | 'call' | 'admin';

export interface Scope {
  readonly effect: 'allow' | 'deny';
  /** Over paths: `*` within one segment, `**` any number of segments. */
  readonly glob: string;
  readonly actions: readonly Action[];
}

/** What is on record about a caller: a stored key, or whatever the host's `authenticate` returned. */
export interface Identity {
  readonly id: string;
  readonly name: string;
  readonly scopes: readonly Scope[];
  readonly permissions: readonly string[];
  /** The one device whose work this identity may claim. */
  readonly device?: string;
  /** In milliseconds since the epoch. An open stream ends then. */
  readonly expiresAt?: number;
  /** @internal A stored key's own limit, such as `100/min`. */
  readonly rate?: string;
}

/** Nothing means that the caller is not let in. */
export type IdentityAnswer = Identity | null | undefined | Promise<Identity | null | undefined>;
