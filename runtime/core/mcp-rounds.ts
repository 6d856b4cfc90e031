// Before 2026-07-28, a client does not call again with its answers. So the gateway puts each round's questions to it as
// requests, and runs the next round itself.

import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { View } from '../catalog/view.js';
import { errorLine, GatewayError, messageOf, shorten } from '../shared/errors.js';
import type { Json, JsonObject } from '../shared/json.js';
import { INTERNAL_ERROR, MAX_ROUNDS } from '../shared/protocol.js';
import type { Question } from '../shared/recipient.js';
import { timerDelay } from '../shared/timers.js';
import type { Core } from './core.js';
import { ABANDON, type InputRequired, isInputRequired, type McpMethod, RpcError } from './mcp.js';
import { afterDispatch } from './mcp-call.js';
import { beginWait } from './waits.js';

/** Rejects if the client answers with an error, and when `signal` aborts. `timeout` overrides an SDK's own. */
export type Ask = (question: Question, options: { signal: AbortSignal; timeout: number }) => Promise<Json>;

interface Conversation {
  readonly method: McpMethod;
  /** Aborted when the client cancels its request. */
  readonly signal: AbortSignal;
  readonly ask: Ask;
  again(view: View, round: { inputResponses: JsonObject; requestState: string }): Promise<object>;
}

/** Gives the result that follows `first` and any further rounds of questions. */
export async function finishRounds(
  core: Core,
  view: View,
  first: InputRequired,
  conversation: Conversation,
): Promise<object> {
  let asked = first;
  try {
    for (let round = 1; round <= MAX_ROUNDS; round++) {
      const inputResponses = await askAll(core, view, asked, conversation);
      // The user may have taken minutes, and the key may have been revoked meanwhile.
      const present = core.viewOf(await core.authenticator.again(view.caller, view.request.credentials), view.request);
      const result = await conversation.again(present, { inputResponses, requestState: asked.requestState });
      if (!isInputRequired(result)) return result;
      asked = result;
    }
    throw new GatewayError('tool_error', `The tool asked more than ${MAX_ROUNDS} rounds of questions.`);
  } catch (thrown) {
    if (!(thrown instanceof GatewayError)) throw thrown;
    const error = asked[ABANDON] ? afterDispatch(thrown) : thrown;
    view.log({ level: 'info', event: 'question_unanswered', key: view.caller.identity.id, outcome: error.code });
    if (conversation.method.failed) return conversation.method.failed(error, view);
    const { code, retryable } = error;
    throw new RpcError(INTERNAL_ERROR, errorLine(error), { code, retryable, requestId: view.request.id });
  } finally {
    asked[ABANDON]?.();
  }
}

async function askAll(
  core: Core,
  view: View,
  { inputRequests, [ABANDON]: isHeld }: InputRequired,
  conversation: Conversation,
): Promise<JsonObject> {
  const withdrawal = new AbortController();
  const { signal } = withdrawal;
  setMaxListeners(0, signal);
  // A held call has counted its wait already.
  const endWait = beginWait(core, isHeld ? undefined : view.caller.identity.id, (reason) => withdrawal.abort(reason));
  const cancel = (): void => withdrawal.abort(new GatewayError('tool_error', 'The call was cancelled.'));
  if (conversation.signal.aborted) cancel();
  conversation.signal.addEventListener('abort', cancel);
  const timeout = timerDelay(core.limits.elicitationSeconds * 1000);
  try {
    signal.throwIfAborted();
    const answers = Object.entries(inputRequests).map(async ([key, question]) => [
      key,
      await conversation.ask(withId(question), { signal, timeout }),
    ]);
    return Object.fromEntries(await Promise.all(answers));
  } catch (error) {
    // The client's words are not made the cause, since that would be logged.
    withdrawal.abort(new GatewayError('tool_error', `The client did not answer: ${shorten(messageOf(error), 500)}`));
    throw signal.reason;
  } finally {
    endWait();
    conversation.signal.removeEventListener('abort', cancel);
  }
}

/** Only these revisions give a URL an id. */
function withId({ method, params }: Question): Question {
  return { method, params: params.mode === 'url' ? { ...params, elicitationId: randomUUID() } : params };
}
