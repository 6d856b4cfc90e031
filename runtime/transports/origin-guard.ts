import type { HttpRequest } from '../core/http.js';
import type { GatewayOptions } from '../core/options.js';
import { GatewayError, shorten, UsageError } from '../shared/errors.js';

const HOST = /^(\[[\da-f:.]+\]|[\w.-]+)(?::\d{1,5})?$/i;
const IP_ADDRESS = /^(\[.*\]|\d{1,3}(\.\d{1,3}){3})$/;

/** Keeps web pages from reaching the gateway through a user's browser, directly or by DNS rebinding. */
export class OriginGuard {
  readonly #hosts: ReadonlySet<string>;
  readonly #origins: ReadonlySet<string>;

  constructor({ allowedHosts = [], allowedOrigins = [] }: Pick<GatewayOptions, 'allowedHosts' | 'allowedOrigins'>) {
    this.#hosts = new Set(allowedHosts.map(parseAllowedHost));
    this.#origins = new Set(allowedOrigins.map(parseAllowedOrigin));
  }

  /** Throws for a request to refuse. Returns the origin if it is another site's, which needs CORS headers. */
  check(request: HttpRequest, publicHost?: string): string | undefined {
    const host = request.header('host')?.toLowerCase() ?? '';
    const name = HOST.exec(host)?.[1];
    if (name === undefined || !(name === publicHost || this.#answersTo(name))) {
      throw refusal('Host', host, 'Name it with --allow-host, or in `allowedHosts`.');
    }
    const origin = request.header('origin');
    if (origin === undefined) return undefined;
    if (this.#origins.has(origin)) return origin;
    const url = URL.canParse(origin) ? new URL(origin) : undefined;
    // A proxy may have replaced the Host header, so an allowed host's own pages are let in too.
    if (url?.host === host) return undefined;
    if (url?.port === '' && (url.hostname === publicHost || this.#hosts.has(url.hostname))) return undefined;
    throw refusal('Origin', origin, 'Name it with --allow-origin, or in `allowedOrigins`.');
  }

  #answersTo(name: string): boolean {
    // Rebinding needs a name, so an address is safe.
    return name === 'localhost' || IP_ADDRESS.test(name) || this.#hosts.has(name) || this.#hosts.has('*');
  }
}

function refusal(header: string, value: string, fix: string): GatewayError {
  return new GatewayError(
    'permission_denied',
    `The ${header} ${JSON.stringify(shorten(value))} is not allowed. ${fix}`,
  );
}

function parseAllowedHost(text: string): string {
  const name = text === '*' ? text : HOST.exec(text)?.[1];
  if (name === undefined) throw new UsageError(`"${text}" is not a host name. Write one like tools.example.com.`);
  return name.toLowerCase();
}

function parseAllowedOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.host || url.host.includes('*')) {
    throw new UsageError(`"${text}" is not an origin. Write one like https://app.example.com.`);
  }
  return `${url.protocol}//${url.host}`;
}
