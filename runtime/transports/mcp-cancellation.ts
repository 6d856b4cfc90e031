// Before 2026-07-28, a client cancels in a request of its own, which names the call only by its JSON-RPC id. Every
// client counts those from the same start, and many may share a key. So `initialize` hands out a random session id,
// which is stored nowhere and serves only to tell clients apart. Where they cannot be told apart, nothing is cancelled.

import { randomUUID } from 'node:crypto';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { type HttpReply, type HttpRequest, jsonReply, withHeaders } from '../core/http.js';
import { isObject, type Json, valueAt } from '../shared/json.js';
import { memoise } from '../shared/lazy.js';
import { acceptsStream, isRequestId } from './mcp-messages.js';

const SESSION_HEADER = 'mcp-session-id';
const REQUEST_CANCELLED = -32800;

type Serve = (signal: () => AbortSignal) => Promise<HttpReply>;

/** How to cancel each request that this process is serving, by session, caller and request id. */
const runningIn = memoise((_core: Core) => new Map<string, Set<() => void>>());

/** Serves a message so that its own client can cancel it, and acts on any cancellation that it holds. */
export function withCancellation(
  core: Core,
  view: View,
  request: HttpRequest,
  body: Json,
  serve: Serve,
): Promise<HttpReply> {
  if (isObject(body) && body.method === 'initialize') return serve(request.signal).then(withSessionId);
  const session = request.header(SESSION_HEADER);
  if (!session) return serve(request.signal);

  const running = runningIn(core);
  const keyOf = (id: Json | undefined): string => JSON.stringify([session, view.caller.identity.id, id]);
  for (const message of [body].flat()) {
    if (!isObject(message) || message.method !== 'notifications/cancelled') continue;
    const id = valueAt(message, ['params', 'requestId']);
    const [cancel, another] = (isRequestId(id) && running.get(keyOf(id))) || [];
    if (!another) cancel?.();
  }
  if (!isObject(body) || !isRequestId(body.id) || body.method === undefined) return serve(request.signal);

  const { id } = body;
  const key = keyOf(id);
  const cancellation = new Cancellation(request);
  return new Promise((resolve, reject) => {
    const cancel = (): void => {
      resolve(cancelledReply(request, id));
      cancellation.abort();
    };
    const namesakes = (running.get(key) ?? new Set()).add(cancel);
    running.set(key, namesakes);
    const forget = (): void => {
      if (namesakes.delete(cancel) && namesakes.size === 0) running.delete(key);
    };
    serve(cancellation.signal).then(
      (reply) => resolve(whenSent(reply, cancellation.signal, forget)),
      (error) => {
        forget();
        reject(error);
      },
    );
  });
}

/** Aborts on a cancellation or when the caller goes away. Most calls never ask for the signal, which is not free. */
class Cancellation {
  #controller: AbortController | undefined;

  constructor(private readonly request: HttpRequest) {}

  readonly signal = (): AbortSignal => {
    if (this.#controller) return this.#controller.signal;
    this.#controller = new AbortController();
    const closed = this.request.signal();
    if (closed.aborted) this.#controller.abort();
    else closed.addEventListener('abort', () => this.abort(), { once: true });
    return this.#controller.signal;
  };

  abort(): void {
    this.#controller ??= new AbortController();
    this.#controller.abort();
  }
}

function withSessionId(reply: HttpReply): HttpReply {
  if (reply.status !== 200) return reply;
  return withHeaders(reply, { [SESSION_HEADER]: randomUUID(), 'access-control-expose-headers': SESSION_HEADER });
}

/** A cancelled request gets no response, and only a stream can end without one. */
function cancelledReply(request: HttpRequest, id: string | number): HttpReply {
  return acceptsStream(request)
    ? { status: 200, headers: { 'content-type': 'text/event-stream', 'cache-control': 'no-store' } }
    : jsonReply({ jsonrpc: '2.0', id, error: { code: REQUEST_CANCELLED, message: 'The request was cancelled.' } });
}

/** A call whose reply is a stream goes on until that stream ends. */
function whenSent(reply: HttpReply, signal: () => AbortSignal, done: () => void): HttpReply {
  if (!(reply.body instanceof ReadableStream) || signal().aborted) {
    done();
    return reply;
  }
  signal().addEventListener('abort', done, { once: true });
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  reply.body.pipeTo(writable).then(done, done);
  return { ...reply, body: readable };
}
