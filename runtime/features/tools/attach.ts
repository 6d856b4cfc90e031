import type { Core } from '../../core/core.js';
import { UsageError } from '../../shared/errors.js';
import { lazy } from '../../shared/lazy.js';
import type { Attachment, SdkMcpServer, SdkServer } from './sdk-server.js';

/** An `McpServer` or a `Server` of `@modelcontextprotocol/sdk` or `@modelcontextprotocol/server`. */
export type AttachableServer = { readonly server: object } | { setRequestHandler: unknown };

const loadAnswers = lazy(() => import('./attach-answers.js'));

/** @internal Adds the registry's tools to those that the server has. */
export function attach(core: Core, target: AttachableServer): Attachment {
  const server = lowLevelServer(target);
  const host: Attachment = { server };
  const handlers = server._requestHandlers;
  const hostList = handlers.get('tools/list');
  const hostCall = handlers.get('tools/call');
  handlers.set('tools/list', async (...asked) => (await loadAnswers()).listBeside(core, host, hostList, ...asked));
  handlers.set('tools/call', async (...asked) => (await loadAnswers()).callBeside(core, host, hostCall, ...asked));
  // The older SDK does not remember which revision it agreed on.
  const initialize = handlers.get('initialize');
  if (!initialize || server.getNegotiatedProtocolVersion) return host;
  handlers.set('initialize', async (...asked) => {
    const result: { protocolVersion?: string } = await initialize(...asked);
    host.protocolVersion = result.protocolVersion;
    return result;
  });
  return host;
}

function lowLevelServer(target: AttachableServer): SdkServer {
  const server = ('server' in target ? target.server : target) as SdkServer;
  if (!(server._requestHandlers instanceof Map)) {
    throw new UsageError(
      'attach() takes an McpServer or a Server of @modelcontextprotocol/sdk or @modelcontextprotocol/server.',
    );
  }
  if (server.transport) throw new UsageError('Call attach() before the server is connected to a transport.');
  server.registerCapabilities({ tools: {} });
  // An McpServer sets its handlers along with its first tool, and by then refuses to replace ours.
  if ('server' in target) (target as SdkMcpServer).registerTool('tb_attach', {}, () => {}).remove();
  return server;
}
