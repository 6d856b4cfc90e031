import { setTimeout as sleep } from 'node:timers/promises';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ErrorCode, type JSONRPCMessage, type RequestId } from '@modelcontextprotocol/sdk/types.js';
import { tryParseJson, valueAt } from '../../shared/json.js';
import type { Upstream } from '../../shared/registry.js';
import { expand } from '../../shared/variables.js';
import { Failure } from './failure.js';
import type { Link, LinkOptions } from './link.js';
import {
  busyFailure,
  cappedBody,
  describeStatus,
  expandHeaders,
  mediaTypeOf,
  networkFailure,
  parseUrl,
  readBody,
  readErrorText,
} from './network.js';

/** A request that awaits its response. */
interface Exchange {
  readonly id: RequestId;
  readonly controller: AbortController;
  isStreamed?: boolean;
  /** Set while the server would resume the response's stream. */
  lastEventId?: string;
}

const FAREWELL_MS = 2000;

/**
 * Streamable HTTP. By itself the SDK's transport reads responses of any size, leaves a request waiting when its stream
 * breaks, and keeps the socket of a cancelled one, so this follows each request through the `fetch` that it uses.
 */
export class HttpLink implements Link {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  loss?: Failure;
  readonly #transport: StreamableHTTPClientTransport;
  readonly #exchanges = new Map<unknown, Exchange>();
  readonly #cancellations = new Set<Promise<unknown>>();
  #closing: Promise<void> | undefined;

