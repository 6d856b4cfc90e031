// The one client of the plain HTTP routes. The typed client, the commands, devices and the console all ask through it.

import { type ErrorBody, GatewayError } from '../shared/errors.js';
import { isObject, type Json, tryParseJson } from '../shared/json.js';
import { wasNeverSent } from '../shared/network.js';

export interface WireRequest {
  /** Default: POST where there is a body, and GET otherwise. */
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal?: AbortSignal;
}

/** Moves the bytes. Like `fetch`, it rejects with the network's own error as the `cause` of another. */
export type Send = (url: string, request: WireRequest) => Promise<{ status: number; text: string }>;

interface WireOptions {
  readonly url: string;
  readonly key: string | undefined;
  readonly send: Send;
  /** Words a request that got no answer, for the people who use this client. */
  explain(cause: unknown, wasNeverSent: boolean): string;
}

export interface Answer {
  readonly status: number;
  /** Undefined unless it is JSON. */
  readonly body: Json | undefined;
  /** Set if the body is a gateway's own error. */
  readonly error: GatewayError | undefined;
}

export class Wire {
  /** With no slash at its end. The URL that `serve` prints will do as well as the base. */
  readonly base: string;
  readonly #options: WireOptions;

  constructor(options: WireOptions) {
    this.base = options.url.replace(/(\/(~|%7E)mcp)?\/*$/i, '');
    this.#options = options;
  }

  /** Throws only if no answer arrives: `unavailable` with proof that nothing was sent, or else `result_unknown`. */
  async ask(route: string, request: WireRequest = {}): Promise<Answer> {
    const { key, send, explain } = this.#options;
    const { method = request.body === undefined ? 'GET' : 'POST' } = request;
    const headers = {
      'content-type': 'application/json',
      ...(key && { authorization: `Bearer ${key}` }),
      ...request.headers,
    };
    const { status, text } = await send(`${this.base}/${route}`, { ...request, method, headers }).catch((error) => {
      if (request.signal?.aborted) throw error;
      // A host's own `fetch` may throw anything, at any point, so an error without a cause proves nothing.
      const isUnsent = wasNeverSent(error?.cause);
      const message = explain(error?.cause ?? error, isUnsent);
      throw new GatewayError(isUnsent ? 'unavailable' : 'result_unknown', message, { cause: error });
    });
    const body = tryParseJson(text);
    return { status, body, error: status < 300 ? undefined : errorIn(body) };
  }
}

export function sendWith(fetch: (request: Request) => Promise<Response>, init?: RequestInit): Send {
  // Not async, so that a request which cannot even be built is not taken for one that got no answer.
  return (url, request) =>
    fetch(new Request(url, { ...init, ...request })).then(async (response) => ({
      status: response.status,
      text: await response.text(),
    }));
}

export function isWellFormedKey(key: string): boolean {
  return /^[!-~]+$/.test(key);
}

/** The body of a success. Throws anything else as `GatewayError`. */
export function bodyOf({ status, body, error }: Answer): Json {
  if (status < 300 && body !== undefined) return body;
  // A proxy's error page says nothing about whether the call ran.
  throw error ?? notAGateway(status);
}

/** Other servers use codes such as `unavailable` too, without the promise that nothing ran, so all fields must fit. */
export function errorIn(body: Json | undefined): GatewayError | undefined {
  if (!isObject(body) || typeof body.code !== 'string' || typeof body.message !== 'string') return undefined;
  const { code, message, retryable, operationId, requestId, retryAfterSeconds } = body as unknown as ErrorBody;
  if (typeof retryable !== 'boolean') return undefined;
  return new GatewayError(code, message, { operationId, requestId, retryAfterSeconds });
}

export function notAGateway(status: number): GatewayError {
  const message = `The answer, with status ${status}, is not a Toolwright gateway's. Check the URL.`;
  return new GatewayError('result_unknown', message);
}
