import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { Option } from 'commander';
import { baseOf, isWellFormedKey, notAGateway, readAnswer } from '../client/wire.js';
import { connectionProblem } from '../shared/causes.js';
import { GatewayError, UsageError } from '../shared/errors.js';
import { isObject, type Json } from '../shared/json.js';
import { trimSlashes } from '../shared/paths.js';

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

/** Throws the gateway's own errors as `GatewayError`. Not `fetch`, which gives up on a reply after five minutes. */
export async function askGateway({ url: base }: ClientOptions, request: ClientRequest): Promise<Json> {
  const url = urlOf(base, request);
  const key = process.env.TOOLWRIGHT_KEY?.trim();
  if (key && !isWellFormedKey(key)) throw new UsageError('TOOLWRIGHT_KEY must hold a key and nothing else.');
  const http = await (url.protocol === 'https:' ? import('node:https') : import('node:http'));
  const outgoing = http.request(url, {
    agent: false,
    method: request.body === undefined ? 'GET' : 'POST',
    headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...request.headers },
  });
  let isConnected = false;
  outgoing.once('socket', (socket) =>
    socket.once(url.protocol === 'https:' ? 'secureConnect' : 'connect', () => {
      isConnected = true;
    }),
  );
  let status: number;
  let answer: string;
  try {
    const [incoming] = (await once(outgoing.end(request.body), 'response')) as [IncomingMessage];
    outgoing.on('error', () => {});
    status = incoming.statusCode ?? 0;
    answer = await text(incoming);
  } catch (error) {
    const reason = connectionProblem(error);
    if (isConnected)
      throw new GatewayError('result_unknown', `The gateway at ${url.origin} gave no answer: ${reason}.`);
    throw new GatewayError('unavailable', `Cannot reach ${url.origin}: ${reason}. Start \`serve\`, or set --url.`);
  }
  if (status === 401 && !key)
    throw new GatewayError('unauthenticated', 'This gateway needs a key. Set TOOLWRIGHT_KEY.');
  const body = readAnswer(status, answer);
  if (request.expects && !(isObject(body) && Object.hasOwn(body, request.expects))) throw notAGateway(status);
  return body;
}

function urlOf(base: string, { path = '', route = '', query = {} }: ClientRequest): URL {
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) throw new UsageError('--url must be an http:// or https:// URL.');
  const segments = trimSlashes(path).split('/');
  if (segments.some((segment) => /^\.\.?$|~/.test(segment))) {
    throw new UsageError(`"${path}" is not a path. Write one like billing/refund.`);
  }
  url.pathname = [baseOf(url.pathname), ...segments.map(encodeURIComponent), route].filter(Boolean).join('/');
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, String(value));
  return url;
}
