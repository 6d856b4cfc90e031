import { type Entry, fieldSpan } from '../../model/entry.js';
import { locate } from '../../model/places.js';
import { checkCompleters, lowerArguments } from '../common-arguments.js';
import { type CommonVariant, fieldsOf, lowerCommon, lowerNamedProvider } from '../common-entry.js';
import { checkTexts } from '../common-rules.js';
import type { EntryKind } from '../kind.js';
import { type MessageTemplate, type Prompt, promptsOf } from './prompt.js';

type PromptVariant = CommonVariant<{ template?: string; messages?: Omit<MessageTemplate, 'span'>[] }>;

export const prompt: EntryKind = {
  fields: fieldsOf('prompt'),
  lower: lowerPrompt,
  check(entry: Prompt, config, report) {
    const messages = entry.provider.kind === 'template' ? entry.provider.messages : [];
    checkTexts(
      entry,
      config,
      report,
      messages.map(({ template, span }) => [template, 'The template', span]),
    );
  },
  async checkAll(entries, _config, report, workspace) {
    const templated = promptsOf(entries).filter(({ provider }) => provider.kind === 'template');
    for (const each of templated) (await import('./template.js')).checkTemplates(each, report, workspace);
  },
  emit: async (entries, config, report) =>
    entries.length > 0 ? (await import('./emit.js')).emitPrompts(promptsOf(entries), config, report) : { view: {} },
};

function lowerPrompt(entry: Entry, variant: PromptVariant): Prompt {
  const { isOpen, isListed, spanOf, ...signature } = lowerArguments(variant, 'prompt');
  const names = signature.arguments.map(({ name }) => name);
  if (isOpen && isListed && names.length === 0 && signature.schemaOrigin === 'types') {
    const message = 'This type names no argument, so a client would ask its user for none.';
    const hint = 'Name each one, as in `{ topic: string }`.';
    variant.report({ code: 'prompt-argument-invalid', message, hint, span: fieldSpan(variant, 'inputSchema') });
  }
  checkCompleters(variant, 'prompt', names);
  return { ...lowerCommon(entry, variant, signature), provider: lowerProvider(variant) };
}

function lowerProvider(variant: PromptVariant): Prompt['provider'] {
  const { template, messages } = variant.values;
  if (template !== undefined) {
    return { kind: 'template', messages: [{ role: 'user', template, span: fieldSpan(variant, 'template') }] };
  }
  if (!messages) return lowerNamedProvider(variant);
  const spanOf = (index: number) => locate(messages, [index, 'template'])?.value ?? fieldSpan(variant, 'messages');
  return { kind: 'template', messages: messages.map((message, index) => ({ ...message, span: spanOf(index) })) };
}