  constructor(
    upstream: Extract<Upstream, { url: unknown }>,
    private readonly options: LinkOptions,
  ) {
    this.#transport = new StreamableHTTPClientTransport(parseUrl(expand(upstream.url, options.env)), {
      requestInit: { headers: expandHeaders(upstream.headers, options.env) },
      fetch: (url, init = {}) => (init.method === 'GET' ? this.#resume(url, init) : this.#request(url, init)),
    });
    this.#transport.onmessage = (message): void => {
      if (!('method' in message)) this.#settle(message.id);
      this.onmessage?.(message);
    };
  }

  start(): Promise<void> {
    return this.#transport.start();
  }

  setProtocolVersion(version: string): void {
    this.#transport.setProtocolVersion(version);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!('method' in message)) return this.#transport.send(message);
    if (message.method === 'notifications/cancelled') return this.#cancel(message, message.params?.requestId);
    if (!('id' in message)) return this.#transport.send(message);
    const exchange: Exchange = { id: message.id, controller: new AbortController() };
    this.#exchanges.set(exchange.id, exchange);
    const onresumptiontoken = (eventId: string): void => {
      exchange.lastEventId = eventId;
    };
    try {
      await this.#transport.send(message, { onresumptiontoken });
    } catch (error) {
      this.#exchanges.delete(exchange.id);
      throw error;
    }
    // A plain response has been delivered by now, unless it was to some other request.
    if (!exchange.isStreamed) this.#fail(exchange, new Failure('result_unknown', 'sent no answer to the request'));
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const isLost = this.loss !== undefined;
    this.loss ??= new Failure('result_unknown', 'was disconnected');
    this.onclose?.();
    await Promise.all(this.#cancellations);
    if (!isLost) await briefly(this.#transport.terminateSession());
    for (const { controller } of this.#exchanges.values()) controller.abort();
    await this.#transport.close();
  }

  #settle(id: unknown): void {
    const exchange = this.#exchanges.get(id);
    this.#exchanges.delete(id);
    // The server should now end the stream. Cutting it at once would cost a connection that could be used again.
    if (exchange?.isStreamed) setTimeout(() => exchange.controller.abort(), FAREWELL_MS).unref();
  }

  async #cancel(notification: JSONRPCMessage, id: unknown): Promise<void> {
    const exchange = this.#exchanges.get(id);
    this.#exchanges.delete(id);
    const sent = briefly(this.#transport.send(notification));
    this.#cancellations.add(sent);
    await sent;
    this.#cancellations.delete(sent);
    exchange?.controller.abort();
  }

  async #request(url: string | URL, init: RequestInit): Promise<Response> {
    const message = typeof init.body === 'string' ? JSON.parse(init.body) : {};
    const isRequest = 'method' in message && 'id' in message;
    const exchange = isRequest ? this.#exchanges.get(message.id) : undefined;
    if (isRequest && !exchange) throw new Failure('unavailable', 'was not asked, since the call was cancelled');
    try {
      const response = await fetch(url, { ...init, signal: exchange?.controller.signal ?? init.signal });
      if (response.status >= 400) return await this.#refused(response, exchange);
      if (response.ok && exchange) return await this.#answered(response, exchange);
      // A redirect, which the SDK follows within the origin only, or the receipt for a notification.
      await response.body?.cancel();
      return new Response(null, response);
    } catch (error) {
      throw networkFailure(error);
    }
  }

  async #answered(response: Response, exchange: Exchange): Promise<Response> {
    const type = mediaTypeOf(response);
    if (type === 'text/event-stream') return this.#streamed(response, exchange);
    if (type !== 'application/json') {
      await response.body?.cancel();
      const shown = this.options.secrets.quote(type) || 'no content';
      throw new Failure('result_unknown', `answered HTTP ${response.status} with ${shown}, which is not MCP`);
    }
    return new Response(await readBody(response, this.options.maxResponseBytes), response);
  }

  async #refused(response: Response, exchange: Exchange | undefined): Promise<Response> {
    const { status } = response;
    const text = await readErrorText(response);
    const isOwnError = exchange !== undefined && isErrorFor(text, exchange.id);
    // The specification says 404. Servers built from the SDK's examples say 400.
    const isForgotten = status === 404 || (status === 400 && !isOwnError && /session|not initialized/i.test(text));
    if (isForgotten && this.#transport.sessionId !== undefined) {
      this.loss ??= new Failure('unavailable', `ended the session (HTTP ${status})`, { isSessionExpired: true });
      throw this.loss;
    }
    const busy = busyFailure(response);
    if (busy) throw busy;
    if (isOwnError) return new Response(text, { headers: { 'content-type': 'application/json' } });
    if (status === 401 || status === 403) {
      throw new Failure('unavailable', `refused the credentials in its \`headers\` (HTTP ${status})`);
    }
    const code = status === 413 ? 'invalid_argument' : status < 500 ? 'unavailable' : 'result_unknown';
    throw new Failure(code, describeStatus(response, text, this.options.secrets));
  }

  /** The SDK asks for the rest of a broken stream, or for the standing stream, which carries nothing for a gateway. */
  async #resume(url: string | URL, init: RequestInit): Promise<Response> {
    const notOffered = new Response(null, { status: 405 });
    const eventId = new Headers(init.headers).get('last-event-id');
    const exchange = [...this.#exchanges.values()].find(({ lastEventId }) => lastEventId === eventId);
    if (!exchange) return notOffered;
    exchange.lastEventId = undefined;
    const signal = exchange.controller.signal;
    const response = await fetch(url, { ...init, signal, redirect: 'error' }).catch(() => undefined);
    if (response?.status === 200) return this.#streamed(response, exchange);
    this.#fail(exchange, brokenStream());
    return notOffered;
  }

  #streamed(response: Response, exchange: Exchange): Response {
    exchange.isStreamed = true;
    const chunks = cappedBody(response, this.options.maxResponseBytes);
    const pull = async (stream: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      let failure: Failure | undefined;
      try {
        const { done, value } = await chunks.next();
        if (!done) return stream.enqueue(value);
      } catch (error) {
        if (error instanceof Failure) failure = error;
      }
      stream.close();
      // By then the SDK has parsed the last events, which may hold the response.
      setImmediate(() => {
        if (failure || exchange.lastEventId === undefined) this.#fail(exchange, failure ?? brokenStream());
      });
    };
    return new Response(new ReadableStream({ pull }), response);
  }

  /** Answers a request in the server's stead, which is the only way to end just one of the client's requests. */
  #fail({ id, controller }: Exchange, failure: Failure): void {
    if (!this.#exchanges.delete(id)) return;
    controller.abort();
    const error = { code: ErrorCode.ConnectionClosed, message: failure.message, data: failure };
    this.onmessage?.({ jsonrpc: '2.0', id, error });
  }
}

function brokenStream(): Failure {
  return new Failure('result_unknown', 'dropped the connection before it answered');
}

function isErrorFor(text: string, id: RequestId): boolean {
  const message = tryParseJson(text);
  return valueAt(message, ['id']) === id && valueAt(message, ['error']) !== undefined;
}

/** For a courtesy, whose failure changes nothing. */
function briefly(courtesy: Promise<unknown>): Promise<unknown> {
  return Promise.race([courtesy.catch(() => {}), sleep(FAREWELL_MS, undefined, { ref: false })]);
}
