import type { Progress } from '../../authoring/client-gateway.js';
import { messageOf } from '../../shared/errors.js';
import {
  isDeeperThan,
  isObject,
  type Json,
  type JsonObject,
  numberIn,
  textIn,
  tryParseJson,
  valueAt,
} from '../../shared/json.js';
import { INVALID_PARAMS, METHOD_NOT_FOUND, MODERN_VERSION } from '../../shared/protocol.js';
import type { Upstream } from '../../shared/registry.js';
import { MAX_RESULT_DEPTH } from '../../shared/results.js';
import { briefly, type Deadline } from './deadline.js';
import { quoteLargeNumbers } from './exact-json.js';
import { Failure } from './failure.js';
import { Forwarder } from './forwarder.js';
import { HttpLink } from './http-link.js';
import type { Exchange, Link, LinkOptions, Receiver } from './link.js';
import { StdioLink } from './stdio-link.js';

export interface RequestOptions extends Pick<Exchange, 'headers' | 'recipient'> {
  /** Keeps large integers, as text. Not for a list of tools, where they are the bounds of schemas. */
  readonly isExact?: boolean;
  /** Who caused a request that has no recipient. */
  readonly caller?: string;
}

interface Pending extends RequestOptions {
  readonly method: string;
  resolve(result: JsonObject): void;
  reject(failure: Failure): void;
}

/** JSON-RPC with one upstream: it matches answers to requests, and every rejection is a `Failure`. */
export class Peer implements Receiver {
  readonly link: Link;
  readonly forwarder: Forwarder;
  /** By progress token. */
  readonly progressListeners = new Map<number, (update: Progress) => void>();
  readonly #pending = new Map<number, Pending>();
  readonly #cancellations = new Set<Promise<unknown>>();
  #nextId = 0;

  constructor(
    upstream: Upstream,
    private readonly options: LinkOptions,
    private readonly onResourceUpdated: (params: Json | undefined) => void,
  ) {
    this.forwarder = new Forwarder(upstream, options, () =>
      [...this.#pending.values()].map(({ recipient }) => recipient),
    );
    this.link = 'url' in upstream ? new HttpLink(upstream, options, this) : new StdioLink(upstream, options, this);
  }

  async request(
    method: string,
    params: JsonObject,
    deadline?: Deadline,
    options: RequestOptions = {},
  ): Promise<JsonObject> {
    if (deadline?.signal.aborted) throw deadline.failure('unavailable');
    const { loss } = this.link;
    if (loss) throw new Failure('unavailable', loss.message, { isSessionExpired: true });
    const id = this.#nextId++;
    const { headers, recipient } = options;
    this.forwarder.noteRequest(method, recipient?.caller ?? options.caller);
    const connection = new AbortController();
    const hangUp = (): void => connection.abort();
    const giveUp = (): void => {
      this.#pending.get(id)?.reject((deadline as Deadline).failure('result_unknown'));
      if (method === 'initialize') hangUp();
      else void this.#cancel(id).then(hangUp);
    };
    const answer = new Promise<JsonObject>((resolve, reject) =>
      this.#pending.set(id, { ...options, method, resolve, reject }),
    );
    const exchange = { signal: connection.signal, headers, recipient, isWaiting: () => this.#pending.has(id) };
    const sending = this.link
      .send({ jsonrpc: '2.0', id, method, params }, exchange)
      .catch((failure) => this.#pending.get(id)?.reject(failure));
    deadline?.signal.addEventListener('abort', giveUp);
    try {
      return await answer;
    } finally {
      this.#pending.delete(id);
      deadline?.signal.removeEventListener('abort', giveUp);
      // The server should now end its stream. Cutting it at once would cost a connection that could be used again.
      void briefly(sending).then(hangUp);
    }
  }

  receive(text: string, exchange?: Exchange): boolean {
    const parsed = tryParseJson(text);
    const exactly = (index: number): JsonObject => {
      const quoted = quoteLargeNumbers(text);
      return [quoted === text ? parsed : JSON.parse(quoted)].flat()[index];
    };
    for (const [index, message] of [parsed].flat().entries()) {
      if (!isObject(message)) continue;
      if (message.method !== undefined) this.#hear(message, exchange);
      else this.#settle(message, () => exactly(index));
    }
    return parsed !== undefined;
  }

  failAll(failure: Failure): void {
    for (const { reject } of this.#pending.values()) reject(failure);
  }

  async close(): Promise<void> {
    this.failAll(new Failure('result_unknown', 'was disconnected'));
    await Promise.all(this.#cancellations);
    await this.link.close();
  }

  async #cancel(requestId: number): Promise<void> {
    // From 2026-07-28 on, closing the request's stream is what cancels it.
    if (this.link instanceof HttpLink && this.link.protocolVersion === MODERN_VERSION) return;
    const sent = briefly(this.link.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } }));
    this.#cancellations.add(sent);
    await sent;
    this.#cancellations.delete(sent);
  }

  #hear(heard: JsonObject, exchange: Exchange | undefined): void {
    const { id, method, params } = heard;
    if (id !== undefined && id !== null) {
      const answer = method === 'ping' ? Promise.resolve({}) : this.forwarder.ask(heard, exchange?.recipient);
      answer
        .then(
          (result) => this.link.send({ jsonrpc: '2.0', id, result }),
          (error) =>
            this.link.send({ jsonrpc: '2.0', id, error: { code: METHOD_NOT_FOUND, message: messageOf(error) } }),
        )
        .catch(() => {});
    }
    if (method === 'notifications/message') this.forwarder.log(params, exchange?.recipient);
    if (method === 'notifications/resources/updated') this.onResourceUpdated(params);
    if (method !== 'notifications/progress' || !isObject(params)) return;
    const { progressToken, progress, total, message } = params;
    if (typeof progress !== 'number') return;
    this.progressListeners.get(numberIn(progressToken))?.({
      progress,
      ...(typeof total === 'number' && { total }),
      ...(typeof message === 'string' && { message }),
    });
  }

  #settle({ id, result, error }: JsonObject, exactly: () => JsonObject): void {
    const key = numberIn(id);
    const pending = this.#pending.get(key);
    if (!pending) return;
    this.#pending.delete(key);
    if (isDeeperThan(result, MAX_RESULT_DEPTH))
      pending.reject(new Failure('result_unknown', `sent a result that nests deeper than ${MAX_RESULT_DEPTH} levels`));
    else if (isObject(error)) pending.reject(this.#refusal(error, pending.method));
    else if (isObject(result)) pending.resolve(pending.isExact ? (exactly().result as JsonObject) : result);
    else pending.reject(new Failure('result_unknown', 'sent an answer that is not valid MCP: it holds no result'));
  }

  #refusal(error: JsonObject, method: string): Failure {
    const code = numberIn(error.code);
    const words = this.options.secrets.quote(textIn(error.message).replace(/^(?:MCP error -?\d+: )+/, ''));
    const hint =
      code === INVALID_PARAMS && method === 'tools/call' ? ' (the tool may be missing, denied or changed there)' : '';
    const versions = valueAt(error, ['data', 'supported']);
    const supportedVersions = Array.isArray(versions) ? versions : undefined;
    return new Failure('tool_error', `answered with error ${code}${hint}: ${words}`, {
      rpcCode: code,
      supportedVersions,
      elicitations: valueAt(error, ['data', 'elicitations']),
    });
  }
}
