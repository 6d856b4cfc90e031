import { messageOf, UsageError } from '../errors.js';
import { isObject, type JsonObject } from '../json.js';
import { MAX_POLL_MS, type Poll, type PollAnswer, PROTOCOL, type Report } from './protocol.js';

const PATIENCE_MS = MAX_POLL_MS + 10_000;
const SLOWEST_BYTES_PER_MS = 10;

/** The gateway's own verdict on a request, which sending it again would not change. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly about: 'key' | 'request';

  constructor(about: 'key' | 'request', message: string) {
    super(message);
    this.about = about;
  }
}

/** The device's two requests. Any error but a `Refusal` is worth another try. */
export class GatewayLink {
  readonly url: string;
  readonly #device: string;
  readonly #headers: Record<string, string>;
  #maxReportBytes = Number.POSITIVE_INFINITY;

  constructor(url: string, key: string, device: string) {
    const parsed = URL.canParse(url) ? new URL(url) : undefined;
    if (!parsed || !/^https?:$/.test(parsed.protocol) || parsed.username || parsed.password) {
      throw new UsageError(
        "The gateway's URL must start with http:// or https:// and hold no credentials, as in https://tools.example.com.",
      );
    }
    // Checked here, because the error that `fetch` would throw quotes the key.
    if (typeof key !== 'string' || !/^[!-~]+$/.test(key.trim())) {
      throw new UsageError('The key is empty, or holds a space or a character that no key has.');
    }
    this.url = parsed.origin + parsed.pathname.replace(/(\/(~|%7E)mcp)?\/*$/i, '');
    this.#device = device;
    this.#headers = { authorization: `Bearer ${key.trim()}`, 'content-type': 'application/json' };
  }

  async poll(poll: Omit<Poll, 'protocol' | 'device'>, signal: AbortSignal): Promise<PollAnswer> {
    const answer = await this.#post('poll', this.#encode(poll), signal);
    if (!Array.isArray(answer.assignments) || !Array.isArray(answer.cancel)) throw notAGateway();
    if (typeof answer.maxReportBytes === 'number') this.#maxReportBytes = answer.maxReportBytes;
    return answer as unknown as PollAnswer;
  }

  async report(report: Omit<Report, 'protocol' | 'device'>, signal: AbortSignal): Promise<void> {
    const body = this.#encode(report);
    const bytes = Buffer.byteLength(body);
    // A server may hang up on a body that is too large, which would look like a network fault for ever.
    if (bytes > this.#maxReportBytes) {
      throw new Refusal(
        'request',
        `It takes ${bytes} bytes, and the limit on a request body is ${this.#maxReportBytes}.`,
      );
    }
    // Only a gateway's answer lets the device forget: a 200 from a captive portal must not.
    if (typeof (await this.#post('report', body, signal)).settled !== 'boolean') throw notAGateway();
  }

  #encode(message: object): string {
    return JSON.stringify({ protocol: PROTOCOL, device: this.#device, ...message });
  }

  async #post(route: string, body: string, signal: AbortSignal): Promise<JsonObject> {
    signal.throwIfAborted();
    const request = new AbortController();
    const abort = (): void => request.abort(new Error('no answer in time'));
    const timer = setTimeout(abort, PATIENCE_MS + body.length / SLOWEST_BYTES_PER_MS);
    signal.addEventListener('abort', abort);
    try {
      const response = await fetch(`${this.url}/~device/${route}`, {
        method: 'POST',
        headers: this.#headers,
        body,
        redirect: 'error',
        signal: request.signal,
      }).catch((error: Error) => {
        const cause = error.cause instanceof AggregateError ? error.cause.errors[0] : error.cause;
        throw new Error(messageOf(cause ?? error));
      });
      // Large arguments may take long to arrive; `fetch` itself gives up on a body that stalls.
      clearTimeout(timer);
      const answer: unknown = await response.json().catch(() => undefined);
      if (!response.ok) throw failureOf(response.status, isObject(answer) ? answer : {});
      if (!isObject(answer)) throw notAGateway();
      return answer;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
    }
  }
}

function failureOf(status: number, { code, message }: JsonObject): Error {
  if (code === 'unauthenticated' || code === 'permission_denied') return new Refusal('key', String(message));
  if (code === 'invalid_argument') return new Refusal('request', String(message));
  if (status === 413) return new Refusal('request', 'It is larger than the limit on a request body.');
  const hint = status === 404 ? " Check the URL, which must include the gateway's --base." : '';
  return new Error(`HTTP ${status}.${typeof message === 'string' ? ` ${message}` : ''}${hint}`);
}

function notAGateway(): Error {
  return new Error('The answer is not that of a Toolwright gateway.');
}
