import { sendWithNode } from '../../client/node-send.js';
import { type Answer, isWellFormedKey, notAGateway, Wire } from '../../client/wire.js';
import { UsageError } from '../../shared/errors.js';
import { isObject, type JsonObject } from '../../shared/json.js';
import { connectionProblem, trustAdvice } from '../../shared/network.js';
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
  readonly #wire: Wire;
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
    const send = sendWithNode({ timeout: SILENCE_MS });
    const explain = (cause: unknown): string => connectionProblem(cause) + trustAdvice(cause);
    this.#wire = new Wire({ url: parsed.origin + parsed.pathname, key: key.trim(), send, explain });
    this.url = this.#wire.base;
    this.#device = device;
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

  async #post(route: string, body: string, signal: AbortSignal): Promise<JsonObject> {
    const answer = await this.#wire.ask(`~device/${route}`, { body, signal });
    if (answer.status !== 200) throw failureOf(answer);
    if (!isObject(answer.body)) throw notAGateway(200);
    return answer.body;
  }
}

function failureOf({ status, error }: Answer): Error {
  if (error?.code === 'unauthenticated' || error?.code === 'permission_denied')
    return new Refusal('key', error.message);
  if (error?.code === 'invalid_argument') return new Refusal('request', error.message);
  if (status === 413) return new Refusal('request', 'It is larger than the limit on a request body.');
  const hint = status === 404 ? " Check the URL, which must include the gateway's --base." : '';
  return new Error(`HTTP ${status}.${error ? ` ${error.message}` : ''}${hint}`);
}
