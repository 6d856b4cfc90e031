import { Option } from 'commander';
import { bodyOf, isWellFormedKey, notAGateway, Wire } from '../client/wire.js';
import { GatewayError, UsageError } from '../shared/errors.js';
import { isObject, type Json } from '../shared/json.js';
import { connectionProblem, trustAdvice } from '../shared/network.js';
import { trimSlashes } from '../shared/paths.js';
import { readSecret } from '../shared/variables.js';

export interface ClientOptions {
  readonly url: string;
  readonly json?: boolean;
}

export interface ClientRequest {
  /** A tool's or a node's path, as the user wrote it. */
  readonly path?: string;
  readonly route?: string;
  readonly query?: Readonly<Record<string, string | number | undefined>>;
  readonly headers?: Readonly<Record<string, string>>;
  /** Makes it a POST. */
  readonly body?: string;
  /** A property that a gateway's answer has, and that of some other JSON server will lack. */
  readonly expects?: string;
}

export function urlOption(): Option {
  return new Option('--url <url>', 'the gateway; its key is read from TOOLWRIGHT_KEY')
    .env('TOOLWRIGHT_URL')
    .default('http://127.0.0.1:8787');
}

/** Throws the gateway's own errors as `GatewayError`. */
export async function askGateway(options: ClientOptions, request: ClientRequest): Promise<Json> {
  const url = URL.canParse(options.url) ? new URL(options.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new UsageError('--url must be an http:// or https:// URL.');
  const route = routeOf(request, url.searchParams);
  const key = readSecret(process.env, 'TOOLWRIGHT_KEY')?.trim();
  if (key && !isWellFormedKey(key)) throw new UsageError('TOOLWRIGHT_KEY must hold a key and nothing else.');
  const wire = new Wire({
    url: url.href.replace(/[?#].*/, ''),
    key,
    send: (await import('../client/node-send.js')).sendWithNode({ agent: false }),
    explain: (cause, wasNeverSent) =>
      wasNeverSent
        ? `Cannot reach ${url.origin}: ${connectionProblem(cause)}. Start \`serve\`, or set --url.`
        : `The gateway at ${url.origin} gave no answer: ${connectionProblem(cause)}${trustAdvice(cause)}.`,
  });
  const answer = await wire.ask(route, { headers: request.headers, body: request.body });
  if (answer.status === 401 && !key)
    throw new GatewayError('unauthenticated', 'This gateway needs a key. Set TOOLWRIGHT_KEY.');
  const body = bodyOf(answer);
  if (request.expects && !(isObject(body) && Object.hasOwn(body, request.expects))) throw notAGateway(answer.status);
  return body;
}

function routeOf({ path = '', route = '', query = {} }: ClientRequest, search: URLSearchParams): string {
  const segments = trimSlashes(path).split('/');
  if (segments.some((segment) => /^\.\.?$|~/.test(segment))) {
    throw new UsageError(`"${path}" is not a path. Write one like billing/refund.`);
  }
  for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));
  return [...segments.map(encodeURIComponent), route].filter(Boolean).join('/') + (search.size > 0 ? `?${search}` : '');
}
