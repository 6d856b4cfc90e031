// Runs a call through `~round`, for a client that answers a handler's questions or wants its log messages.

import type {
  ElicitRequest,
  ElicitResult,
  ElicitUrlRequest,
  Root,
  SampleRequest,
  SampleResult,
} from '../authoring/client-gateway.js';
import { GatewayError } from '../shared/errors.js';
import { isObject, type Json, type JsonObject } from '../shared/json.js';
import { MAX_ROUNDS } from '../shared/protocol.js';
import type { LogMessage, Question } from '../shared/recipient.js';
import { type Answer, bodyOf } from './wire.js';

type Awaitable<Value> = Value | Promise<Value>;

/** A handler can ask only the kinds of question that have a function here. `key` is the one that the handler gave. */
export interface Answerers {
  /** For forms and for URLs. */
  onElicit?(request: ElicitRequest | ElicitUrlRequest, key: string): Awaitable<ElicitResult | { action: 'accept' }>;
  /** A string stands for a model's reply in text. */
  onSample?(request: SampleRequest, key: string): Awaitable<string | Omit<SampleResult, 'text'>>;
  onRoots?(key: string): Awaitable<readonly Root[]>;
  /** Receives the messages of each run of the handler when that run ends. */
  onLog?(message: LogMessage): void;
}

export function hasAnswerers({ onElicit, onSample, onRoots, onLog }: Answerers): boolean {
  return Boolean(onElicit ?? onSample ?? onRoots ?? onLog);
}

export async function inRounds(
  answerers: Answerers,
  input: Json,
  send: (body: object) => Promise<Answer>,
): Promise<Json> {
  const { onElicit, onSample, onRoots, onLog } = answerers;
  const capabilities = {
    ...(onElicit && { elicitation: { form: {}, url: {} } }),
    ...(onSample && { sampling: { tools: {} } }),
    ...(onRoots && { roots: {} }),
  };
  let answered = {};
  for (let round = 0; round <= MAX_ROUNDS; round++) {
    const answer = await send({ arguments: input, capabilities, ...(onLog && { logLevel: 'debug' }), ...answered });
    const logs = isObject(answer.body) && answer.body.logs;
    for (const message of Array.isArray(logs) ? logs : []) onLog?.(message as LogMessage);
    const { result = null, inputRequests, requestState } = bodyOf(answer) as JsonObject;
    if (!isObject(inputRequests)) return result;
    const answers = Object.entries(inputRequests).map(async ([key, question]) => [
      key,
      await answerOf(answerers, key, question as Question),
    ]);
    answered = { inputResponses: Object.fromEntries(await Promise.all(answers)), requestState };
  }
  throw new GatewayError('tool_error', `The handler asked more than ${MAX_ROUNDS} rounds of questions.`);
}

async function answerOf(
  { onElicit, onSample, onRoots }: Answerers,
  key: string,
  { method, params }: Question,
): Promise<unknown> {
  if (method === 'roots/list') return { roots: await onRoots?.(key) };
  if (method === 'elicitation/create') return onElicit?.(params as never, key);
  const reply = await onSample?.(params as never, key);
  return typeof reply === 'string'
    ? { role: 'assistant', model: 'unknown', content: { type: 'text', text: reply } }
    : reply;
}
