import { GatewayError } from '../../shared/errors.js';
import { type Expiring, ExpiringCache } from '../../shared/expiring-cache.js';
import { type Send, scopesOfGrants } from '../../shared/oauth.js';
import type { AuthSettings } from '../../shared/registry-auth.js';
import type { Environment } from '../../shared/variables.js';
import type { Identity } from '../caller.js';
import type { Token, TokenChecker, TokenIdentity } from '../token.js';
import { CheckedToken } from './checked-token.js';
import { BadToken, claimsByIntrospection, claimsOfJwt, isJwt } from './claims.js';
import { Grants } from './grants.js';
import { Issuer } from './issuer.js';
import { settingsFrom } from './settings.js';

const METADATA_PATH = '/.well-known/oauth-protected-resource';
const MAX_TOKENS = 10_000;
/** A long-lived token is checked again now and then, since the issuer may withdraw the key that signed it. */
const JWT_CHECK_LASTS_MS = 5 * 60_000;
const INTROSPECTION_LASTS_SECONDS = 30;
/** Also a key that was pasted badly, with something before it or a part missing. */
const HOLDS_KEY = /twk_[\w-]{16}/;

/** The gateway as an OAuth resource server: it checks tokens, and tells clients where to get them. */
export class ResourceServer implements TokenChecker {
  readonly settings: AuthSettings;
  readonly issuer: Issuer;
  readonly grants: Grants;
  readonly #tokens = new ExpiringCache<Token>(MAX_TOKENS);
  readonly #scopes: readonly string[];
  /** Those that no grant names, such as `groups`. Without them, a stepped-up token may lack a claim that it needs. */
  readonly #claimScopes: readonly string[];
  readonly #metadataUrl: URL;

  /** Throws for what the compiler could not see, because it came from the environment. */
  constructor(written: AuthSettings, env: Environment, send: Send) {
    this.settings = settingsFrom(written, env);
    const { issuer, resource, scopes, grants } = this.settings;
    const granting = scopesOfGrants(grants);
    this.#scopes = scopes ?? granting.filter((scope) => scope !== 'offline_access');
    this.#claimScopes = this.#scopes.filter((scope) => !granting.includes(scope));
    this.issuer = new Issuer(issuer, send);
    this.grants = new Grants(grants);
    const { origin, pathname } = new URL(resource);
    this.#metadataUrl = new URL(`${origin}${METADATA_PATH}${plainPath(pathname)}`);
  }

  get audience(): string {
    return this.settings.audience || this.settings.resource;
  }

  /** The document of RFC 9728, if a client looks for it at this path. */
  metadataAt(path: string): object | undefined {
    const asked = plainPath(path);
    if (asked !== METADATA_PATH && asked !== this.#metadataUrl.pathname) return undefined;
    return {
      resource: this.settings.resource,
      authorization_servers: [this.issuer.url],
      bearer_methods_supported: ['header'],
      ...(this.#scopes.length > 0 && { scopes_supported: this.#scopes }),
    };
  }

  verify(text: string): Promise<Token> {
    return this.#tokens.get(text, () =>
      this.#check(text).catch((cause) => {
        if (cause instanceof BadToken) throw this.unauthenticated(cause.message);
        // Not `unauthenticated`, on which a client would throw away a good token and sign in again.
        throw new GatewayError('unavailable', 'The token could not be checked with its issuer. Try again.', { cause });
      }),
    );
  }

  refresh(recorded: TokenIdentity): Identity | undefined {
    if (recorded.id.split(/[#?]/)[0] !== this.issuer.url) return undefined;
    const { scopes, permissions } = this.grants.accessFor(recorded.facts);
    return { ...recorded, scopes, permissions };
  }

  unauthenticated(problem?: string): GatewayError {
    const error = problem === undefined ? {} : { error: 'invalid_token', error_description: problem };
    const message = problem ?? 'Sign in, and send the token or a key in the header `Authorization: Bearer TOKEN`.';
    const challenge = this.#challenge(error, this.#scopes);
    return new GatewayError('unauthenticated', message, { challenge, cause: problem });
  }

  insufficientScope(path: string, needed: readonly string[]): GatewayError {
    const scopes = [...this.#claimScopes, ...needed];
    const message = `To call "${path}", sign in again with the scope "${scopes.join(' ')}".`;
    const challenge = this.#challenge({ error: 'insufficient_scope' }, scopes);
    return new GatewayError('permission_denied', message, { challenge });
  }

  #challenge(error: object, scopes: readonly string[]): string {
    const fields = { ...error, scope: scopes.join(' '), resource_metadata: this.#metadataUrl.href };
    const stated = Object.entries(fields).filter(([, value]) => value !== '');
    return `Bearer ${stated.map(([name, value]) => `${name}="${value}"`).join(', ')}`;
  }

  async #check(text: string): Promise<Expiring<Token>> {
    const { introspection, algorithms } = this.settings;
    const start = Date.now();
    const keep = (token: Token, ms: number): Expiring<Token> => ({
      value: token,
      until: Math.min(start + ms, token.expiresAt ?? Infinity),
    });
    if (isJwt(text)) {
      const claims = await claimsOfJwt(text, this.issuer, this.audience, algorithms);
      return keep(new CheckedToken(text, claims, this), JWT_CHECK_LASTS_MS);
    }
    if (!introspection) throw new BadToken('The token is not a JWT, and this server does not use introspection.');
    if (HOLDS_KEY.test(text)) throw new BadToken('The header holds more than the key.');
    const claims = await claimsByIntrospection(text, this.issuer, this.audience, introspection);
    return keep(
      new CheckedToken(text, claims, this),
      (introspection.cacheSeconds ?? INTROSPECTION_LASTS_SECONDS) * 1000,
    );
  }
}

/** Some clients write `~` as `%7E`. */
function plainPath(path: string): string {
  return path.replace(/%7e/gi, '~').replace(/\/$/, '');
}
