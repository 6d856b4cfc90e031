// A handler's questions. One that has no answer yet ends the round, and the handler runs again when it has.

import type {
  ElicitRequest,
  ElicitResult,
  ElicitUrlRequest,
  Root,
  SampleRequest,
  SampleResult,
} from '../authoring/client-gateway.js';
import { ToolError } from '../authoring/results.js';
import { GatewayError } from '../shared/errors.js';
import { getOwn, isObject, type Json, type JsonObject } from '../shared/json.js';
import type { Question } from '../shared/recipient.js';
import type { Call } from './call.js';
import { assertIsForm, assertIsLink, isAnswer, readAnswer } from './forms.js';
import { declaredBy, whyNotAsk } from './needs.js';

export function elicit(call: Call, key: string, request: ElicitRequest | ElicitUrlRequest): Promise<ElicitResult> {
  const { message } = request;
  const isLink = 'url' in request;
  if (isLink) assertIsLink(key, request.url);
  else assertIsForm(key, request.requestedSchema);
  const schema = isLink ? {} : request.requestedSchema;
  const params = isLink
    ? { mode: 'url', message, url: request.url }
    : { mode: 'form', message, requestedSchema: schema };
  return answerTo(call, key, question('elicitation/create', params), (answer) =>
    isAnswer(answer) ? readAnswer(key, answer, schema) : undefined,
  );
}

export function sample(call: Call, key: string, request: SampleRequest): Promise<SampleResult> {
  if (!Array.isArray(request.messages) || !Number.isSafeInteger(request.maxTokens) || request.maxTokens < 1)
    throw new Error(`The sampling request "${key}" needs a list of \`messages\`, and a whole \`maxTokens\` above 0.`);
  const messages = request.messages.map((message) =>
    typeof message.content === 'string' ? { ...message, content: { type: 'text', text: message.content } } : message,
  );
  return answerTo(call, key, question('sampling/createMessage', { ...request, messages }), (answer) => {
    const { role, content, model, stopReason } = answer;
    const blocks = [content].flat();
    if ((role !== 'assistant' && role !== 'user') || typeof model !== 'string' || !blocks.every(isBlock))
      throw misfit(key, 'a `role`, a `model`, and `content` made of blocks');
    const text = blocks.map((block) => (block.type === 'text' ? block.text : '')).join('');
    return { role, content: content as never, text, model, ...(typeof stopReason === 'string' && { stopReason }) };
  });
}

export function roots(call: Call, key: string): Promise<Root[]> {
  return answerTo(call, key, question('roots/list', {}), ({ roots: given }) => {
    const isRoot = (root: Json): root is JsonObject =>
      isObject(root) && typeof root.uri === 'string' && URL.canParse(root.uri);
    if (!Array.isArray(given) || !given.every(isRoot)) throw misfit(key, 'a list of `roots`, each with a `uri`');
    return given.map(({ uri, name }) => ({ uri: String(uri), ...(typeof name === 'string' && { name }) }));
  });
}

/** `read` gives undefined for what is no answer at all, which is asked for again. */
async function answerTo<Answer>(
  call: Call,
  key: string,
  asked: Question,
  read: (answer: JsonObject) => Answer | undefined,
): Promise<Answer> {
  const refusal = whyNotAsk(asked, await declaredBy(call.request));
  if (refusal) throw new ToolError(refusal);
  const given = getOwn(call.request.answers as JsonObject, key);
  try {
    // A copy, since the answer is kept for the next round and the handler may change what it gets.
    const answer = isObject(given) ? read(structuredClone(given)) : undefined;
    if (answer !== undefined) {
      call.keep(key, given as Json);
      return answer;
    }
    call.ask(key, asked);
  } catch (error) {
    call.interrupt(error);
  }
  // Not a rejection: a handler that caught it would carry on, and then do its work again with the answer.
  return new Promise(() => {});
}

function question(method: string, params: object): Question {
  return { method, params: JSON.parse(JSON.stringify(params)) };
}

function isBlock(block: Json | undefined): block is JsonObject {
  if (!isObject(block)) return false;
  if (block.type === 'text') return typeof block.text === 'string';
  if (block.type === 'tool_use')
    return typeof block.id === 'string' && typeof block.name === 'string' && isObject(block.input);
  if (block.type === 'tool_result') return typeof block.toolUseId === 'string';
  return (
    (block.type === 'image' || block.type === 'audio') &&
    typeof block.data === 'string' &&
    typeof block.mimeType === 'string'
  );
}

function misfit(key: string, wanted: string): GatewayError {
  return new GatewayError(
    'invalid_argument',
    `The answer to "${key}" does not fit the question. It must have ${wanted}.`,
  );
}
