// Answers a host server's `tools/list` and `tools/call` for both its own tools and the registry's.

import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { isInputRequired, type McpMethod, PRIVATE, RpcError } from '../../core/mcp.js';
import { asGatewayError } from '../../shared/errors.js';
import { isDeeperThan, type JsonObject } from '../../shared/json.js';
import { describeCause } from '../../shared/log.js';
import { markedJsonOf } from '../../shared/numbers.js';
import { HEADER_MISMATCH, INVALID_PARAMS } from '../../shared/protocol.js';
import { requestIdFrom } from '../../shared/request-id.js';
import { type HostRequest, readRequest } from './attach-request.js';
import { isTool } from './entry.js';
import type { ToolsCapability } from './mcp.js';
import type { Attachment, SdkHandler } from './sdk-server.js';

type Page = { tools: { name: string }[] };

async function toolsOf(core: Core): Promise<ToolsCapability> {
  return (await core.mcpCapabilities()).find(({ name }) => name === 'tools') as ToolsCapability;
}

export async function listBeside(
  core: Core,
  attachment: Attachment,
  hostList: SdkHandler | undefined,
  ...asked: Parameters<SdkHandler>
): Promise<object> {
  const request = readRequest(attachment, ...asked);
  const page = (await hostList?.(...asked)) as Page | undefined;
  const clash = page?.tools.find(({ name }) => isTool(core.catalog.byWireName.get(name)));
  if (clash) throw new Error(`The server and the attached registry both have a tool named "${clash.name}".`);
  const view = request.params.cursor === undefined ? await viewOf(core, request) : undefined;
  const ours = view && (await (await toolsOf(core)).methods['tools/list'].answer(view, request));
  // Whatever the host says of its own list, this one depends on who asks.
  return { ...page, tools: [...(page?.tools ?? []), ...(ours?.tools ?? [])], ...(request.isModern && PRIVATE) };
}

export async function callBeside(
  core: Core,
  attachment: Attachment,
  hostCall: SdkHandler | undefined,
  ...asked: Parameters<SdkHandler>
): Promise<object> {
  const request = readRequest(attachment, ...asked);
  const name = String(request.params.name);
  const view = core.catalog.byWireName.has(name) || name.startsWith('tb_') ? await viewOf(core, request) : undefined;
  if (view && (await (await toolsOf(core)).find(view, name))) {
    // The client carries the rounds. The host's own check of `requestState` never sees ours, which it would refuse.
    const call = (await toolsOf(core)).methods['tools/call'];
    const { credentials } = request;
    const params = (): JsonObject => markedRequest(core, request).params as JsonObject;
    const problem = request.isModern && credentials && (await call.checkHeaders?.(view, params(), credentials));
    if (problem) throw new RpcError(HEADER_MISMATCH, problem);
    return answerAttached(core, view, call, request);
  }
  // A hidden tool goes to the host too, whose answer for a missing one is its own.
  if (hostCall) return hostCall(...asked);
  throw new RpcError(INVALID_PARAMS, `Unknown tool: ${name}`);
}

/** The host has parsed all that the client sent, so any number in it may have been rounded. */
function markedRequest({ limits }: Core, request: HostRequest): HostRequest {
  // What nests too deep to be written again is refused for that.
  const mark = <Value>(sent: Value): Value =>
    sent === undefined || isDeeperThan(sent, limits.maxArgumentDepth + 2) ? sent : JSON.parse(markedJsonOf(sent));
  const { params, meta, inputResponses } = request;
  return { ...request, params: mark(params), meta: mark(meta), inputResponses: mark(inputResponses) };
}

/** Undefined for a caller that the gateway does not know, who still has the host's own tools. */
export async function viewOf(core: Core, { credentials }: HostRequest): Promise<View | undefined> {
  const id = requestIdFrom(credentials?.header('x-request-id'));
  try {
    const caller = await core.authenticator.ofCaller(credentials);
    return core.viewOf(caller, { id, transport: 'attach', credentials });
  } catch (error) {
    // Also during an outage: an error for the registry's names alone would show which of them exist.
    const { code, cause } = asGatewayError(error);
    core.log({ level: 'warn', event: 'request_refused', requestId: id, outcome: code, cause: describeCause(cause) });
    return undefined;
  }
}

/** Before 2026-07-28, it also puts any questions to the client. */
export async function answerAttached(core: Core, view: View, call: McpMethod, sent: HostRequest): Promise<object> {
  const request = markedRequest(core, sent);
  const first = await call.answer(view, request);
  if (request.isModern || !isInputRequired(first)) return first;
  const { finishRounds } = await import('../../core/mcp-rounds.js');
  return finishRounds(core, view, first, {
    method: call,
    signal: request.signal(),
    ask: request.ask,
    again: (present, round) => call.answer(present, markedRequest(core, { ...request, ...round })),
  });
}
