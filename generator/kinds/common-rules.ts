import type { JsonObject } from '../../runtime/shared/json.js';
import { checkText } from '../check/invisible-text.js';
import { type Rule, selectRules } from '../check/rule.js';
import { keywordRules } from '../check/schema/keyword-rules.js';
import { nodesOf } from '../check/schema/node.js';
import { valueRules } from '../check/schema/value-rules.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import { originOf, type Variant } from '../lower/variant.js';
import { fieldSpan } from '../model/entry.js';
import { locate, type Span } from '../model/places.js';
import type { CommonEntry } from './common-entry.js';

type Text = readonly [text: string | undefined, subject: string, span: Span];

const invisibleRule: Rule<readonly Text[]> = {
  code: 'text-invisible',
  check(texts, context) {
    for (const [text = '', subject, span] of texts) checkText(text, subject, () => span, context);
  },
};

/** The rules for a tool's schemas that hold whoever the client is. They run in lowering, since an entry may not keep its schema. */
export function checkSchema(root: JsonObject, variant: Variant): void {
  const checkNode = selectRules([...valueRules, ...keywordRules], variant.config, variant.report);
  const whole = { root, side: 'input', isLibrary: originOf(variant, 'inputSchema') === 'library' } as const;
  for (const node of nodesOf(whole, (keys) => locate(root, keys), fieldSpan(variant, 'inputSchema'))) checkNode(node);
}

/** Looks for hidden characters in the texts that reach a model: the entry's own, and `others`. */
export function checkTexts(entry: CommonEntry, config: Config, report: Report, others: readonly Text[] = []): void {
  const spanOf = (name: string): Span =>
    locate(entry.definition.fields, ['inputSchema', 'properties', name, 'description'])?.value ?? entry.definition.span;
  selectRules([invisibleRule], config, (finding) => report({ ...finding, entry: entry.path }))([
    [entry.description, 'The description', fieldSpan(entry, 'description')],
    [entry.title, 'The label', fieldSpan(entry, 'label')],
    ...entry.arguments.map(({ name, description }): Text => [description, 'This description', spanOf(name)]),
    ...others,
  ]);
}
