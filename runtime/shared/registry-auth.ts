// The registry's settings for OAuth. Any string in them may hold `${NAME}`, which is read from the environment.

/** How the gateway identifies itself to an issuer. */
export interface OAuthClient {
  readonly clientId: string;
  readonly clientSecret: string;
  /** Default: `client_secret_basic`. */
  readonly authMethod?: 'client_secret_basic' | 'client_secret_post';
}

/** Whose tokens the gateway accepts, and what they allow. */
export interface AuthSettings {
  readonly issuer: string;
  /** The URL that clients call. */
  readonly resource: string;
  /** What a token's `aud` must name. Default: `resource`. */
  readonly audience?: string;
  /** The scopes that a client asks for when it first signs in. Default: all that the grants name. */
  readonly scopes?: readonly string[];
  readonly algorithms?: readonly string[];
  readonly introspection?: OAuthClient & { readonly cacheSeconds?: number };
  readonly grants: readonly Grant[];
}

export type ClaimValue = string | number | boolean;

export interface Grant {
  /** The token needs each of these scopes, which have spaces between them. */
  readonly scope?: string;
  /** The token needs each of these claims, with one of the values. */
  readonly claims?: Readonly<Record<string, ClaimValue | readonly ClaimValue[]>>;
  /** Globs. One that ends in `:read` lets the caller see entries but not call them. */
  readonly allow?: readonly string[];
  readonly deny?: readonly string[];
  readonly permissions?: readonly string[];
}

export interface TokenRequest extends OAuthClient {
  readonly scope?: string;
  readonly resource?: string;
  readonly audience?: string;
}

/** Where the credentials for an upstream or a web API come from. `host` is the host module's `credentials`. */
export type RemoteAuth =
  | 'host'
  | { readonly clientCredentials: TokenRequest & { readonly tokenUrl: string } }
  | { readonly tokenExchange: TokenRequest };

export interface SessionLimits {
  readonly maxSessions?: number;
  readonly idleSeconds?: number;
}
