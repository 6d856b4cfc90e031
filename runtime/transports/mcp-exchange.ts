// What a session id adds to an HTTP request before 2026-07-28: its client can cancel it, and can be spoken to meanwhile.

import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { type HttpReply, type HttpRequest, jsonReply, withHeaders } from '../core/http.js';
import { isObject, type Json, valueAt } from '../shared/json.js';
import { lazy } from '../shared/lazy.js';
import { REQUEST_CANCELLED } from '../shared/protocol.js';
import { cancelElsewhere, requestKey, runningIn } from './mcp-cancellation.js';
import type { Line } from './mcp-line.js';
import { acceptsStream, isRequestId } from './mcp-messages.js';
import { Outlet, STREAM_HEADERS } from './mcp-outlet.js';
import { newSessionId, SESSION_HEADER, sessionOf } from './mcp-session.js';

const loadLine = lazy(() => import('./mcp-line.js'));

export interface Exchange {
  /** Aborted on a cancellation, and when the caller goes away. */
  readonly signal: () => AbortSignal;
  /** Gives undefined unless the session id was given to this caller. */
  readonly line?: () => Promise<Line | undefined>;
}

/** Serves a message in its session, if it has one, and acts on any cancellations and answers that it holds. */
export function withSession(
  core: Core,
  view: View,
  request: HttpRequest,
  body: Json,
  serve: (exchange: Exchange) => Promise<HttpReply>,
): Promise<HttpReply> {
  const alone = { signal: request.signal };
  if (isObject(body) && body.method === 'initialize')
    return serve(alone).then((reply) => withSessionId(core, view, body, reply));
  const session = request.header(SESSION_HEADER);
  if (!session) return serve(alone);
  if (!isObject(body) || !isRequestId(body.id) || body.method === undefined)
    return takeMessages(core, view, request, session, [body].flat()).then(() => serve(alone));

  const { id } = body;
  const cancellation = new Cancellation(request);
  return new Promise((resolve, reject) => {
    const forget = runningIn(core).add(requestKey(session, view.caller.identity.id, id), {
      startedAt: performance.now(),
      cancel() {
        cancellation.abort();
        outlet.cut(cancelledReply(request, id));
      },
    });
    const outlet = new Outlet({ id, reply: resolve, fail: reject, onEnd: forget, onGone: () => cancellation.abort() });
    const line = lazy(async () => (await loadLine()).openLine(core, view, request, outlet));
    serve({ signal: cancellation.signal, line }).then(
      (reply) => outlet.end(reply),
      (error) => outlet.fail(error),
    );
  });
}

async function takeMessages(
  core: Core,
  view: View,
  request: HttpRequest,
  session: string,
  messages: Json[],
): Promise<void> {
  const caller = view.caller.identity.id;
  let elsewhere: string | undefined;
  for (const message of messages.filter(isObject)) {
    if (message.method === undefined) await (await loadLine()).takeAnswer(core, view, request, message);
    const id = message.method === 'notifications/cancelled' && valueAt(message, ['params', 'requestId']);
    const key = isRequestId(id) && requestKey(session, caller, id);
    if (key && !runningIn(core).cancel(key)) elsewhere = key;
  }
  // However many it holds, one request writes at most one cancellation to the store.
  if (elsewhere && (await sessionOf(core, view, request))) await cancelElsewhere(core, caller, elsewhere);
}

/** Most calls never ask for the signal, which is not free. */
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

async function withSessionId(core: Core, view: View, initialize: Json, reply: HttpReply): Promise<HttpReply> {
  if (reply.status !== 200) return reply;
  const id = await newSessionId(core, view, valueAt(initialize, ['params', 'capabilities']));
  return withHeaders(reply, { [SESSION_HEADER]: id, 'access-control-expose-headers': SESSION_HEADER });
}

/** A cancelled request gets no response, and only a stream can end without one. */
function cancelledReply(request: HttpRequest, id: string | number): HttpReply {
  return acceptsStream(request)
    ? { status: 200, headers: STREAM_HEADERS }
    : jsonReply({ jsonrpc: '2.0', id, error: { code: REQUEST_CANCELLED, message: 'The request was cancelled.' } });
}
