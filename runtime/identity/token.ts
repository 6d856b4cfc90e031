// What the rest of the gateway knows of OAuth. The work is done in tokens/, which loads only for a registry with `auth`.
import type { Identity, Scope } from '../authoring/identity.js';
import type { GatewayError } from '../shared/errors.js';
import type { ClaimValue } from '../shared/registry-auth.js';

/** The part of a token that the grants look at. A queued call keeps it, so that changed grants apply to it too. */
export interface Facts {
  readonly scopes: readonly string[];
  readonly claims: Readonly<Record<string, readonly ClaimValue[]>>;
}

/** What all tokens with the same facts may do. */
export interface Access {
  /** Equal for equal access, so that such callers share their view of the catalog. */
  readonly key: string;
  readonly scopes: readonly Scope[];
  readonly permissions: readonly string[];
  /** The OAuth scopes of a token that could call `path`: those that it has now, and those of one more grant. */
  scopesToCall(path: string): readonly string[] | undefined;
}

export interface TokenIdentity extends Identity {
  readonly facts: Facts;
  readonly expiresAt?: number;
}

/** An access token that has been checked. */
export interface Token {
  readonly identity: TokenIdentity;
  readonly access: Access;
  /** In milliseconds since the epoch, as on a stored key. Introspection need not give one. */
  readonly expiresAt: number | undefined;
  /** Equal for a token and its renewals: all of its claims but its id and its times. */
  readonly holder: string;
  /** Stands for this one token, where its text must not. */
  readonly serial: string;
  /** The 403 for an entry that the caller sees, if a token with more scopes could call it. */
  stepUp(path: string): GatewayError | undefined;
  /** The token's text, with the only address that it may be sent to, which is its own issuer's. */
  forExchange(): Promise<{ readonly text: string; readonly tokenUrl: string }>;
}

export interface TokenChecker {
  /** Rejects with `unauthenticated` for a bad token, and with `unavailable` if the issuer cannot be asked. */
  verify(text: string): Promise<Token>;
  /** The identity that a queued call recorded, under today's grants. Its token may have expired since. */
  refresh(recorded: TokenIdentity): Identity | undefined;
  /** `problem` says what is wrong with the credential. Without it, the request had none. */
  unauthenticated(problem?: string): GatewayError;
}
