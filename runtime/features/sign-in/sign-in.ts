import { type HttpReply, type HttpRequest, jsonReply, withHeaders } from '../../core/http.js';
import { ResourceServer } from '../../identity/tokens/resource-server.js';
import type { Check } from '../../shared/check.js';
import { GatewayError, messageOf } from '../../shared/errors.js';
import type { Log } from '../../shared/log.js';
import type { Send } from '../../shared/oauth.js';
import type { Registry } from '../../shared/registry.js';
import type { AuthSettings } from '../../shared/registry-auth.js';
import type { Environment } from '../../shared/variables.js';
import { issuerProblems, unmatchedGlobs } from './verify.js';

/** The metadata is public, and a client in a browser reads it before anyone has allowed its origin. */
const CORS = {
  'access-control-allow-origin': '*',
  'access-control-allow-methods': 'GET',
  'access-control-allow-headers': '*',
};

/** One registry's `auth`. If its settings cannot be used, tokens get 503 and stored keys still work. */
export class SignIn {
  readonly #server: ResourceServer | undefined;
  readonly #problem: string | undefined;

  constructor(auth: AuthSettings, env: Environment) {
    try {
      this.#server = new ResourceServer(auth, env, senderFor(env));
    } catch (error) {
      this.#problem = messageOf(error);
    }
  }

  server(): ResourceServer {
    if (this.#server) return this.#server;
    const message = 'Sign-in is not set up correctly. The cause is in the log.';
    throw new GatewayError('unavailable', message, { cause: this.#problem });
  }

  logProblem(log: Log): void {
    if (this.#problem) log({ level: 'error', event: 'sign_in_failed', cause: this.#problem });
  }

  serveMetadata({ method, path }: HttpRequest): HttpReply | undefined {
    const metadata = this.server().metadataAt(path);
    if (!metadata) return undefined;
    if (method === 'OPTIONS') return { status: 204, headers: CORS };
    return method === 'GET' || method === 'HEAD' ? withHeaders(jsonReply(metadata), CORS) : undefined;
  }

  checks(registry: Registry): Check[] {
    const server = this.#server;
    const run = async () =>
      server ? [...unmatchedGlobs(server, registry), ...(await issuerProblems(server))] : [String(this.#problem)];
    return [{ group: 'issuers', name: 'auth', run }];
  }
}

/** The code for proxies needs Node, so it is loaded only where the environment names one. */
function senderFor(env: Environment): Send {
  if (!Object.keys(env).some((name) => /^https?_proxy$/i.test(name))) {
    return (url, init) => fetch(url, { ...init, redirect: 'manual' });
  }
  return async (url, init) => (await import('../../providers/remote/proxy.js')).fetchVia(env, url, init);
}
