import { createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey } from 'jose';
import { ExpiringCache } from '../../shared/expiring-cache.js';
import type { JsonObject } from '../../shared/json.js';
import { askIssuer, describeRefusal, isSecureUrl, type Send } from '../../shared/oauth.js';

type Endpoint = 'jwks_uri' | 'introspection_endpoint' | 'token_endpoint';

const METADATA_LASTS_MS = 60 * 60_000;
const KEYS_LAST_MS = 10 * 60_000;
/** Anyone can send a token that names an unknown key, and each such token has the keys read again. */
const KEY_FETCH_GAP_MS = 1000;

/** The authorization server, as its own metadata describes it. What it throws is an outage, unless it says otherwise. */
export class Issuer {
  readonly #metadata = new ExpiringCache<JsonObject>(1);
  #keys: { readonly url: string; readonly find: JWTVerifyGetKey } | undefined;
  #nextKeyFetchAt = 0;

  constructor(
    readonly url: string,
    readonly send: Send,
  ) {}

  metadata(): Promise<JsonObject> {
    return this.#metadata.get('', async () => ({
      value: await this.#discover(),
      until: Date.now() + METADATA_LASTS_MS,
    }));
  }

  async endpoint(name: Endpoint): Promise<string> {
    const url = (await this.metadata())[name];
    if (!isSecureUrl(url)) throw new Error(`The issuer's metadata has no https address as its \`${name}\`.`);
    return url;
  }

  /** Throws one of jose's errors if the token is at fault. */
  readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    const url = await this.endpoint('jwks_uri');
    if (this.#keys?.url !== url) this.#keys = { url, find: this.#keySetAt(url) };
    try {
      return await this.#keys.find(header, token);
    } catch (cause) {
      if (cause instanceof errors.JWKSNoMatchingKey || cause instanceof errors.JWKSMultipleMatchingKeys) throw cause;
      throw new Error("The issuer's signing keys cannot be read.", { cause });
    }
  };

  /** A token with an unknown key waits for the next fetch. During jose's own cool-down, a new key would get a 401. */
  #keySetAt(url: string): JWTVerifyGetKey {
    return createRemoteJWKSet(new URL(url), {
      cacheMaxAge: KEYS_LAST_MS,
      cooldownDuration: 0,
      [customFetch]: async () => {
        const waitMs = this.#nextKeyFetchAt - performance.now();
        if (waitMs > 0) await new Promise((resolve) => setTimeout(resolve, waitMs));
        this.#nextKeyFetchAt = performance.now() + KEY_FETCH_GAP_MS;
        const answer = await askIssuer(this.send, url, {
          headers: { accept: 'application/json, application/jwk-set+json' },
        });
        if (answer.status !== 200) throw new Error(`${url} gave none (${describeRefusal(answer)}).`);
        return Response.json(answer.body ?? null);
      },
    });
  }

  /** Tries the addresses that MCP clients try, in their order. */
  async #discover(): Promise<JsonObject> {
    const { origin, pathname } = new URL(this.url);
    const path = pathname.replace(/\/$/, '');
    const problems: string[] = [];
    for (const url of new Set([
      `${origin}/.well-known/oauth-authorization-server${path}`,
      `${origin}/.well-known/openid-configuration${path}`,
      `${origin}${path}/.well-known/openid-configuration`,
    ])) {
      const answer = await askIssuer(this.send, url).catch((cause) => {
        throw new Error(`The issuer cannot be reached at ${origin}`, { cause });
      });
      const named = answer.status === 200 ? answer.body?.issuer : undefined;
      if (named === this.url) return answer.body as JsonObject;
      problems.push(
        typeof named === 'string'
          ? `${url} names the issuer ${JSON.stringify(named)}, and \`auth.issuer\` must be exactly that.`
          : `${url} gave none (${describeRefusal(answer)}).`,
      );
    }
    throw new Error(`The issuer's metadata cannot be read. ${problems.join(' ')}`);
  }
}
