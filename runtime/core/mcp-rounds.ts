// Before 2026-07-28, a client does not call again with its answers. So the gateway puts each round's questions to it as
// requests, and runs the next round itself.

import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { Question } from '../call/call.js';
import type { View } from '../catalog/view.js';
import { errorLine, GatewayError, messageOf, shorten } from '../shared/errors.js';
import type { Json, JsonObject } from '../shared/json.js';
import { memoise } from '../shared/lazy.js';
import { timerDelay } from '../shared/timers.js';
import type { Core } from './core.js';
import { ABANDON, type InputRequired, isInputRequired, type McpMethod, RpcError } from './mcp.js';

const MAX_ROUNDS = 32;
const INTERNAL_ERROR = -32603;

/** Rejects if the client answers with an error, and when `signal` aborts. `timeout` overrides an SDK's own. */
export type Ask = (question: Question, options: { signal: AbortSignal; timeout: number }) => Promise<Json>;

interface Conversation {
  readonly method: McpMethod;
  /** Aborted when the client cancels its request. */
  readonly signal: AbortSignal;
  readonly ask: Ask;
  again(round: { inputResponses: JsonObject; requestState: string }): Promise<object>;
}

/** How many requests of each caller wait for an answer. No call is running for them, so admission does not count them. */
const waitsIn = memoise((_core: Core) => new Map<string, number>());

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
      const inputResponses = await counted(core, view, () => askAll(core, asked, conversation));
      const result = await conversation.again({ inputResponses, requestState: asked.requestState });
      if (!isInputRequired(result)) return result;
      asked = result;
    }
    throw new GatewayError('tool_error', `The tool asked more than ${MAX_ROUNDS} rounds of questions.`);
  } catch (error) {
    if (!(error instanceof GatewayError)) throw error;
    if (conversation.method.failed) return conversation.method.failed(error);
    throw new RpcError(INTERNAL_ERROR, errorLine(error));
  } finally {
    asked[ABANDON]?.();
  }
}

async function counted<Result>(core: Core, { caller }: View, wait: () => Promise<Result>): Promise<Result> {
  const { id } = caller.identity;
  const waits = waitsIn(core);
  const count = waits.get(id) ?? 0;
  // Not `rate_limited`, which promises that nothing has run.
  if (count >= core.limits.maxConcurrentCalls)
    throw new GatewayError('tool_error', `This key is at its limit of ${count} calls that wait for an answer.`);
  waits.set(id, count + 1);
  try {
    return await wait();
  } finally {
    const left = (waits.get(id) ?? 1) - 1;
    if (left === 0) waits.delete(id);
    else waits.set(id, left);
  }
}

async function askAll(core: Core, { inputRequests }: InputRequired, conversation: Conversation): Promise<JsonObject> {
  const { elicitationSeconds } = core.limits;
  const withdrawal = new AbortController();
  const { signal } = withdrawal;
  setMaxListeners(0, signal);
  const timeout = timerDelay(elicitationSeconds * 1000);
  const timer = setTimeout(() => {
    withdrawal.abort(new GatewayError('timeout', `The client did not answer within ${elicitationSeconds} seconds.`));
  }, timeout);
  const releases = [
    whenAborted(conversation.signal, () => withdrawal.abort(new GatewayError('tool_error', 'The call was cancelled.'))),
    whenAborted(core.stopping, () =>
      withdrawal.abort(new GatewayError('result_unknown', 'The gateway stopped while it waited for an answer.')),
    ),
  ];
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
    clearTimeout(timer);
    for (const release of releases) release();
  }
}

function whenAborted(signal: AbortSignal, act: () => void): () => void {
  if (signal.aborted) act();
  signal.addEventListener('abort', act);
  return () => signal.removeEventListener('abort', act);
}

/** Only these revisions give a URL an id. */
function withId({ method, params }: Question): Question {
  return { method, params: params.mode === 'url' ? { ...params, elicitationId: randomUUID() } : params };
}
