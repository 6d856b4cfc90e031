// What the http provider and HTTP upstreams share. Node's own errors quote URLs and header values, so none is passed on.

import { readCapped } from '../../shared/capped-body.js';
import { connectionCode, trustAdvice, wasNeverSent } from '../../shared/network.js';
import { type Environment, expand } from '../../shared/variables.js';
import { Failure, tooLarge } from './failure.js';
import type { Secrets } from './secrets.js';

const TLS_ERROR = /CERT|UNABLE_TO_VERIFY|ERR_SSL|ERR_TLS/;
const MAX_ERROR_BYTES = 64 * 1024;

export function parseUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw new Failure('unavailable', 'has a `url` that is not an http or https address');
  }
  if (url.username || url.password) {
    throw new Failure('unavailable', 'has a user name in its `url`; send an Authorization header instead');
  }
  return url;
}

export function expandHeaders(written: Readonly<Record<string, string>> | undefined, env: Environment): Headers {
  const headers = new Headers({ 'user-agent': 'toolwright' });
  for (const [name, value] of Object.entries(written ?? {})) {
    try {
      headers.set(name, expand(value, env));
    } catch {
      throw new Failure('unavailable', `has a character that HTTP does not allow in its header "${name}"`);
    }
  }
  return headers;
}

export function networkFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const cause = (error as Error | undefined)?.cause as Error | undefined;
  if (cause?.message === 'bad port') return new Failure('unavailable', 'is on a port that fetch() refuses to use');
  const code = connectionCode(cause);
  const detail = code ? ` (${code})` : '';
  if (wasNeverSent(cause)) return new Failure('unavailable', `cannot be reached${detail}`);
  return new Failure(
    'result_unknown',
    `${TLS_ERROR.test(detail) ? 'failed in TLS' : 'dropped the connection'}${detail}${trustAdvice(cause)}`,
  );
}

export function readBody(response: Response, maxBytes: number): Promise<Buffer> {
  return readCapped(response, maxBytes, tooLarge);
}

/** Empty if it is huge or broken, since the status already tells what happened. */
export function readErrorText(response: Response, maxBytes = MAX_ERROR_BYTES): Promise<string> {
  return readBody(response, maxBytes).then(
    (body) => new TextDecoder().decode(body),
    () => '',
  );
}

export function mediaTypeOf({ headers }: { readonly headers: Headers }): string {
  return (headers.get('content-type') ?? '').replace(/;.*/, '').trim().toLowerCase();
}

export function describeStatus(response: Response, text: string, secrets: Secrets): string {
  const quoted = mediaTypeOf(response) === 'text/html' ? '' : secrets.quote(text);
  return `answered HTTP ${response.status}${quoted && `: ${quoted}`}`;
}

/**
 * Set where a server turned the request away as too busy. A bare 503 does not count: proxies also send it when a
 * backend dies halfway through a request.
 */
export function busyFailure(response: Response): Failure | undefined {
  const header = response.headers.get('retry-after');
  if (response.status !== 429 && (response.status !== 503 || header === null)) return undefined;
  const waitMs = /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now();
  const retryAfterMs = Number.isNaN(waitMs) ? 1000 : Math.max(0, waitMs);
  const predicate = `is busy (HTTP ${response.status}); try again in ${Math.ceil(retryAfterMs / 1000)} s`;
  return new Failure(response.status === 429 ? 'rate_limited' : 'unavailable', predicate, { retryAfterMs });
}
