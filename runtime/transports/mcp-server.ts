import { type CallToolResult, CLIENT_CAPABILITIES_META_KEY, Server, type Tool } from '@modelcontextprotocol/server';
import type { Projection } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { callTool, listTools, MAX_ELICITATION_ROUNDS, serverInfo } from '../features/tools/mcp.js';
import { timerDelay } from '../shared/timers.js';

interface ServerSetup {
  readonly projection: () => Projection;
  readonly era: 'legacy' | 'modern';
  /** True on stdio, where the server can speak first. */
  readonly isConnected: boolean;
  /** False for a client that accepts only JSON replies. */
  readonly canStream: boolean;
}

/** Cheap enough to make for each request, since it registers no tools. */
export function createMcpServer(core: Core, { projection, era, isConnected, canStream }: ServerSetup): Server {
  const server = new Server(serverInfo(projection().index.registry), {
    capabilities: { tools: isConnected ? { listChanged: true } : {} },
    cacheHints: { 'tools/list': { ttlMs: 0, cacheScope: 'private' } },
    // Before 2026-07-28, the SDK puts each round's questions to the client and calls the handler again.
    inputRequired: {
      maxRounds: MAX_ELICITATION_ROUNDS,
      roundTimeoutMs: timerDelay(core.limits.elicitationSeconds * 1000),
    },
  });
  server.setRequestHandler('tools/list', async () => ({ tools: (await listTools(projection())) as Tool[] }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const envelope: Readonly<Record<string, unknown>> | undefined = mcpReq.envelope;
    const initialized = isConnected ? (server.getClientCapabilities() ?? {}) : undefined;
    const result = await callTool(core, projection(), {
      name: params.name,
      arguments: params.arguments,
      meta: mcpReq._meta,
      inputResponses: mcpReq.inputResponses,
      requestState: mcpReq.requestState(),
      isModern: era === 'modern',
      clientCapabilities: era === 'modern' ? envelope?.[CLIENT_CAPABILITIES_META_KEY] : initialized,
      signal: () => mcpReq.signal,
      notifyProgress: canStream
        ? (update) => mcpReq.notify({ method: 'notifications/progress', params: { ...update } })
        : undefined,
    });
    return result as CallToolResult;
  });
  return server;
}
