import type { Span } from '../model/places.js';
import { fieldSpan } from '../model/tool.js';
import { FIXES } from './fixes.js';
import type { Variant } from './variant.js';

const READING_VERB = /^(get|list|search)(?:[_.-]|(?=[A-Z])|$)/;
const WRITING_VERB = /(^|[_.-])(or|and)[_.-]/;

export function adviseOnAccess({ definition, values, reported, report }: Variant, subject: string, span: Span): void {
  const checksAccess = definition.provider?.kind === 'handler' && definition.provider.checksAccess;
  if (values.permission !== undefined || checksAccess || reported.has('permission')) return;
  const message = `${subject} needs no permission.`;
  report({ code: 'access-unrestricted', message, hint: FIXES[definition.form].permission, span });
}

export function adviseOnHints(variant: Variant, subject: string, span: Span): void {
  const { definition, values, reported, report } = variant;
  if (reported.has('readOnly') || reported.has('destructive')) return;
  const hint = FIXES[definition.form].readOnly;
  if (values.readOnly && values.destructive !== false) {
    const how = values.destructive ? 'also destructive' : 'also destructive, which is the default';
    const message = `${subject} is read-only, but ${how}.`;
    report({ code: 'hints-suspect', message, hint, span: fieldSpan(variant, 'readOnly') });
    return;
  }
  const name = values.id?.split('/').at(-1) ?? '';
  if (values.readOnly === undefined && values.destructive === undefined) {
    if (!READING_VERB.test(name) || WRITING_VERB.test(name)) return;
    const message = `${subject} is named like a tool that only reads, but by default its hints say that it is destructive.`;
    report({ code: 'hints-suspect', message, hint, span });
  }
}
