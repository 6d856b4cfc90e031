import type { View } from '../../catalog/view.js';
import type { Token } from '../../identity/token.js';
import { type Expiring, ExpiringCache } from '../../shared/expiring-cache.js';
import { getOwn } from '../../shared/json.js';
import { memoise } from '../../shared/lazy.js';
import { expandSettings } from '../../shared/oauth.js';
import type { Registry, Upstream } from '../../shared/registry.js';
import type { RemoteAuth, TokenRequest } from '../../shared/registry-auth.js';
import { type Environment, expand } from '../../shared/variables.js';
import { type Failure, requireVariables } from '../remote/failure.js';
import { parseUrl } from '../remote/network.js';
import { leaseFromHost } from './from-host.js';
import type { CredentialSource, Lease } from './lease.js';
import { noToken, requestToken } from './token-endpoint.js';

type FromIssuer = Exclude<RemoteAuth, 'host'>;
type WithView = { readonly view: View };

const MAX_TOKENS = 10_000;
const ACCESS_TOKEN = 'urn:ietf:params:oauth:token-type:access_token';
const EXCHANGE = {
  grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
  subject_token_type: ACCESS_TOKEN,
  requested_token_type: ACCESS_TOKEN,
};

const upstreamsOf = memoise(
  ({ upstreams }: Registry) => new Map<string | undefined, Upstream>(upstreams.map((each) => [each.name, each])),
);

/** Finds the credentials of each call, and keeps the tokens that it got for them. */
export class Keyring {
  readonly #tokens = new ExpiringCache<string>(MAX_TOKENS);

  constructor(private readonly env: Environment) {}

  forWebApi({ view }: WithView, name: string): CredentialSource {
    const { registry, credentialsOf } = view.catalog;
    const auth = getOwn(registry.credentials ?? {}, name) ?? 'host';
    if (auth === 'host') return () => leaseFromHost(credentialsOf, name, view.caller, 'headers');
    return () => this.#lease(auth, view.caller.token);
  }

  /** The host module is also asked for an upstream with no `auth`. */
  forUpstream({ view }: WithView, name: string | undefined): CredentialSource | undefined {
    const { registry, credentialsOf } = view.catalog;
    const upstream = upstreamsOf(registry).get(name);
    const auth = upstream?.auth ?? (credentialsOf && 'host');
    if (!upstream || !auth) return undefined;
    if (auth !== 'host') return () => this.#lease(auth, view.caller.token, upstream);
    return () => leaseFromHost(credentialsOf, upstream.name, view.caller, 'url' in upstream ? 'headers' : 'env');
  }

  /** `import` and `verify` have no caller, so they can use only the gateway's own credentials. */
  forListing(upstream: Upstream): CredentialSource | undefined {
    const { auth } = upstream;
    const isOwn = typeof auth === 'object' && 'clientCredentials' in auth;
    return isOwn ? () => this.#lease(auth, undefined, upstream) : undefined;
  }

  problems(auth: FromIssuer): Promise<string[]> {
    return this.#lease(auth, undefined).then(
      () => [],
      (failure: Failure) => [failure.describe('It')],
    );
  }

  async #lease(auth: FromIssuer, token: Token | undefined, upstream?: Upstream): Promise<Lease> {
    requireVariables(upstream ?? auth, this.env);
    if ('clientCredentials' in auth) {
      const client = this.#filled(auth.clientCredentials, upstream);
      const request = () => requestToken(client.tokenUrl, client, { grant_type: 'client_credentials' }, this.env);
      return this.#cached(JSON.stringify(client), request);
    }
    if (!token) throw noToken('only a caller who signed in with OAuth has one to exchange');
    const client = this.#filled(auth.tokenExchange, upstream);
    const lease = await this.#cached(`${token.serial} ${JSON.stringify(client)}`, () => this.#exchange(client, token));
    return { ...lease, holder: token.holder };
  }

  /** MCP has a client name the server that its token is for. */
  #filled<Client extends TokenRequest>(client: Client, upstream: Upstream | undefined): Client {
    const filled = expandSettings(client, this.env);
    if (!upstream || !('url' in upstream) || client.audience !== undefined) return filled;
    return { resource: parseUrl(expand(upstream.url, this.env)).href.replace(/[?#].*/, ''), ...filled };
  }

  async #exchange(client: TokenRequest, token: Token): Promise<Expiring<string>> {
    const { text, tokenUrl } = await token.forExchange().catch((cause) => {
      throw noToken("the issuer's token endpoint cannot be found", cause);
    });
    const exchanged = await requestToken(tokenUrl, client, { ...EXCHANGE, subject_token: text }, this.env);
    if (exchanged.value === text) throw noToken("the issuer gave back the caller's own, which is never passed on");
    return exchanged;
  }

  async #cached(key: string, request: () => Promise<Expiring<string>>): Promise<Lease> {
    const token = await this.#tokens.get(key, request);
    return { headers: { authorization: `Bearer ${token}` }, discard: () => this.#tokens.forget(key, token) };
  }
}
