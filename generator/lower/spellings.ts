import { isObject, type JsonObject, valueAt } from '../../runtime/shared/json.js';
import type { Report } from '../diagnostics/finding.js';
import { describeValue } from '../diagnostics/wording.js';
import { locate, mergeMembers, placeOf, type Span, setMember } from '../model/places.js';

/** Other ways to write a field: from a dotted path, such as `annotations.readOnlyHint`, to the field's own name. */
export type Spellings = Readonly<Record<string, string>>;

/** A copy with each field under its own name too. A derivative is read by itself, so it overrides either spelling. */
export function respell(written: JsonObject, spellings: Spellings, fallback: Span, report: Report): JsonObject {
  const values = mergeMembers(written);
  const spelt = new Map<string, string>();
  for (const [path, field] of Object.entries(spellings)) {
    const value = valueAt(written, path.split('.'));
    const earlier = values[field];
    if (value === undefined || value === earlier) continue;
    const place = locate(written, path.split('.'));
    if (earlier === undefined) {
      setMember(values, field, value, place);
      spelt.set(field, path);
      continue;
    }
    const other = spelt.get(field) ?? field;
    report({
      code: 'definition-invalid',
      message: `\`${path}\` is ${describeValue(value)}, but \`${other}\` is ${describeValue(earlier)}.`,
      hint: 'These are two spellings of one field. Remove one of them.',
      span: place?.value ?? fallback,
      related: [{ message: `\`${other}\` is set here.`, span: placeOf(values, field)?.value ?? fallback }],
    });
  }
  if (!isObject(written.derivatives)) return values;
  const derivatives = mergeMembers(written.derivatives);
  for (const [key, own] of Object.entries(derivatives)) {
    if (isObject(own)) setMember(derivatives, key, respell(own, spellings, fallback, report), undefined);
  }
  values.derivatives = derivatives;
  return values;
}
