import { setTimeout as sleep } from 'node:timers/promises';
import { isObject, type Json, type JsonObject, tryParseJson, valueAt } from '../../shared/json.js';
import { MODERN_VERSION } from '../../shared/protocol.js';
import type { Upstream } from '../../shared/registry.js';
import { expand } from '../../shared/variables.js';
import { briefly, FAREWELL_MS } from './deadline.js';
import { EventStream, isEventStream, messagesIn, opensWithEndpoint } from './event-stream.js';
import { Failure } from './failure.js';
import { credentialsFailure, statusFailure } from './http-refusals.js';
import type { Exchange, Link, LinkOptions, Receiver } from './link.js';
import {
  busyFailure,
  expandHeaders,
  mediaTypeOf,
  networkFailure,
  parseUrl,
  readBody,
  readErrorText,
} from './network.js';
import { fetchVia } from './proxy.js';

const MAX_REDIRECTS = 5;
const NOT_JSON =
  'sent an answer that is not valid MCP: it is not JSON. Check that the server prints no warnings into it';
const SSE_ONLY =
  'speaks only HTTP+SSE, the transport of MCP 2024-11-05. Give the `url` of its Streamable HTTP endpoint, which is ' +
  'often /mcp, or run a bridge to stdio as its `command`';

/** Streamable HTTP. It opens a standing stream only where questions, logs or updates are passed on. */
export class HttpLink implements Link {
  loss?: Failure;
  protocolVersion?: string;
  readonly #url: URL;
  readonly #headers: Headers;
  /** Ends the messages that are not requests. */
  readonly #closed = new AbortController();
  #sessionId: string | undefined;
  #isListening = false;
  #closing: Promise<void> | undefined;

  constructor(
    upstream: Extract<Upstream, { url: unknown }>,
    private readonly options: LinkOptions,
    private readonly receiver: Receiver,
  ) {
    this.#url = parseUrl(expand(upstream.url, options.env));
    this.#headers = expandHeaders(upstream.headers, options.env);
  }

  async send(message: JsonObject, exchange?: Exchange): Promise<void> {
    try {
      const response = await this.#post(message, exchange);
      // The id of a reply is the server's own, and may equal that of a request which is waiting.
      if (!response.ok) await this.#refused(response, exchange ? message : {});
      else if (!exchange) await response.body?.cancel();
      else if (isEventStream(response)) await this.#follow(response, exchange);
      else await this.#readJson(response);
    } catch (error) {
      throw networkFailure(error);
    }
    if (exchange?.isWaiting()) throw new Failure('result_unknown', 'sent no answer to the request');
  }

  /** Many servers send a call's questions here, and would wait in vain if nobody listened. */
  async listen(): Promise<void> {
    if (this.#isListening) return;
    this.#isListening = true;
    const { signal } = this.#closed;
    const open = (): Promise<Response> => this.#fetch('GET', { accept: 'text/event-stream' }, signal);
    const follow = async (opening: Promise<Response>): Promise<void> => {
      let response = await opening;
      while (response.status === 200 && isEventStream(response)) {
        const stream = new EventStream(this.options.maxResponseBytes, (data) => this.receiver.receive(data));
        await stream.read(response).catch(() => {});
        await sleep(stream.retryMs, undefined, { signal, ref: false });
        response = await open();
      }
      await response.body?.cancel();
    };
    const first = open();
    const end = (): void => {
      this.#isListening = false;
    };
    follow(first).then(end, end);
    await briefly(first);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const hasSession = this.#sessionId !== undefined && !this.loss;
    this.loss ??= new Failure('result_unknown', 'was disconnected');
    this.#closed.abort();
    if (hasSession)
      await briefly(this.#fetch('DELETE', {}, AbortSignal.timeout(FAREWELL_MS)).then(({ body }) => body?.cancel()));
  }

  async #post(message: JsonObject, exchange?: Exchange): Promise<Response> {
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      ...(this.protocolVersion === MODERN_VERSION && { 'mcp-method': String(message.method), ...exchange?.headers }),
    };
    const response = await this.#fetch('POST', headers, (exchange ?? this.#closed).signal, JSON.stringify(message));
    if (response.ok) this.#sessionId = response.headers.get('mcp-session-id') || this.#sessionId;
    return response;
  }

  async #fetch(method: string, own: Record<string, string>, signal?: AbortSignal, body?: string): Promise<Response> {
    const headers = new Headers(this.#headers);
    for (const [name, value] of Object.entries({ ...this.options.leasedHeaders?.(), ...own })) headers.set(name, value);
    if (this.#sessionId) headers.set('mcp-session-id', this.#sessionId);
    if (this.protocolVersion) headers.set('mcp-protocol-version', this.protocolVersion);
    let url = this.#url;
    for (let redirects = 0; ; redirects++) {
      const response = await fetchVia(this.options.env, url, { method, headers, body, signal });
      const target = redirects < MAX_REDIRECTS && redirectWithinOrigin(url, response);
      if (!target) return response;
      await response.body?.cancel();
      url = target;
    }
  }

  async #readJson(response: Response): Promise<void> {
    const type = mediaTypeOf(response);
    if (type !== 'application/json') {
      await response.body?.cancel();
      const shown = this.options.secrets.quote(type) || 'no content';
      throw new Failure('result_unknown', `answered HTTP ${response.status} with ${shown}, which is not MCP`);
    }
    const text = new TextDecoder().decode(await readBody(response, this.options.maxResponseBytes));
    if (!this.receiver.receive(text)) throw new Failure('result_unknown', NOT_JSON);
  }

