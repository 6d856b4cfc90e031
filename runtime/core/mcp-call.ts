// Takes an MCP request into the chain, and carries a handler's questions and their answers from round to round.

import type { CallOutcome, CallRequest, Questions } from '../call/call.js';
import type { View } from '../catalog/view.js';
import { messageOf } from '../shared/errors.js';
import { isObject, type Json, type JsonObject, wellFormed } from '../shared/json.js';
import { checkArguments } from '../validation/index.js';
import type { Core } from './core.js';
import { INVALID_PARAMS, type McpRequest, MISSING_CAPABILITY, RpcError } from './mcp.js';

export interface InputRequired {
  readonly resultType: 'input_required';
  readonly inputRequests: Record<string, { method: 'elicitation/create'; params: JsonObject }>;
  readonly requestState: string;
}

const CANNOT_ASK = 'This tool needs to ask the user a question, but';
const NO_CHANNEL = `${CANNOT_ASK} over HTTP that needs MCP 2026-07-28 or later. Use a newer client, or stdio.`;
const NO_CAPABILITY = `${CANNOT_ASK} the client has not declared the elicitation capability.`;
const NO_ANSWERS: JsonObject = Object.freeze({});

/** Runs one round of a call. It throws `RpcError` for what the protocol calls an error, and `GatewayError` otherwise. */
export async function runRound<Result>(
  core: Core,
  view: View,
  request: McpRequest,
  call: (request: CallRequest) => Promise<CallOutcome<Result>>,
): Promise<Result | InputRequired> {
  try {
    const answers = whyNotAsk(request.clientCapabilities) ?? (await gatherAnswers(core, view, request));
    const outcome = await call(callRequest(request, answers));
    return 'questions' in outcome ? await inputRequired(core, view, request, outcome) : outcome.result;
  } catch (error) {
    if (!request.isModern || messageOf(error) !== NO_CAPABILITY) throw error;
    throw new RpcError(MISSING_CAPABILITY, NO_CAPABILITY, { requiredCapabilities: { elicitation: { form: {} } } });
  }
}

export function callRequest(request: McpRequest, answers: CallRequest['answers'] = NO_ANSWERS): CallRequest {
  const { params, meta, signal, notifyProgress } = request;
  const progressToken = meta?.progressToken as string | number | undefined;
  return {
    via: 'mcp',
    arguments: params.arguments,
    meta,
    signal,
    progress:
      notifyProgress && progressToken !== undefined
        ? (update) => notifyProgress({ ...wellFormed(update), progressToken })
        : undefined,
    answers,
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

async function gatherAnswers(core: Core, view: View, request: McpRequest): Promise<JsonObject> {
  const { inputResponses, requestState } = request;
  const latest = isObject(inputResponses) ? checkArguments(inputResponses, core.limits.maxArgumentDepth) : NO_ANSWERS;
  if (requestState === undefined) return latest;
  const earlier = await core.requestStates.open(requestState, binding(core, view, request));
  if (earlier) return { ...latest, ...earlier };
  const message =
    'The requestState is invalid, has expired or belongs to another call. Call the tool again without it.';
  throw new RpcError(INVALID_PARAMS, message, { reason: 'invalid_request_state' });
}

function binding({ limits }: Core, { caller }: View, { params }: McpRequest): Json {
  return [caller.identity.id, String(params.name), checkArguments(params.arguments, limits.maxArgumentDepth + 1)];
}

async function inputRequired(core: Core, view: View, request: McpRequest, asked: Questions): Promise<InputRequired> {
  const requests = [...asked.questions].map(([key, question]) => [
    key,
    { method: 'elicitation/create', params: { mode: 'form', ...wellFormed(question) } },
  ]);
  return {
    resultType: 'input_required',
    inputRequests: Object.fromEntries(requests),
    requestState: await core.requestStates.seal(asked.answered, binding(core, view, request)),
  };
}
