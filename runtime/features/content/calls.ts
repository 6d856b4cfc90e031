// How requests for resources and prompts enter the chain, and how their failures leave it over MCP.

import { type CallRequest, Unanswered } from '../../call/call.js';
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { RpcError } from '../../core/mcp.js';
import { asGatewayError, errorLine, GatewayError } from '../../shared/errors.js';
import { INTERNAL_ERROR, INVALID_PARAMS } from '../../shared/protocol.js';
import type { ContentEntry, ContentRequest, ContentResult } from './types.js';

export type Origin = Pick<CallRequest, 'via' | 'signal'>;

/** For a request that cannot carry a question, unless it is a plain HTTP round and brings its own `answers`. */
export async function callOnce(
  core: Core,
  view: View,
  { kind, path }: Pick<ContentEntry, 'kind' | 'path'>,
  request: Omit<ContentRequest, 'answers'>,
): Promise<ContentResult> {
  const reason = request.action
    ? `A ${kind}'s \`${request.action}\` cannot ask the user a question.`
    : `This ${kind} needs to ask the user a question, which plain HTTP cannot do. Use MCP, or ~round.`;
  const outcome = await core.chain.call<ContentResult>(view, kind, path, { answers: reason, ...request });
  if ('questions' in outcome) throw new Unanswered(outcome);
  return outcome.result;
}

/** Gives the log its line for a request that names nothing that the caller sees. */
export async function refuse(core: Core, view: View, name: string, origin: Origin, error: Error): Promise<never> {
  const request = { ...origin, arguments: undefined, answers: '' };
  const missing = new GatewayError('not_found', error.message);
  await core.chain.answer(view, name, request, () => Promise.reject(missing)).catch(() => {});
  throw error;
}

/** Only a tool's failure is a result. Here the gateway's own code travels in the error's `data`. */
export function throwAsRpcError(thrown: unknown): never {
  if (thrown instanceof RpcError) throw thrown;
  const error = asGatewayError(thrown);
  const { code, retryable, retryAfterSeconds } = error;
  const isCallers = code === 'invalid_argument' || code === 'not_found';
  const data = { code, retryable, ...(retryAfterSeconds && { retryAfterSeconds }) };
  throw new RpcError(isCallers ? INVALID_PARAMS : INTERNAL_ERROR, errorLine(error), data);
}
