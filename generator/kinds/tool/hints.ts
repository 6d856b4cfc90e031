import { valueAt } from '../../../runtime/shared/json.js';
import type { Annotations } from '../../../runtime/shared/registry.js';
import { addMember, unsafe } from '../../diagnostics/fixes.js';
import { subjectOf } from '../../lower/lower.js';
import type { Spellings } from '../../lower/spellings.js';
import type { Form } from '../../model/definition.js';
import { fieldSpan } from '../../model/entry.js';
import type { ToolVariant } from './tool.js';

const READING_VERB = /^(get|list|search)(?:[_.-]|(?=[A-Z])|$)/;
const WRITING_VERB = /(^|[_.-])(or|and)[_.-]/;
const FIXES: Partial<Record<Form, string>> = {
  manifest: 'set `readOnly: true` and `destructive: false`',
  sdk: 'give it the annotation `readOnlyHint: true`',
  drupal: 'its attribute should say `readOnly: TRUE, destructive: FALSE`',
  'drupal-bridge': 'use `operation: ToolOperation::Read` and leave `destructive` FALSE',
};

export const ANNOTATION_SPELLINGS: Spellings = {
  'annotations.title': 'label',
  'annotations.readOnlyHint': 'readOnly',
  'annotations.destructiveHint': 'destructive',
  'annotations.idempotentHint': 'idempotent',
  'annotations.openWorldHint': 'openWorld',
};

export function lowerHints(variant: ToolVariant): Annotations {
  const { values, definition, reported } = variant;
  const { readOnly = false, idempotent = false, openWorld = true } = values;
  // In MCP's own spelling, `destructiveHint` means nothing for a tool that only reads, so authors leave it out.
  const isMcpSpelling = [values, definition.fields].some((each) => valueAt(each, ['annotations', 'readOnlyHint']));
  const { destructive = !(readOnly && isMcpSpelling) } = values;
  if (destructive && !['readOnly', 'destructive', 'annotations'].some((field) => reported.has(field))) advise(variant);
  return { readOnlyHint: readOnly, destructiveHint: destructive, idempotentHint: idempotent, openWorldHint: openWorld };
}

function advise(variant: ToolVariant): void {
  const { definition, values, report } = variant;
  const [subject, span] = subjectOf(definition);
  const hint = `If it only reads, ${FIXES[definition.form] ?? 'set `readOnly: true, destructive: false`'}.`;
  const name = values.id?.split('/').at(-1) ?? '';
  if (values.readOnly) {
    const message = `${subject} is read-only, but also destructive${values.destructive ? '' : ', which is the default'}.`;
    // Clients stop asking for a confirmation.
    const isDefault = values.destructive === undefined;
    const fix = isDefault && unsafe(addMember(variant.places.readOnly, 'readOnly', 'destructive', false));
    report({ code: 'hints-suspect', message, hint, span: fieldSpan(variant, 'readOnly'), ...fix });
  } else if (
    values.readOnly === undefined &&
    !values.destructive &&
    READING_VERB.test(name) &&
    !WRITING_VERB.test(name)
  ) {
    const message = `${subject} is named like a tool that only reads, but by default its hints say that it is destructive.`;
    report({ code: 'hints-suspect', message, hint, span });
  }
}
