import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { baseOf, errorIn, isWellFormedKey, notAGateway } from '../../client/wire.js';
import { type GatewayError, UsageError } from '../../shared/errors.js';
import { isObject, type JsonObject, tryParseJson } from '../../shared/json.js';
import { MAX_POLL_MS, type Poll, type PollAnswer, PROTOCOL, type Report } from '../protocol.js';

const SILENCE_MS = MAX_POLL_MS + 5000;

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
    if (typeof key !== 'string' || !isWellFormedKey(key.trim())) {
      throw new UsageError('The key is empty, or holds a space or a character that no key has.');
    }
    this.url = parsed.origin + baseOf(parsed.pathname);
    this.#device = device;
    this.#headers = { authorization: `Bearer ${key.trim()}`, 'content-type': 'application/json' };
  }

  async poll(poll: Omit<Poll, 'protocol' | 'device'>, signal: AbortSignal): Promise<PollAnswer> {
    const answer = await this.#post('poll', this.#encode(poll), signal);
    if (!Array.isArray(answer.assignments) || !Array.isArray(answer.cancel)) throw notAGateway(200);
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
    if (typeof (await this.#post('report', body, signal)).settled !== 'boolean') throw notAGateway(200);
  }

  #encode(message: object): string {
    return JSON.stringify({ protocol: PROTOCOL, device: this.#device, ...message });
  }

  // Not `fetch`, which costs more than all the rest of a device's work, and cannot time out on silence alone.
  async #post(route: string, body: string, signal: AbortSignal): Promise<JsonObject> {
    const send = this.url.startsWith('https:') ? https.request : http.request;
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const options = { method: 'POST', headers: this.#headers, timeout: SILENCE_MS, signal };
      const request = send(`${this.url}/~device/${route}`, options, resolve);
      request.on('timeout', () => request.destroy(new Error(`No answer for ${SILENCE_MS / 1000} seconds.`)));
      request.on('error', reject);
      request.end(body);
    });
    const answer = tryParseJson(await text(response));
    if (response.statusCode !== 200) throw failureOf(response.statusCode, errorIn(answer));
    if (!isObject(answer)) throw notAGateway(200);
    return answer;
  }
}

function failureOf(status: number | undefined, error: GatewayError | undefined): Error {
  if (error?.code === 'unauthenticated' || error?.code === 'permission_denied')
    return new Refusal('key', error.message);
  if (error?.code === 'invalid_argument') return new Refusal('request', error.message);
  if (status === 413) return new Refusal('request', 'It is larger than the limit on a request body.');
  const hint = status === 404 ? " Check the URL, which must include the gateway's --base." : '';
  return new Error(`HTTP ${status}.${error ? ` ${error.message}` : ''}${hint}`);
}
