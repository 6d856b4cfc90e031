import { CLIENT_CAPABILITIES_META_KEY, type RequestMethod, Server } from '@modelcontextprotocol/server';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { isInputRequired, type McpCapability, type McpRequest, PRIVATE } from '../core/mcp.js';
import { finishRounds } from '../core/mcp-rounds.js';
import { type Json, valueAt } from '../shared/json.js';
import { RESOURCE_NOT_FOUND } from '../shared/protocol.js';
import type { Line } from './mcp-line.js';
import { serverInfo } from './mcp-messages.js';

interface ServerSetup {
  readonly capabilities: readonly McpCapability[];
  readonly view: () => View | Promise<View>;
  readonly era: 'legacy' | 'modern';
  /** True on stdio, where the server can speak first. */
  readonly isConnected: boolean;
  /** Says whether an update of about this size may be sent, and counts it as sent if so. */
  readonly mayNotify: (bytes: number) => boolean;
  /** On stdio: the URIs that the client has subscribed to. */
  readonly subscriptions?: Set<string>;
  /** On HTTP, where the server sees no handshake. */
  readonly protocolVersion?: string;
  /** On HTTP before 2026-07-28, where the server cannot speak to the client by itself. */
  readonly line?: () => Promise<Line | undefined>;
}

/** Cheap enough to make for each request, since it registers no entries. */
export function createMcpServer(core: Core, setup: ServerSetup): Server {
  const { capabilities, view, era, isConnected, mayNotify, protocolVersion, line } = setup;
  const { registry } = core.catalog;
  const methods = capabilities.flatMap((capability) => Object.entries(capability.methods));
  const server = new Server(serverInfo(registry), {
    instructions: registry.instructions,
    capabilities: {
      ...Object.fromEntries(capabilities.map((capability) => [capability.name, declared(core, capability)])),
      logging: {},
    },
    cacheHints: Object.fromEntries(
      methods.flatMap(([name, method]) => (method.hasCacheHints ? [[name, PRIVATE]] : [])),
    ),
  });
  if (line) {
    server.setRequestHandler('logging/setLevel', async ({ params }) => {
      await (await line())?.setLogLevel(params.level);
      return {};
    });
  }
  const isModern = era === 'modern';
  for (const [name, method] of methods) {
    server.setRequestHandler(name as RequestMethod, async ({ params = {} }, { mcpReq }) => {
      const envelope: Readonly<Record<string, unknown>> | undefined = mcpReq.envelope;
      const fits = (message: object): boolean => mayNotify(Buffer.byteLength(JSON.stringify(message)));
      const request: McpRequest = {
        id: mcpReq.id,
        params,
        meta: mcpReq._meta,
        inputResponses: mcpReq.inputResponses,
        requestState: mcpReq.requestState(),
        isModern,
        protocolVersion: server.getNegotiatedProtocolVersion() ?? protocolVersion,
        async clientCapabilities() {
          if (isModern) return envelope?.[CLIENT_CAPABILITIES_META_KEY];
          return isConnected ? (server.getClientCapabilities() ?? {}) : (await line?.())?.capabilities;
        },
        subscriber: async () => setup.subscriptions ?? (await line?.())?.session.key,
        signal: () => mcpReq.signal,
        async notifyProgress(update) {
          const notification = { method: 'notifications/progress', params: { ...update } };
          if (fits(notification)) await mcpReq.notify(notification);
        },
        async log(message) {
          if (!isModern && !isConnected) await (await line?.())?.log(message);
          else if (fits(message)) await mcpReq.log(message.level, message.data, message.logger);
        },
      };
      const first = await view();
      const result = await method.answer(first, request);
      if (isModern || !isInputRequired(result)) return result as never;
      const open = await line?.();
      if (open) return open.finish(method, request, result) as never;
      return finishRounds(core, first, result, {
        method,
        signal: mcpReq.signal,
        ask: (question, options) => mcpReq.send(question as never, options) as Promise<Json>,
        again: (present, round) => method.answer(present, { ...request, ...round }),
      }) as never;
    });
  }
  if (era === 'legacy') keepNotFoundCode(server);
  return server;
}

function declared({ limits }: Core, { versionOf, watch }: McpCapability): object {
  return limits.maxStreams > 0 ? { ...(versionOf && { listChanged: true }), ...(watch && { subscribe: true }) } : {};
}

/** The SDK sends the newer code for a missing resource in both eras, but older clients know only the older one. */
function keepNotFoundCode(server: Server): void {
  const connect = server.connect.bind(server);
  server.connect = (transport) => {
    const send = transport.send.bind(transport);
    transport.send = (message, options) => {
      const isMissing = 'error' in message && valueAt(message.error, ['data', 'uri']) !== undefined;
      return send(isMissing ? { ...message, error: { ...message.error, code: RESOURCE_NOT_FOUND } } : message, options);
    };
    return connect(transport);
  };
}
