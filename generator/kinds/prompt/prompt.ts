import type { UpstreamProvider } from '../../../runtime/shared/registry.js';
import type { HandlerReference } from '../../model/definition.js';
import type { Entry } from '../../model/entry.js';
import type { Span } from '../../model/places.js';
import type { CommonEntry } from '../common-entry.js';

export interface MessageTemplate {
  readonly role: 'user' | 'assistant';
  readonly template: string;
  readonly span: Span;
}

export interface Prompt extends CommonEntry {
  readonly provider:
    | HandlerReference
    | UpstreamProvider
    | { readonly kind: 'template'; readonly messages: readonly MessageTemplate[] };
}

export function promptsOf(entries: readonly Entry[]): Prompt[] {
  return entries.filter((entry): entry is Prompt => entry.kind === 'prompt');
}
