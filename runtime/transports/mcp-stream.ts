// `GET /~mcp`: the stream on which a session hears of changes, before 2026-07-28. Each event's id holds the versions of
// the client's lists. So a client that reconnects, to any replica, hears of the lists that changed in between.

import { isWanted } from '../call/log-messages.js';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { type HttpReply, type HttpRequest, methodNotAllowed } from '../core/http.js';
import { type Listener, listenersOf, notificationOf, type Versions } from '../core/listeners.js';
import { versionOfRequest } from '../core/mcp-versions.js';
import { relayOf } from '../core/relay.js';
import { memoise } from '../shared/lazy.js';
import { acceptsStream, MAX_UNREAD_BYTES } from './mcp-messages.js';
import { KEEP_ALIVE_MS, STREAM_HEADERS } from './mcp-outlet.js';
import { levelTopic, sessionOf } from './mcp-session.js';

/** Earlier clients take an event without data for a fault. */
const FIRST_WITH_EMPTY_EVENTS = '2025-11-25';
const EVENT_ID = /^\d+(,(tools|resources|prompts)=[\w-]+)*$/;

const streamsIn = memoise((_core: Core) => new Map<string, Listener>());

export async function serveStream(core: Core, request: HttpRequest, view: View): Promise<HttpReply> {
  const session = core.limits.maxStreams > 0 && acceptsStream(request) && (await sessionOf(core, view, request));
  if (!session) return methodNotAllowed('POST', view.request.id);
  const streams = streamsIn(core);
  // A client that reconnects may be the first to know that its last stream is dead.
  streams.get(session.key)?.end();

  let controller: ReadableStreamDefaultController<Uint8Array> | undefined;
  let keepAlive: NodeJS.Timeout | undefined;
  let eventCount = Date.now();
  const write = (text: string): void => {
    if (Number(controller?.desiredSize) > 0) controller?.enqueue(Buffer.from(text));
    else listener.end();
  };
  const send = (data: string): void => {
    const versions = Object.entries(listener.versions).map((pair) => pair.join('='));
    write(`id: ${[eventCount++, ...versions]}\ndata: ${data}\n\n`);
  };
  const listener = listenersOf(core).add({
    view,
    credentials: request,
    subscriber: session.key,
    notify: (notice) => send(JSON.stringify({ jsonrpc: '2.0', ...notificationOf(notice) })),
    async log(params) {
      if (isWanted(params.level, await relayOf(core).get(levelTopic(session), 'level')))
        send(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/message', params }));
    },
    onEnd() {
      if (streams.get(session.key) === listener) streams.delete(session.key);
      clearInterval(keepAlive);
      controller?.close();
      controller = undefined;
    },
  });
  streams.set(session.key, listener);
  const body = new ReadableStream<Uint8Array>(
    {
      start(started) {
        controller = started;
      },
      cancel() {
        controller = undefined;
        listener.end();
      },
    },
    new ByteLengthQueuingStrategy({ highWaterMark: MAX_UNREAD_BYTES }),
  );
  keepAlive = setInterval(() => write(': keep-alive\n\n'), KEEP_ALIVE_MS).unref();
  const gone = request.signal();
  if (gone.aborted) listener.end();
  gone.addEventListener('abort', () => listener.end());
  await listener.start(versionsIn(request.header('last-event-id')));
  // Some hosts send the headers only with the first bytes.
  if (versionOfRequest(request.header('mcp-protocol-version')) >= FIRST_WITH_EMPTY_EVENTS) send('');
  else write(': open\n\n');
  return { status: 200, headers: STREAM_HEADERS, body };
}

function versionsIn(eventId = ''): Versions | undefined {
  if (!EVENT_ID.test(eventId)) return undefined;
  const [, ...pairs] = eventId.split(',');
  return Object.fromEntries(pairs.map((pair) => pair.split('=')));
}
