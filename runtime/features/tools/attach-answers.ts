// Answers a host server's `tools/list` and `tools/call` for both its own tools and the registry's.

import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { toHeaders } from '../../core/http.js';
import { INVALID_PARAMS, MAX_ELICITATION_ROUNDS, type McpRequest, RpcError } from '../../core/mcp.js';
import type { InputRequired } from '../../core/mcp-call.js';
import type { Credentials } from '../../identity/authenticator.js';
import { asGatewayError } from '../../shared/errors.js';
import { isDeeperThan, isObject, type JsonObject } from '../../shared/json.js';
import { describeCause } from '../../shared/log.js';
import { markedJsonOf } from '../../shared/numbers.js';
import type { ToolResult } from '../../shared/results.js';
import { timerDelay } from '../../shared/timers.js';
import { isTool } from './entry.js';
import type { ToolsCapability } from './mcp.js';
import type { SdkExtra, SdkHandler, SdkServer } from './sdk-server.js';

async function toolsOf(core: Core): Promise<ToolsCapability> {
  return (await core.mcpCapabilities()).find(({ name }) => name === 'tools') as ToolsCapability;
}

export async function listBeside(
  core: Core,
  hostList: SdkHandler | undefined,
  ...[request, extra]: Parameters<SdkHandler>
): Promise<object> {
  const page = (await hostList?.(request, extra)) as { tools: { name: string }[] } | undefined;
  const clash = page?.tools.find(({ name }) => isTool(core.catalog.byWireName.get(name)));
  if (clash) throw new Error(`The server and the attached registry both have a tool named "${clash.name}".`);
  const view = request.params?.cursor === undefined ? await viewOf(core, extra) : undefined;
  const ours = view && (await (await toolsOf(core)).methods['tools/list'].answer(view));
  return { ...page, tools: [...(page?.tools ?? []), ...(ours?.tools ?? [])] };
}

export async function callBeside(
  core: Core,
  server: SdkServer,
  hostCall: SdkHandler | undefined,
  ...[request, extra]: Parameters<SdkHandler>
): Promise<object> {
  const { params = {} } = request;
  const name = String(params.name);
  const view = core.catalog.byWireName.has(name) || name.startsWith('tb_') ? await viewOf(core, extra) : undefined;
  if (view && (await (await toolsOf(core)).find(view, name))) return callInRounds(core, view, server, params, extra);
  // A hidden tool goes to the host too, whose answer for a missing one is its own.
  if (hostCall) return hostCall(request, extra);
  throw new RpcError(INVALID_PARAMS, `Unknown tool: ${name}`);
}

/** Undefined for a caller that the gateway does not know, who still has the host's own tools. */
async function viewOf(core: Core, { requestInfo }: SdkExtra): Promise<View | undefined> {
  const credentials: Credentials | undefined = requestInfo && {
    header: (name) => requestInfo.headers[name]?.toString(),
    toRequest: () => new Request(requestInfo.url ?? 'http://localhost/', { headers: toHeaders(requestInfo.headers) }),
  };
  try {
    return core.viewOf(await core.authenticator.ofCaller(credentials));
  } catch (error) {
    // Also during an outage: an error for the registry's names alone would show which of them exist.
    const { code, cause } = asGatewayError(error);
    core.log({ level: 'warn', event: 'request_refused', outcome: code, cause: describeCause(cause) });
    return undefined;
  }
}

async function callInRounds(
  core: Core,
  view: View,
  server: SdkServer,
  params: JsonObject,
  extra: SdkExtra,
): Promise<object> {
  let call: McpRequest = {
    // What nests too deep to be written again is refused for that.
    params: isDeeperThan(params, core.limits.maxArgumentDepth + 2) ? params : JSON.parse(markedJsonOf(params)),
    meta: isObject(params._meta) ? params._meta : undefined,
    isModern: false,
    clientCapabilities: server.getClientCapabilities(),
    signal: () => extra.signal,
    notifyProgress: (update) => extra.sendNotification({ method: 'notifications/progress', params: update }),
  };
  const tools = await toolsOf(core);
  const timeout = timerDelay(core.limits.elicitationSeconds * 1000);
  const options = { relatedRequestId: extra.requestId, signal: extra.signal, timeout };
  for (let round = 0; round <= MAX_ELICITATION_ROUNDS; round++) {
    const result = (await tools.methods['tools/call'].answer(view, call)) as ToolResult | InputRequired;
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
