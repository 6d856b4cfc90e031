// Takes an MCP request into the chain, and carries a handler's questions and their answers from round to round.

import type { CallOutcome, CallRequest, Questions } from '../call/call.js';
import { sendable } from '../call/log-messages.js';
import { knownCapabilities, needRefusedBy } from '../call/needs.js';
import { isUnderWay, PROVIDER_STATE, RequestStates } from '../call/request-state.js';
import type { View } from '../catalog/view.js';
import { GatewayError, messageOf } from '../shared/errors.js';
import { isObject, type Json, type JsonObject, wellFormed } from '../shared/json.js';
import { lazy, memoise } from '../shared/lazy.js';
import { INVALID_PARAMS, MISSING_CAPABILITY } from '../shared/protocol.js';
import { checkArguments } from '../validation/index.js';
import type { Core } from './core.js';
import { ABANDON, type InputRequired, type McpRequest, RpcError } from './mcp.js';

const NO_CHANNEL =
  'This tool needs to ask the client a question. Over HTTP, that needs MCP 2026-07-28 or later, or else a client that ' +
  'accepts an event stream and sends the Mcp-Session-Id that `initialize` gave it.';
const NO_ANSWERS: JsonObject = Object.freeze({});

const statesOf = memoise(({ options, limits }: Core) => new RequestStates(options, limits.elicitationSeconds));

/** Runs one round of a call. It throws `RpcError` for what the protocol calls an error, and `GatewayError` otherwise. */
export async function runRound<Result>(
  core: Core,
  view: View,
  request: McpRequest,
  call: (request: CallRequest) => Promise<CallOutcome<Result>>,
): Promise<Result | InputRequired> {
  let answers = NO_ANSWERS;
  try {
    const isRetry = request.inputResponses !== undefined || request.requestState !== undefined;
    if (isRetry) answers = await gatherAnswers(core, view, request);
    const outcome = await call(callRequest(request, answers, core.redact));
    return 'questions' in outcome ? await inputRequired(core, view, request, outcome) : outcome.result;
  } catch (thrown) {
    const error = isUnderWay(answers) ? afterDispatch(thrown) : thrown;
    const need = request.isModern && needRefusedBy(messageOf(error));
    throw need ? new RpcError(MISSING_CAPABILITY, need.refusal, { requiredCapabilities: need.capabilities }) : error;
  }
}

/** `unavailable` and `rate_limited` promise that nothing has run, which is untrue once an upstream has the call. */
export function afterDispatch<Thrown>(error: Thrown): Thrown | GatewayError {
  if (!(error instanceof GatewayError && error.retryable)) return error;
  return new GatewayError('result_unknown', `${error.message} The call had begun: check before you repeat it.`);
}

export function callRequest(request: McpRequest, answers = NO_ANSWERS, redact?: Core['redact']): CallRequest {
  const { params, meta, signal, notifyProgress, log } = request;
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
    capabilities: lazy(async () => {
      const declared = await request.clientCapabilities();
      return isObject(declared) ? knownCapabilities(declared) : NO_CHANNEL;
    }),
    log: log && (async (message) => log(sendable(message, redact))),
    idempotencyKey: meta?.['toolwright/idempotencyKey'],
    ttlSeconds: meta?.['toolwright/ttlSeconds'],
  };
}

async function gatherAnswers(core: Core, view: View, request: McpRequest): Promise<JsonObject> {
  const { inputResponses, requestState } = request;
  const sent = isObject(inputResponses) ? checkArguments(inputResponses, core.limits.maxArgumentDepth) : NO_ANSWERS;
  const { [PROVIDER_STATE]: _unsigned, ...latest } = sent;
  if (requestState === undefined) return latest;
  const earlier = await statesOf(core).open(requestState, binding(core, view, request));
  if (earlier) return { ...latest, ...earlier };
  const message =
    'The requestState is invalid, has expired or belongs to another call. Call the tool again without it.';
  throw new RpcError(INVALID_PARAMS, message, { reason: 'invalid_request_state' });
}

function binding({ limits }: Core, { caller }: View, { params }: McpRequest): Json {
  const entry = String(params.name ?? params.uri);
  return [caller.identity.id, entry, checkArguments(params.arguments, limits.maxArgumentDepth + 1)];
}

async function inputRequired(core: Core, view: View, request: McpRequest, asked: Questions): Promise<InputRequired> {
  return {
    resultType: 'input_required',
    inputRequests: wellFormed(Object.fromEntries(asked.questions)),
    requestState: await statesOf(core).seal(asked.answered, binding(core, view, request)),
    ...(asked.abandon && { [ABANDON]: asked.abandon }),
  };
}
