/** Credentials for one request to an upstream or a web API, on top of those in its settings. */
export interface Lease {
  readonly headers?: Readonly<Record<string, string>>;
  /** For a `command`, which keeps them for as long as it runs. */
  readonly env?: Readonly<Record<string, string>>;
  /** Set where they are one caller's. Only leases with the same holder may share a session. */
  readonly holder?: string;
  /** Says that the other side refused them, so that the next lease is a new one. Absent where they cannot be renewed. */
  discard?(): void;
}

/** Gives the credentials of one call. It rejects with a `Failure` that is `unavailable`. */
export type CredentialSource = () => Promise<Lease>;
