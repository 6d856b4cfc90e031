import { PassThrough, type Readable, type Writable } from 'node:stream';
import type { JSONRPCMessage, Server } from '@modelcontextprotocol/server';
import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Core } from '../core/core.js';
import { dropNullArguments } from '../features/tools/mcp.js';
import { timerDelay } from '../shared/timers.js';
import { createMcpServer } from '../transports/mcp-server.js';

interface StdioSession {
  /** Settles when the client has gone, or has closed its end and had all its answers. */
  readonly ended: Promise<void>;
  /** Tells the client that the registry was swapped. */
  announceChange(): void;
}

export async function serveOverStdio(core: Core, input: Readable, output: Writable): Promise<StdioSession> {
  const grant = await core.authenticator.ofCaller(undefined);
  let current = core.project(grant);
  const projection = (): typeof current => {
    if (current.index !== core.index) current = core.project(grant);
    return current;
  };

  // The SDK drops unanswered requests when its input ends, which would leave `echo … | serve --stdio` with nothing.
  const endless = input.pipe(new PassThrough(), { end: false });
  const transport = new StdioServerTransport(endless, output, { maxBufferSize: core.limits.maxBodyBytes });
  let server: Server | undefined;
  serveStdio(
    ({ era }) => {
      server = createMcpServer(core, { projection, era, isConnected: true, canStream: true });
      return server;
    },
    {
      transport,
      onerror: (error) => core.log({ level: 'warn', event: 'protocol_error', cause: withoutQuotes(error) }),
    },
  );
  const deliver = transport.onmessage;
  transport.onmessage = (message) => {
    dropNullArguments(message);
    deliver?.(message);
  };
  return {
    ended: whenEnded(transport, input, core.limits.stopSeconds),
    announceChange: () => void server?.sendToolListChanged().catch(() => {}),
  };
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
