import { type Readable, Transform, type Writable } from 'node:stream';
import type { JSONRPCMessage, Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { type Listener, listenersOf, type Notice, notificationOf } from '../core/listeners.js';
import { MAX_SUBSCRIPTIONS, type Subscriber } from '../core/mcp.js';
import { textIn, valueAt } from '../shared/json.js';
import { markInexact } from '../shared/numbers.js';
import type { LogMessage } from '../shared/recipient.js';
import { timerDelay } from '../shared/timers.js';
import { depthRefusal, dropNullArguments, MAX_UNREAD_BYTES } from '../transports/mcp-messages.js';
import { createMcpServer } from '../transports/mcp-server.js';

const RETRY_MS = 1000;

interface StdioSession {
  /** Settles when the client has gone, or has closed its end and had all its answers. */
  readonly ended: Promise<void>;
  /** Ends each `subscriptions/listen` with its result. */
  close(): Promise<void>;
}

export async function serveOverStdio(core: Core, input: Readable, output: Writable): Promise<StdioSession> {
  const capabilities = await core.mcpCapabilities();
  const view = async (): Promise<View> => core.viewOf(await core.authenticator.ofCaller(undefined));
  const mayNotify = (): boolean => output.writableLength < MAX_UNREAD_BYTES;

  // The SDK drops unanswered requests when its input ends, which would leave `echo … | serve --stdio` with nothing.
  const endless = input.pipe(markingLines(core.limits.maxBodyBytes), { end: false });
  const transport = new StdioServerTransport(endless, output, { maxBufferSize: core.limits.maxBodyBytes });
  let stopNotices: (() => void) | undefined;
  let hasListened = false;
  /** The URIs that listens have named, which upstreams must be asked about. */
  const listened = new Set<string>();
  const connection = serveStdio(
    ({ era }) => {
      const subscriptions = new Set<string>();
      const server = createMcpServer(core, { capabilities, view, era, isConnected: true, mayNotify, subscriptions });
      // A client may probe for one era and then settle on the other.
      stopNotices?.();
      const log = async (message: LogMessage): Promise<void> => {
        if (mayNotify()) await server.sendLoggingMessage(message).catch(() => {});
      };
      // From 2026-07-28 on, the SDK passes on only what the client listens for.
      stopNotices = notifyThrough(
        core,
        server,
        view,
        era === 'modern' ? { has: () => true, values: () => listened.values() } : subscriptions,
        era === 'legacy' ? log : undefined,
      );
      return server;
    },
    {
      transport,
      onerror: (error) => core.log({ level: 'warn', event: 'protocol_error', cause: withoutQuotes(error) }),
    },
  );
  const deliver = transport.onmessage;
  transport.onmessage = (message) => {
    const refusal = depthRefusal(message);
    if (refusal && 'method' in message) {
      const error = { code: refusal.code, message: refusal.message };
      return void ('id' in message && transport.send({ jsonrpc: '2.0', id: message.id, error }).catch(() => {}));
    }
    dropNullArguments(message);
    hasListened ||= 'method' in message && message.method === 'subscriptions/listen';
    const uris = valueAt(message, ['params', 'notifications', 'resourceSubscriptions']);
    for (const uri of Array.isArray(uris) ? uris : []) if (listened.size < MAX_SUBSCRIPTIONS) listened.add(textIn(uri));
    deliver?.(message);
  };
  return {
    ended: whenEnded(transport, input, core.limits.stopSeconds),
    async close() {
      if (!hasListened) return;
      // The answers of the last calls go first.
      await new Promise(setImmediate);
      await connection.close();
    },
  };
}

/** Returns the function that ends it. The client is not kept waiting meanwhile, even while the store cannot be read. */
function notifyThrough(
  core: Core,
  server: Server,
  view: () => Promise<View>,
  subscriber: Subscriber,
  log?: (message: LogMessage) => Promise<void>,
): () => void {
  const notify = (notice: Notice): void => void server.notification(notificationOf(notice)).catch(() => {});
  let listener: Listener | undefined;
  let isWanted = core.limits.maxStreams > 0;
  const start = async (): Promise<void> => {
    try {
      const first = isWanted && !core.stopping.aborted && (await view());
      if (!first || !isWanted) return;
      listener = listenersOf(core).add({ view: first, subscriber, notify, log, onEnd() {} });
      await listener.start();
    } catch {
      // The client's own requests fail for the same reason, and are logged.
      setTimeout(start, RETRY_MS).unref();
    }
  };
  void start();
  return () => {
    isWanted = false;
    listener?.end();
  };
}

/** The SDK parses each line itself, so the numbers that it would round are marked on their way to it. */
function markingLines(maxBytes: number): Transform {
  // As Latin-1, each byte is one character, and passes through unchanged.
  let unfinished = '';
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      const lines = chunk.toString('latin1').split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() as string;
      for (const line of lines) this.push(`${markInexact(line)}\n`, 'latin1');
      // The SDK ends the connection for a line this long, once it is given it.
      if (unfinished.length > maxBytes) {
        this.push(unfinished, 'latin1');
        unfinished = '';
      }
      done();
    },
  });
}

/** Parsers and the SDK go on to quote the message that they could not use, arguments and all. */
function withoutQuotes({ name, message }: Error): string {
  return name === 'Error' ? message.replace(/:.*/s, '') : 'A line was not a JSON-RPC message.';
}

function whenEnded(transport: StdioServerTransport, input: Readable, patienceSeconds: number): Promise<void> {
  return new Promise((resolve) => {
    const unanswered = new Set<unknown>();
    let hasInputEnded = false;
    const settle = (id?: unknown): void => {
      unanswered.delete(id);
      if (hasInputEnded && unanswered.size === 0) resolve();
    };
    const { onmessage, onclose } = transport;
    const send = transport.send.bind(transport);
    transport.onmessage = (message: JSONRPCMessage) => {
      if ('method' in message) {
        if (message.method === 'notifications/cancelled') settle(message.params?.requestId);
        else if ('id' in message && message.method !== 'subscriptions/listen') unanswered.add(message.id);
      }
      onmessage?.(message);
    };
    transport.send = async (message) => {
      await send(message);
      if (!('method' in message)) settle(message.id);
    };
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
    input.once('end', () => {
      setTimeout(resolve, timerDelay(patienceSeconds * 1000)).unref();
      setImmediate(() => {
        hasInputEnded = true;
        settle();
      });
    });
  });
}