  /** Reads a stream, and asks for the rest as often as it ends without the answer. */
  async #follow(first: Response, exchange: Exchange): Promise<void> {
    const { signal, isWaiting } = exchange;
    const stream = new EventStream(this.options.maxResponseBytes, (data) => this.receiver.receive(data, exchange));
    for (let response: Response | undefined = first; response?.status === 200 && isEventStream(response); ) {
      await stream.read(response);
      if (!isWaiting()) return;
      if (!stream.lastEventId) break;
      await sleep(stream.retryMs, undefined, { signal });
      const headers = { accept: 'text/event-stream', 'last-event-id': stream.lastEventId };
      response = await this.#fetch('GET', headers, signal).catch(() => undefined);
    }
    throw new Failure('result_unknown', 'dropped the connection before it answered');
  }

  async #refused(response: Response, { id, method }: JsonObject): Promise<void> {
    const { status } = response;
    // Read whole, since an answer that is overlooked would make a call that has run look refused.
    const text = await readErrorText(response, this.options.maxResponseBytes);
    const own = (isEventStream(response) ? messagesIn(text) : [text]).find((each) => isAnswerTo(id, each));
    const isOwnError = own !== undefined && isObject(valueAt(JSON.parse(own), ['error']));
    if (own !== undefined && !isOwnError) return void this.receiver.receive(own);
    if (await this.#hasForgotten(status, text, isOwnError)) {
      this.loss ??= new Failure('unavailable', `ended the session (HTTP ${status})`, { isSessionExpired: true });
      // An error that answers this very request, and not about its session, may come from a tool that has run.
      if (!isOwnError || /session/i.test(text)) throw this.loss;
    }
    const busy = busyFailure(response);
    if (busy) throw busy;
    const isChallenge = !isOwnError || response.headers.has('www-authenticate');
    if ((status === 401 || status === 403) && isChallenge) {
      throw credentialsFailure(response, this.#headers, this.options.leasedHeaders?.() !== undefined);
    }
    if (isOwnError) return void this.receiver.receive(own);
    if (method === 'initialize' && [400, 404, 405].includes(status) && (await this.#isSseOnly())) {
      throw new Failure('unavailable', SSE_ONLY);
    }
    throw statusFailure(response, text, this.options.secrets);
  }

  async #hasForgotten(status: number, text: string, isOwnError: boolean): Promise<boolean> {
    if (this.#sessionId === undefined) return false;
    // The specification says 404. Servers built from the SDK's examples say 400.
    if (status !== 404) return status === 400 && !isOwnError && /session|not initialized/i.test(text);
    const errorIn = (body: string): unknown => valueAt(tryParseJson(body), ['error', 'message']);
    if (!isOwnError && (errorIn(text) === undefined || /session/i.test(text))) return true;
    // Some servers send their own errors as 404 too. Only one about the session is the same for any request.
    const ping = { jsonrpc: '2.0', id: 'session-check', method: 'ping' };
    const exchange = { signal: AbortSignal.timeout(FAREWELL_MS), isWaiting: () => false };
    const response = await this.#post(ping, exchange).catch(() => undefined);
    return (
      response !== undefined && errorIn(await readErrorText(response)) === errorIn(text) && response.status === 404
    );
  }

  #isSseOnly(): Promise<boolean> {
    return this.#fetch('GET', { accept: 'text/event-stream' }, AbortSignal.timeout(FAREWELL_MS))
      .then(opensWithEndpoint)
      .catch(() => false);
  }
}

/** Some servers send a number's id back as a string. */
function isAnswerTo(id: Json | undefined, text: string): boolean {
  const message = tryParseJson(text);
  if (id === undefined || !isObject(message) || (message.id !== id && message.id !== String(id))) return false;
  return isObject(message.error) || isObject(message.result);
}

/** Only 307 and 308 keep the method, and the headers must not leave the host. */
function redirectWithinOrigin(from: URL, { status, headers }: Response): URL | undefined {
  const location = headers.get('location');
  if ((status !== 307 && status !== 308) || location === null || !URL.canParse(location, from.href)) return undefined;
  const to = new URL(location, from);
  const isUpgrade = to.protocol === 'https:' && to.host === from.host && to.port === '';
  return (to.origin === from.origin || isUpgrade) && !to.username && !to.password ? to : undefined;
}
