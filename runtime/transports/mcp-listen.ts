// `subscriptions/listen` over HTTP. The SDK checks the request and words the stream, and a listener decides what it says.

import { createMcpHandler, type Server, type ServerEvent } from '@modelcontextprotocol/server';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import type { HttpRequest } from '../core/http.js';
import { type Listener, listenersOf, type Notice } from '../core/listeners.js';
import { MAX_SUBSCRIBED_URI_LENGTH, MAX_SUBSCRIPTIONS } from '../core/mcp.js';
import { asGatewayError, errorLine } from '../shared/errors.js';
import { type JsonObject, valueAt } from '../shared/json.js';
import { INTERNAL_ERROR, INVALID_PARAMS } from '../shared/protocol.js';
import { idOf } from './mcp-messages.js';

interface ListenRequest {
  readonly view: View;
  readonly request: HttpRequest;
  readonly forwarded: Request;
  readonly body: JsonObject;
  createServer(): Server;
  mayNotify(bytes: number): boolean;
}

export async function listen(core: Core, asked: ListenRequest): Promise<Response> {
  const { view, request, forwarded, body, createServer, mayNotify } = asked;
  const id = idOf(body);
  const refusal = (code: number, message: string): Response =>
    Response.json({ jsonrpc: '2.0', id, error: { code, message } });
  const named = valueAt(body, ['params', 'notifications', 'resourceSubscriptions']);
  const uris = Array.isArray(named) ? named.filter((uri) => typeof uri === 'string') : [];
  if (uris.length > MAX_SUBSCRIPTIONS || uris.some(({ length }) => length > MAX_SUBSCRIBED_URI_LENGTH)) {
    const limit = `${MAX_SUBSCRIPTIONS} URIs of ${MAX_SUBSCRIBED_URI_LENGTH} characters`;
    return refusal(INVALID_PARAMS, `A stream can follow at most ${limit}.`);
  }

  let hear: ((event: ServerEvent) => void) | undefined;
  let listener: Listener | undefined;
  let hasEnded = false;
  const bus = {
    publish() {},
    subscribe(subscriber: (event: ServerEvent) => void) {
      hear = subscriber;
      return () => listener?.end();
    },
  };
  const handler = createMcpHandler(createServer, { legacy: 'reject', bus });
  try {
    listener = listenersOf(core).add({
      view,
      credentials: request,
      subscriber: new Set(uris),
      notify(notice) {
        // A client that has stopped reading learns from the end of its stream that it has missed something.
        if (mayNotify(JSON.stringify([id, notice]).length)) hear?.(eventOf(notice));
        else listener?.end();
      },
      onEnd() {
        hasEnded = true;
        if (hear) void handler.close();
      },
    });
    // Before the acknowledgement, so that every later change is heard.
    await listener.start();
  } catch (error) {
    return refusal(INTERNAL_ERROR, errorLine(asGatewayError(error)));
  }
  try {
    return await handler.fetch(forwarded, { parsedBody: body });
  } finally {
    if (!hear) listener.end();
    else if (hasEnded) void handler.close();
  }
}

function eventOf(notice: Notice): ServerEvent {
  return 'uri' in notice
    ? { kind: 'resource_updated', ...notice }
    : ({ kind: `${notice.list}_list_changed` } as ServerEvent);
}
