import type { Dispatcher } from 'undici';
import { lazy, memoise } from '../../shared/lazy.js';
import { wasNeverSent } from '../../shared/network.js';
import type { Environment } from '../../shared/variables.js';
import { Failure } from './failure.js';
import { proxyFor } from './proxy-choice.js';

const loadUndici = lazy(() => import('undici'));
const agentsOf = memoise((_env: Environment) => new Map<string, Dispatcher>());

/** `fetch`, through the proxy that the environment names for this URL, if any. It follows no redirect. */
export async function fetchVia(env: Environment, url: URL, init: RequestInit): Promise<Response> {
  const uri = proxyFor(env, url);
  if (uri === undefined) return fetch(url, { ...init, redirect: 'manual' });
  const undici = await loadUndici();
  // Plain HTTP is forwarded and not tunnelled, since proxies tend to allow tunnels to port 443 alone.
  const dispatcher = agentsOf(env).get(uri) ?? new undici.ProxyAgent({ uri, proxyTunnel: false });
  agentsOf(env).set(uri, dispatcher);
  const options = { ...init, headers: [...new Headers(init.headers)], redirect: 'manual', dispatcher };
  return (undici.fetch as unknown as typeof fetch)(url, options as never).catch((error) => {
    throw proxyFailure(error.cause) ?? error;
  });
}

/** Set where the request cannot have got past the proxy. */
function proxyFailure(cause: (Error & { code?: string; cause?: Error }) | undefined): Failure | undefined {
  const status = /^Proxy [\w ]+ \((\d+)\)/.exec(cause?.cause?.message ?? cause?.message ?? '')?.[1];
  if (status) return new Failure('unavailable', `cannot be reached, since the proxy answered HTTP ${status}`);
  if (cause?.code !== 'UND_ERR_PRX_CONN' && !wasNeverSent(cause)) return undefined;
  const code = cause?.code ? ` (${cause.code})` : '';
  return new Failure('unavailable', `cannot be reached${code}; check HTTP_PROXY, HTTPS_PROXY and NO_PROXY too`);
}
