// The router's own request and reply. They are lighter than `Request` and `Response`, which cost more than a call.

import type { CallRequest } from '../call/call.js';
import type { Credentials } from '../identity/authenticator.js';
import { type ErrorCode, GatewayError, messageOf } from '../shared/errors.js';
import type { Json } from '../shared/json.js';
import { markedJsonOf, markInexact } from '../shared/numbers.js';

export interface HttpRequest extends Credentials {
  readonly method: string;
  /** Still percent-encoded. */
  readonly path: string;
  readonly query: string;
  /** The bytes, or what the host's middleware made of them. Throws `BodyTooLarge` as soon as the limit is passed. */
  read(maxBytes: number): Promise<HttpBody>;
  /** Aborted when the caller goes away. */
  readonly signal: () => AbortSignal;
  /** Set for a request to `~round`, whose client can be asked. */
  readonly round?: Pick<CallRequest, 'answers' | 'capabilities' | 'log'>;
  /** True once the host's server has been closed, which waits for every open stream. */
  isClosing?(): boolean;
}

export type HttpBody = Uint8Array | { readonly parsed: unknown };

export interface HttpReply {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | readonly Uint8Array[] | ReadableStream<Uint8Array>;
  /** Sent as `X-Request-Id`. It is apart from `headers`, since each copy of those costs a call about 2%. */
  readonly requestId?: string;
}

/** All that an adapter sends, in a new object. */
export function headersOf({ headers, requestId }: HttpReply): Record<string, string> {
  return requestId === undefined ? { ...headers } : { 'x-request-id': requestId, ...headers };
}

export type HttpHandler = (request: HttpRequest) => Promise<HttpReply>;

export const JSON_HEADERS = { 'content-type': 'application/json', 'cache-control': 'no-store' };

const STATUS: Readonly<Record<ErrorCode, number>> = {
  invalid_argument: 400,
  unauthenticated: 401,
  permission_denied: 403,
  not_found: 404,
  conflict: 409,
  tool_error: 422,
  rate_limited: 429,
  internal: 500,
  result_unknown: 502,
  unavailable: 503,
  timeout: 504,
};

export class BodyTooLarge extends GatewayError {
  constructor(maxBytes: number) {
    super('invalid_argument', `The request body is larger than the limit of ${maxBytes} bytes.`);
  }
}

export function jsonReply(value: unknown, status = 200): HttpReply {
  return { status, headers: JSON_HEADERS, body: JSON.stringify(value) };
}

export function errorReply(error: GatewayError, requestId: string): HttpReply {
  const reply = jsonReply({ ...error.toJSON(), requestId }, error instanceof BodyTooLarge ? 413 : STATUS[error.code]);
  const challenge = error.challenge ?? (error.code === 'unauthenticated' && 'Bearer');
  if (challenge) return withHeaders(reply, { 'www-authenticate': challenge });
  return error.retryable ? withHeaders(reply, { 'retry-after': `${error.retryAfterSeconds ?? 1}` }) : reply;
}

export function methodNotAllowed(allow: string, requestId: string): HttpReply {
  const error = new GatewayError('invalid_argument', `This route takes only ${allow} requests.`);
  return withHeaders(jsonReply({ ...error.toJSON(), requestId }, 405), { allow });
}

export function withHeaders(reply: HttpReply, headers: HttpReply['headers']): HttpReply {
  return { ...reply, headers: { ...reply.headers, ...headers } };
}

/** Also drops a byte order mark. */
const utf8 = new TextDecoder('utf-8', { fatal: true });

export function toHeaders(headers: Readonly<Record<string, string | string[] | undefined>>): Headers {
  const present = Object.entries(headers).filter(([name, value]) => value !== undefined && !name.startsWith(':'));
  return new Headers(present.map(([name, value]): [string, string] => [name, String(value)]));
}

/** Undefined for an empty body. A number that would be rounded is marked, for `checkArguments` to refuse. */
export function parseBody(body: HttpBody): Json | undefined {
  try {
    const text = 'parsed' in body ? markedJsonOf(body.parsed) : markInexact(utf8.decode(body));
    return text.trim() === '' ? undefined : JSON.parse(text);
  } catch (error) {
    throw new GatewayError('invalid_argument', `The request body is not valid JSON: ${messageOf(error)}.`);
  }
}

export function queryValue({ query }: HttpRequest, name: string): string | undefined {
  return query === '' ? undefined : (new URLSearchParams(query).get(name) ?? undefined);
}

/** Text other than digits is left as it is, for whoever checks the value to refuse. */
export function queryNumber(request: HttpRequest, name: string): number | string | undefined {
  const text = queryValue(request, name);
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : text;
}
