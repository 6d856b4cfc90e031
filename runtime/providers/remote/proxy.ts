import { lazy, memoise } from '../../shared/lazy.js';
import { wasNeverSent } from '../../shared/network.js';
import type { Environment } from '../../shared/variables.js';
import { Failure } from './failure.js';

type Fetch = (url: URL, init: RequestInit) => Promise<Response>;

/** `fetch`, through the proxy that the environment names for this URL, if any. It follows no redirect. */
export async function fetchVia(env: Environment, url: URL, init: RequestInit): Promise<Response> {
  const send = await fetchFor(env)();
  return send(url, { ...init, redirect: 'manual' });
}

const fetchFor = memoise((env: Environment) =>
  lazy(async (): Promise<Fetch> => {
    const [httpProxy, httpsProxy] = [addressIn(env, 'HTTP_PROXY'), addressIn(env, 'HTTPS_PROXY')];
    if (!httpProxy && !httpsProxy) return (url, init) => fetch(url, init);
    const undici = await import('undici');
    const noProxy = settingOf(env, 'NO_PROXY');
    // Plain HTTP is forwarded and not tunnelled, since proxies tend to allow tunnels to port 443 alone.
    const dispatcher = new undici.EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy, proxyTunnel: false });
    return (url, { headers, ...init }) =>
      (undici.fetch as unknown as Fetch)(url, {
        ...init,
        headers: [...new Headers(headers)],
        dispatcher,
      } as never).catch((error) => {
        throw proxyFailure(error.cause) ?? error;
      });
  }),
);

function settingOf(env: Environment, name: string): string {
  return (env[name.toLowerCase()] || env[name] || '').trim();
}

/** No message quotes the address, which may hold a password. */
function addressIn(env: Environment, name: string): string {
  const written = settingOf(env, name);
  const address = written === '' || written.includes('://') ? written : `http://${written}`;
  if (address === '' || (/^https?:/i.test(address) && URL.canParse(address))) return address;
  throw new Failure('unavailable', `cannot be reached, since ${name} is not an http or https address`);
}

/** Set where the request cannot have got past the proxy. */
function proxyFailure(cause: (Error & { code?: string; cause?: Error }) | undefined): Failure | undefined {
  const status = /^Proxy [\w ]+ \((\d+)\)/.exec(cause?.cause?.message ?? cause?.message ?? '')?.[1];
  if (status) return new Failure('unavailable', `cannot be reached, since the proxy answered HTTP ${status}`);
  if (cause?.code !== 'UND_ERR_PRX_CONN' && !wasNeverSent(cause)) return undefined;
  const code = cause?.code ? ` (${cause.code})` : '';
  return new Failure('unavailable', `cannot be reached${code}; check HTTP_PROXY, HTTPS_PROXY and NO_PROXY too`);
}
