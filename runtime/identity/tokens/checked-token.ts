import { type GatewayError, shorten } from '../../shared/errors.js';
import { canonicalJson, isDeeperThan, type JsonObject, numberIn } from '../../shared/json.js';
import type { Access, Token, TokenIdentity } from '../token.js';
import { BadToken, EXPIRED, MALFORMED, MAX_DEPTH, NOT_FOR_ACCESS } from './claims.js';
import type { ResourceServer } from './resource-server.js';

const MAX_SUBJECT_LENGTH = 255;
/** Any other claim, such as a tenant's id, may decide what an exchanged token can reach. */
const RENEWED = new Set(['exp', 'iat', 'nbf', 'jti', 'auth_time', 'expires_in']);
/** How Keycloak's `typ` and Cognito's `token_use` mark the tokens that share a header and a key with access tokens. */
const OTHER_USE = /^(?:id|refresh|offline|logout)$/i;

/** A token's text is private, so that no log or copy of a caller can show it. */
export class CheckedToken implements Token {
  readonly identity: TokenIdentity;
  readonly access: Access;
  readonly expiresAt: number | undefined;
  readonly holder: string;
  readonly serial: string = crypto.randomUUID();
  readonly #text: string;
  readonly #server: ResourceServer;

  constructor(text: string, claims: JsonObject, server: ResourceServer) {
    this.#text = text;
    this.#server = server;
    if (isDeeperThan(claims, MAX_DEPTH)) throw new BadToken(MALFORMED);
    this.expiresAt = claims.exp === undefined ? undefined : numberIn(claims.exp) * 1000;
    if (!((this.expiresAt ?? Infinity) > Date.now())) throw new BadToken(EXPIRED);
    if (OTHER_USE.test(firstText(claims.typ, claims.token_use) ?? '')) throw new BadToken(NOT_FOR_ACCESS);
    if (claims.cnf !== undefined)
      throw new BadToken('The token is bound to a key, and only bearer tokens are accepted.');
    const [subject, client] = [firstText(claims.sub), firstText(claims.client_id, claims.azp)];
    const principal = subject ?? (claims.sub === undefined ? client : undefined);
    if (!principal || principal.length > MAX_SUBJECT_LENGTH || /[\p{Cc}\p{Cs}]/u.test(principal)) {
      throw new BadToken('The token names no valid subject.');
    }
    // An issuer's URL has neither of these marks, so no two callers get one id, and none gets a stored key's.
    const id = `${server.issuer.url}${subject ? '#' : '?client='}${principal}`;
    const name = shorten(firstText(claims.preferred_username, claims.username, claims.email) ?? principal, 255);
    const facts = server.grants.factsOf(claims);
    this.access = server.grants.accessFor(facts);
    const { scopes, permissions } = this.access;
    this.identity = { id, name, scopes, permissions, facts, expiresAt: this.expiresAt };
    this.holder = canonicalJson(Object.fromEntries(Object.entries(claims).filter(([claim]) => !RENEWED.has(claim))));
  }

  stepUp(path: string): GatewayError | undefined {
    const scopes = this.access.scopesToCall(path);
    return scopes && this.#server.insufficientScope(path, scopes);
  }

  async forExchange(): Promise<{ readonly text: string; readonly tokenUrl: string }> {
    return { text: this.#text, tokenUrl: await this.#server.issuer.endpoint('token_endpoint') };
  }
}

function firstText(...values: unknown[]): string | undefined {
  return values.find((value): value is string => typeof value === 'string' && value !== '');
}
