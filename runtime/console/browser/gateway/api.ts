import { errorIn } from '../../../client/wire.js';
import { GatewayError, notFound } from '../../../shared/errors.js';
import { type Json, tryParseJson } from '../../../shared/json.js';
import type { Entry } from './types.js';

/** The gateway's own answer did not arrive, so nobody knows what became of the request. */
export class NoAnswer extends Error {}

interface Sending {
  readonly body?: object;
  readonly headers?: Readonly<Record<string, string>>;
  readonly signal?: AbortSignal;
}

/** The public routes, as one key sees them. The key is held here and nowhere else. */
export class Api {
  readonly #key: string | undefined;
  /** Hears that the key was not accepted. */
  onRefused: ((error: GatewayError) => void) | undefined;

  /** `base` ends in a slash. */
  constructor(
    readonly base: string,
    key?: string,
  ) {
    this.#key = key;
  }

  get hasKey(): boolean {
    return this.#key !== undefined;
  }

  /** The entry as it is defined now. */
  async entry(path: string): Promise<Entry> {
    const help = await this.ask<Entry | { kind: 'node' }>(`${path}/~help`);
    if (help.kind === 'node') throw notFound(path);
    return help;
  }

  /** A request with a body is a POST. */
  async ask<Answer>(route: string, sending?: Sending): Promise<Answer> {
    const response = await this.send(route, sending);
    const body = await jsonOf(response);
    if (response.ok && body !== undefined) return body as Answer;
    throw this.failureOf(response, body);
  }

  send(route: string, { body, headers, signal }: Sending = {}): Promise<Response> {
    return fetch(this.base + route, {
      method: body ? 'POST' : 'GET',
      headers: {
        'content-type': 'application/json',
        ...(this.#key && { authorization: `Bearer ${this.#key}` }),
        ...headers,
      },
      body: body && JSON.stringify(body),
      redirect: 'error',
      signal,
    }).catch(unanswered);
  }

  failureOf({ status }: Response, body: Json | undefined): Error {
    const error = errorIn(body);
    if (!error) return new NoAnswer(`The answer (HTTP ${status}) is not the gateway's. Check the proxy, if any.`);
    if (isRefusal(error)) this.onRefused?.(error);
    return error;
  }
}

export async function jsonOf(response: Response): Promise<Json | undefined> {
  return tryParseJson(await response.text().catch(unanswered));
}

export function unanswered(): never {
  throw new NoAnswer('The gateway did not answer.');
}

export function isRefusal(error: unknown): boolean {
  return error instanceof GatewayError && error.code === 'unauthenticated';
}
