// `tools/list` and `tools/call`, as every MCP transport serves them.
import type { Progress } from '../../authoring/client-gateway.js';
import type { CallOutcome, CallRequest } from '../../call/call.js';
import { Selection } from '../../catalog/catalog.js';
import type { Projection } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { asGatewayError, errorLine } from '../../gateway/failures.js';
import type { ToolResult } from '../../providers/provider.js';
import { isObject, type Json, type JsonObject } from '../../shared/json.js';
import type { Registry } from '../../shared/registry.js';
import { shorten } from '../../validation/problems.js';
import { checkArguments } from '../../validation/validate.js';
import { callControlTool, findControlTool, type ListedTool, offeredControlTools } from './control-tools.js';

export const INVALID_PARAMS = -32602;
export const MISSING_CAPABILITY = -32021;
export const MAX_ELICITATION_ROUNDS = 32;

/** Both SDK lines send a thrown error's `code`, `message` and `data` as the JSON-RPC error. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: Json,
  ) {
    super(message);
  }
}

export interface McpCall {
  readonly name: string;
  readonly arguments: unknown;
  readonly meta: Readonly<Record<string, unknown>> | undefined;
  readonly inputResponses?: unknown;
  readonly requestState?: unknown;
  /** True from protocol 2026-07-28 on. */
  readonly isModern: boolean;
  /** Undefined on stateless HTTP before 2026-07-28, where the client cannot be asked anything. */
  readonly clientCapabilities: unknown;
  readonly signal: () => AbortSignal;
  readonly notifyProgress?: (update: Progress & { progressToken: string | number }) => Promise<void>;
}

interface InputRequired {
  readonly resultType: 'input_required';
  readonly inputRequests: Record<string, { method: 'elicitation/create'; params: JsonObject }>;
  readonly requestState: string;
}

const CANNOT_ASK = 'This tool needs to ask the user a question, but';
const NO_CHANNEL = `${CANNOT_ASK} over HTTP that needs MCP 2026-07-28 or later. Use a newer client, or stdio.`;
const NO_CAPABILITY = `${CANNOT_ASK} the client has not declared the elicitation capability.`;
const NO_ANSWERS: JsonObject = Object.freeze({});
const NO_TOOLS = new Selection([]);

export function serverInfo({ name }: Registry): { name: string; version: string } {
  // MCP requires a version, and a registry has none.
  return { name, version: '1.0.0' };
}

/** Some clients write absent arguments as `null`, which the SDK refuses. */
export function dropNullArguments(message: unknown): void {
  if (isObject(message) && isObject(message.params) && message.params.arguments === null)
    delete message.params.arguments;
}

export async function listedTools(projection: Projection): Promise<{ control: ListedTool[]; selection: Selection }> {
  const isCompact = projection.index.registry.listing === 'compact';
  const selection = isCompact ? NO_TOOLS : await projection.visible('callable');
  return { control: await offeredControlTools(projection), selection };
}

export function listing({ wireName, title, description, inputSchema, outputSchema, annotations }: ListedTool): object {
  return {
    name: wireName,
    ...(title !== undefined && { title }),
    description,
    inputSchema,
    ...(outputSchema && { outputSchema }),
    annotations,
  };
}

export async function listTools(projection: Projection): Promise<object[]> {
  const { control, selection } = await listedTools(projection);
  return [...selection.tools, ...control].map(listing);
}

export async function offersTool(projection: Projection, name: string): Promise<boolean> {
  const tool = projection.index.byWireName.get(name);
  return tool ? projection.sees(tool, 'callable') : (await findControlTool(projection, name)) !== undefined;
}

/** A failed call is a result with `isError`. It throws `RpcError` only for what the protocol calls an error. */
export async function callTool(core: Core, projection: Projection, call: McpCall): Promise<ToolResult | InputRequired> {
  const { name } = call;
  const tool = projection.index.byWireName.get(name);
  const control = tool ? undefined : await findControlTool(projection, name);
  const request = callRequest(call);
  if (!control && !(tool && (await projection.sees(tool, 'callable')))) {
    core.pipeline.logUnknown(projection, tool?.path ?? name, request);
    throw new RpcError(INVALID_PARAMS, `Unknown tool: ${shorten(name, 200)}`);
  }
  try {
    const answers = typeof request.answers === 'string' ? request.answers : await gatherAnswers(core, projection, call);
    const answered = answers === request.answers ? request : { ...request, answers };
    const outcome = await (control
      ? callControlTool(core, projection, control, answered)
      : core.pipeline.call(projection, tool?.path ?? name, answered));
    if ('questions' in outcome) return await inputRequired(core, projection, call, outcome);
    // Clients check `structuredContent` against the output schema even on an error.
    return outcome.result.isError ? { content: outcome.result.content, isError: true } : outcome.result;
  } catch (thrown) {
    if (thrown instanceof RpcError) throw thrown;
    const error = asGatewayError(thrown);
    if (call.isModern && error.message === NO_CAPABILITY) {
      throw new RpcError(MISSING_CAPABILITY, NO_CAPABILITY, { requiredCapabilities: { elicitation: { form: {} } } });
    }
    return { content: [{ type: 'text', text: errorLine(error) }], isError: true };
  }
}

function callRequest({ arguments: given, meta, signal, notifyProgress, clientCapabilities }: McpCall): CallRequest {
  const progressToken = meta?.progressToken as string | number | undefined;
  return {
    via: 'mcp',
    arguments: given,
    signal,
    progress:
      notifyProgress && progressToken !== undefined
        ? (update) => notifyProgress({ ...update, progressToken })
        : undefined,
    answers: whyNotAsk(clientCapabilities) ?? NO_ANSWERS,
    idempotencyKey: meta?.['toolwright/idempotencyKey'],
    ttlSeconds: meta?.['toolwright/ttlSeconds'],
  };
}

function whyNotAsk(capabilities: unknown): string | undefined {
  if (!isObject(capabilities)) return NO_CHANNEL;
  const { elicitation } = capabilities;
  // An empty capability means forms.
  return isObject(elicitation) && (elicitation.form || !elicitation.url) ? undefined : NO_CAPABILITY;
}

async function gatherAnswers(core: Core, projection: Projection, call: McpCall): Promise<JsonObject> {
  const { inputResponses, requestState } = call;
  if (inputResponses === undefined && requestState === undefined) return NO_ANSWERS;
  const latest = isObject(inputResponses) ? checkArguments(inputResponses, core.limits.maxArgumentDepth) : {};
  if (requestState === undefined) return latest;
  const earlier = await core.requestStates.open(requestState, binding(core, projection, call));
  if (earlier) return { ...latest, ...earlier };
  const message =
    'The requestState is invalid, has expired or belongs to another call. Call the tool again without it.';
  throw new RpcError(INVALID_PARAMS, message, { reason: 'invalid_request_state' });
}

function binding({ limits }: Core, { caller }: Projection, call: McpCall): Json {
  return [caller.identity.id, call.name, checkArguments(call.arguments, limits.maxArgumentDepth + 1)];
}

async function inputRequired(
  core: Core,
  projection: Projection,
  call: McpCall,
  { questions, answered }: Extract<CallOutcome, { questions: unknown }>,
): Promise<InputRequired> {
  const requests = [...questions].map(([key, question]) => [
    key,
    { method: 'elicitation/create', params: { mode: 'form', ...question } },
  ]);
  return {
    resultType: 'input_required',
    inputRequests: Object.fromEntries(requests),
    requestState: await core.requestStates.seal(answered, binding(core, projection, call)),
  };
}
