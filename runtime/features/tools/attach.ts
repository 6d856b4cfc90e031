import type { Projection } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { asGatewayError } from '../../gateway/failures.js';
import type { Credentials } from '../../identity/authenticator.js';
import { describeCause } from '../../shared/causes.js';
import { UsageError } from '../../shared/errors.js';
import { isObject, type JsonObject } from '../../shared/json.js';
import { timerDelay } from '../../shared/timers.js';
import { toHeaders } from '../../transports/node-adapter.js';
import {
  callTool,
  INVALID_PARAMS,
  listTools,
  MAX_ELICITATION_ROUNDS,
  type McpCall,
  offersTool,
  RpcError,
} from './mcp.js';

/** An `McpServer` or a `Server` of `@modelcontextprotocol/sdk`. */
export type AttachableServer = { readonly server: object } | { setRequestHandler: unknown };

// What is used of the SDK, spelt out so that the host's copy of it is the only one.
interface SdkServer {
  readonly transport?: unknown;
  /** Not public, but the only way to keep the handlers that the host has set. */
  readonly _requestHandlers: Map<string, SdkHandler>;
  registerCapabilities(capabilities: object): void;
  getClientCapabilities(): object | undefined;
  elicitInput(params: object, options: object): Promise<JsonObject>;
}

interface SdkMcpServer {
  readonly server: SdkServer;
  registerTool(name: string, config: object, callback: () => void): { remove(): void };
}

interface SdkExtra {
  readonly signal: AbortSignal;
  readonly requestId: string | number;
  readonly requestInfo?: { readonly headers: Record<string, string | string[] | undefined>; readonly url?: URL };
  sendNotification(notification: object): Promise<void>;
}

type SdkHandler = (request: { params?: JsonObject }, extra: SdkExtra) => Promise<object>;

/** @internal Adds the registry's tools to those that the server has. */
export function attach(core: Core, target: AttachableServer): void {
  const server = lowLevelServer(target);
  const handlers = server._requestHandlers;
  const hostList = handlers.get('tools/list');
  const hostCall = handlers.get('tools/call');

  handlers.set('tools/list', async (request, extra) => {
    const page = (await hostList?.(request, extra)) as { tools: { name: string }[] } | undefined;
    const clash = page?.tools.find(({ name }) => core.index.byWireName.has(name));
    if (clash) throw new Error(`The server and the attached registry both have a tool named "${clash.name}".`);
    const projection = request.params?.cursor === undefined ? await project(core, extra) : undefined;
    return { ...page, tools: [...(page?.tools ?? []), ...(projection ? await listTools(projection) : [])] };
  });

  handlers.set('tools/call', async (request, extra) => {
    const { params = {} } = request;
    const name = String(params.name);
    const isOurs = core.index.byWireName.has(name) || name.startsWith('tb_');
    const projection = isOurs ? await project(core, extra) : undefined;
    if (projection && (await offersTool(projection, name)))
      return callInRounds(core, projection, server, params, extra);
    // A hidden tool goes to the host too, whose answer for a missing one is its own.
    if (hostCall) return hostCall(request, extra);
    throw new RpcError(INVALID_PARAMS, `Unknown tool: ${name}`);
  });
}

function lowLevelServer(target: AttachableServer): SdkServer {
  const server = ('server' in target ? target.server : target) as SdkServer;
  if (!(server._requestHandlers instanceof Map) || 'projectCallToolResult' in server) {
    throw new UsageError('attach() takes an McpServer or a Server of @modelcontextprotocol/sdk.');
  }
  if (server.transport) throw new UsageError('Call attach() before the server is connected to a transport.');
  server.registerCapabilities({ tools: {} });
  // An McpServer sets its handlers along with its first tool, and by then refuses to replace ours.
  if ('server' in target) (target as SdkMcpServer).registerTool('tb_attach', {}, () => {}).remove();
  return server;
}

/** Undefined for a caller that the gateway does not know, who still has the host's own tools. */
async function project(core: Core, { requestInfo }: SdkExtra): Promise<Projection | undefined> {
  const credentials: Credentials | undefined = requestInfo && {
    header: (name) => requestInfo.headers[name]?.toString(),
    toRequest: () => new Request(requestInfo.url ?? 'http://localhost/', { headers: toHeaders(requestInfo.headers) }),
  };
  try {
    return core.project(await core.authenticator.ofCaller(credentials));
  } catch (error) {
    // Also during an outage: an error for the registry's names alone would show which of them exist.
    const { code, cause } = asGatewayError(error);
    core.log({ level: 'warn', event: 'request_refused', outcome: code, cause: describeCause(cause) });
    return undefined;
  }
}

async function callInRounds(
  core: Core,
  projection: Projection,
  server: SdkServer,
  params: JsonObject,
  extra: SdkExtra,
): Promise<object> {
  let call: McpCall = {
    name: String(params.name),
    arguments: params.arguments,
    meta: isObject(params._meta) ? params._meta : undefined,
    isModern: false,
    clientCapabilities: server.getClientCapabilities(),
    signal: () => extra.signal,
    notifyProgress: (update) => extra.sendNotification({ method: 'notifications/progress', params: update }),
  };
  const timeout = timerDelay(core.limits.elicitationSeconds * 1000);
  const options = { relatedRequestId: extra.requestId, signal: extra.signal, timeout };
  for (let round = 0; round <= MAX_ELICITATION_ROUNDS; round++) {
    const result = await callTool(core, projection, call);
    if (!('inputRequests' in result)) return result;
    const answers = Object.entries(result.inputRequests).map(async ([key, question]) => [
      key,
      await server.elicitInput(question.params, options),
    ]);
    call = {
      ...call,
      inputResponses: Object.fromEntries(await Promise.all(answers)),
      requestState: result.requestState,
    };
  }
  const text = `tool_error: The tool asked more than ${MAX_ELICITATION_ROUNDS} rounds of questions.`;
  return { content: [{ type: 'text', text }], isError: true };
}
