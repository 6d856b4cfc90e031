import type { View } from '../../../catalog/view.js';
import type { Core } from '../../../core/core.js';
import { type McpCapability, type McpRequest, RpcError } from '../../../core/mcp.js';
import { runRound } from '../../../core/mcp-call.js';
import { shorten } from '../../../shared/errors.js';
import { INVALID_PARAMS, RESOURCE_NOT_FOUND } from '../../../shared/protocol.js';
import { refuse, throwAsRpcError } from '../calls.js';
import type { ContentRequest, ContentResult } from '../types.js';
import { findResource, MAX_URI_LENGTH } from './find.js';
import { listResources, listTemplates, versionOfResources } from './list.js';
import { contentsOf } from './read.js';
import { setSubscribed, watchUpdates } from './subscriptions.js';

export function resourcesCapability(core: Core): McpCapability {
  return {
    name: 'resources',
    versionOf: versionOfResources,
    watch: (view, subscriber, onUpdate) => watchUpdates(core, view, subscriber, onUpdate),
    methods: {
      'resources/list': {
        hasCacheHints: true,
        answer: (view, { params, signal }) =>
          listResources(core, view, params.cursor, { via: 'mcp', signal }).catch(throwAsRpcError),
      },
      'resources/templates/list': {
        hasCacheHints: true,
        answer: (view, { params }) => listTemplates(view, params.cursor).catch(throwAsRpcError),
      },
      'resources/read': {
        hasCacheHints: true,
        entryOf: async (view, { uri }) =>
          typeof uri === 'string' ? (await findResource(view, uri, 'offered'))?.entry : undefined,
        answer: (view, request) => read(core, view, request),
      },
      'resources/subscribe': {
        async answer(view, request) {
          const uri = String(request.params.uri);
          if (!(await findResource(view, uri, 'callable'))) throw missing(uri, request);
          return setSubscribed(core, view, request, true).catch(throwAsRpcError);
        },
      },
      'resources/unsubscribe': {
        answer: (view, request) => setSubscribed(core, view, request, false).catch(throwAsRpcError),
      },
    },
  };
}

async function read(core: Core, view: View, request: McpRequest): Promise<object> {
  const uri = String(request.params.uri);
  const found = await findResource(view, uri, 'offered');
  if (!found) return refuse(core, view, uri, { via: 'mcp', signal: request.signal }, missing(uri, request));
  const params = { uri, arguments: found.variables };
  const result = await runRound(core, view, { ...request, params }, (round) => {
    const asked: ContentRequest = { ...round, uri };
    return core.chain.call<ContentResult>(view, 'resource', found.entry.path, asked);
  }).catch((error) => throwAsRpcError(error.code === 'not_found' ? missing(uri, request) : error));
  return 'inputRequests' in result ? result : contentsOf(result);
}

function missing(uri: string, { isModern }: McpRequest): RpcError {
  const code = isModern ? INVALID_PARAMS : RESOURCE_NOT_FOUND;
  return new RpcError(code, `Resource not found: ${shorten(uri, 200)}`, { uri: shorten(uri, MAX_URI_LENGTH) });
}
