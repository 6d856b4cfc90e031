import type { ContentBlock } from '../../../authoring/results.js';
import { checkedBlocks } from '../../../providers/content-blocks.js';
import { isObject, type Json, type JsonObject } from '../../../shared/json.js';
import { lazy, memoise } from '../../../shared/lazy.js';
import type { TemplateProvider } from '../../../shared/registry-kinds.js';
import { dataOf, loadCode, runCode } from '../code.js';
import type { ContentCall, ContentResult, PromptEntry } from '../types.js';

export interface Message {
  readonly role: 'user' | 'assistant';
  readonly content: ContentBlock;
}

export const templatesOf = memoise(({ load }: TemplateProvider) =>
  lazy(async () => (await import('./template.js')).rendererOf(await load())),
);

/** The provider's step of `prompts/get`. */
export function render(call: ContentCall<PromptEntry>): Promise<ContentResult> {
  const { entry } = call;
  const { provider } = entry;
  return runCode(call, async (input, gateway) => {
    if (provider.kind === 'template') return promptResult(entry, (await templatesOf(provider)())(input));
    if (provider.kind !== 'handler') throw new Error(`No provider serves "${entry.path}".`);
    return promptResult(entry, await (await loadCode(provider)).render(input, gateway));
  });
}

/** Checks what a handler returned, since a client refuses the whole of a malformed result. */
export function promptResult(entry: PromptEntry, returned: unknown): ContentResult {
  const data = dataOf(returned);
  const whole = isObject(data)
    ? data
    : { messages: typeof data === 'string' ? [{ role: 'user', content: data }] : data };
  const { description = entry.description, messages } = whole as { description?: Json; messages?: Json };
  if (!Array.isArray(messages) || typeof description !== 'string') {
    throw new Error('A prompt must return a string, a list of messages, or { description, messages }.');
  }
  const parts = messages.map((message, at) => {
    const { role, content = null } = isObject(message) ? message : ({} as JsonObject);
    if (role !== 'user' && role !== 'assistant')
      throw new Error(`The \`role\` of message ${at} must be "user" or "assistant".`);
    return { role, content: typeof content === 'string' ? { type: 'text', text: content } : content };
  });
  checkedBlocks(
    parts.map(({ content }) => content),
    "the prompt's messages",
  );
  return { content: [], structuredContent: { description, messages: parts } };
}
