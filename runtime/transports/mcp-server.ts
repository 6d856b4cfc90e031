import { CLIENT_CAPABILITIES_META_KEY, type RequestMethod, Server } from '@modelcontextprotocol/server';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { MAX_ELICITATION_ROUNDS, type McpCapability, PRIVATE } from '../core/mcp.js';
import { timerDelay } from '../shared/timers.js';
import { serverInfo } from './mcp-messages.js';

interface ServerSetup {
  readonly capabilities: readonly McpCapability[];
  readonly view: () => View | Promise<View>;
  readonly era: 'legacy' | 'modern';
  /** True on stdio, where the server can speak first. */
  readonly isConnected: boolean;
  /** Says whether an update of about this size may be sent, and counts it as sent if so. */
  readonly mayNotify: (bytes: number) => boolean;
  /** On HTTP, where the server sees no handshake. */
  readonly protocolVersion?: string;
}

/** A later update replaces an earlier one, so progress is dropped while a client has this much left to read. */
export const MAX_UNREAD_BYTES = 1024 * 1024;

/** Cheap enough to make for each request, since it registers no entries. */
export function createMcpServer(core: Core, setup: ServerSetup): Server {
  const { capabilities, view, era, isConnected, mayNotify, protocolVersion } = setup;
  const { registry } = core.catalog;
  const methods = capabilities.flatMap((capability) => Object.entries(capability.methods));
  const server = new Server(serverInfo(registry), {
    instructions: registry.instructions,
    capabilities: Object.fromEntries(capabilities.map(({ name }) => [name, isConnected ? { listChanged: true } : {}])),
    cacheHints: Object.fromEntries(
      methods.flatMap(([name, method]) => (method.hasCacheHints ? [[name, PRIVATE]] : [])),
    ),
    // Before 2026-07-28, the SDK puts each round's questions to the client and calls the handler again.
    inputRequired: {
      maxRounds: MAX_ELICITATION_ROUNDS,
      roundTimeoutMs: timerDelay(core.limits.elicitationSeconds * 1000),
    },
  });
  for (const [name, method] of methods) {
    server.setRequestHandler(name as RequestMethod, async ({ params = {} }, { mcpReq }) => {
      const envelope: Readonly<Record<string, unknown>> | undefined = mcpReq.envelope;
      const initialized = isConnected ? (server.getClientCapabilities() ?? {}) : undefined;
      return method.answer(await view(), {
        params,
        meta: mcpReq._meta,
        inputResponses: mcpReq.inputResponses,
        requestState: mcpReq.requestState(),
        isModern: era === 'modern',
        protocolVersion: server.getNegotiatedProtocolVersion() ?? protocolVersion,
        clientCapabilities: era === 'modern' ? envelope?.[CLIENT_CAPABILITIES_META_KEY] : initialized,
        signal: () => mcpReq.signal,
        async notifyProgress(update) {
          const notification = { method: 'notifications/progress', params: { ...update } };
          if (mayNotify(Buffer.byteLength(JSON.stringify(notification)))) await mcpReq.notify(notification);
        },
      }) as never;
    });
  }
  return server;
}
