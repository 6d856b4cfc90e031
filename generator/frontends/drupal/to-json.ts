import { isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { type Span, setMember } from '../../model/places.js';
import { mendEmptyMaps } from '../../schema/empty-maps.js';
import { SUBSCHEMA_KEYWORDS } from '../../schema/walk.js';
import { sameName, shortName } from './php/declarations.js';
import { type Entry, invalid, type Key, PhpArray, PhpObject, Unknown } from './php/values.js';

/** What a value stands for, which decides whether PHP's `[]` is a list or an object. */
export type Role = 'data' | 'schema' | 'schemaMap' | 'schemaList' | 'dataMap';

const KEYWORD_ROLES = { one: 'schema', map: 'schemaMap', list: 'schemaList' } as const;

/** The value as `json_encode` gives it, with places; undefined once every reason why it has none has been reported. */
export function toJson({ value, place }: Entry, role: Role, around: Span, report: Report): Json | undefined {
  const span = place?.value ?? around;
  const refuse = (unknown: Unknown): undefined => reportValue(unknown, report);
  if (value instanceof Unknown) return refuse(value);
  if (value instanceof PhpArray) {
    const isList = value.entries.size === 0 ? role === 'data' || role === 'schemaList' : value.isList;
    return fill(isList ? [] : {}, value, role, span, report);
  }
  if (value instanceof PhpObject) {
    if (sameName(value.className, 'stdClass')) return fill({}, value.members, role, span, report);
    const backing = value.isCase ? value.members.entries.get('value') : undefined;
    if (backing) return toJson(backing, role, span, report);
    const isUnimported = sameName(shortName(value.className), 'stdClass');
    const hint = isUnimported ? 'Write `new \\stdClass()`, with the backslash.' : 'Use a string, a number or an array.';
    return refuse(invalid(span, `A \`${value.className}\` has no JSON form.`, hint));
  }
  if (typeof value === 'number' && !Number.isFinite(value)) {
    return refuse(invalid(span, 'JSON cannot carry this number.', 'Use a finite number, or leave it out.'));
  }
  return typeof value === 'bigint' ? Number(value) : value;
}

/** Reports a value that a definition cannot do without. */
export function reportValue({ finding }: Unknown, report: Report): undefined {
  const hint = 'Write the value out, or take this tool from the site with `toolwright import UPSTREAM`.';
  report({ ...finding, hint: finding.hint ?? (finding.code === 'value-not-static' ? hint : undefined) });
}

function fill(
  container: JsonObject | Json[],
  array: PhpArray,
  role: Role,
  span: Span,
  report: Report,
): Json | undefined {
  let isComplete = !array.rest;
  if (array.rest) reportValue(array.rest, report);
  for (const [key, entry] of array.entries) {
    const member = toJson(entry, roleOf(key, role), span, report);
    if (member === undefined) isComplete = false;
    else setMember(container, String(key), member, entry.place);
  }
  if (role === 'schema' && isObject(container)) mendEmptyMaps(container);
  return isComplete ? container : undefined;
}

function roleOf(key: Key, parent: Role): Role {
  if (parent === 'schemaMap' || parent === 'schemaList') return 'schema';
  if (parent !== 'schema') return 'data';
  // A list where one schema belongs is a tuple in the older drafts' form of `items`.
  if (typeof key !== 'string' || key === 'additionalItems') return 'schema';
  if (key === 'dependentRequired' || key === 'dependencies') return 'dataMap';
  const holds = SUBSCHEMA_KEYWORDS.get(key);
  return holds ? KEYWORD_ROLES[holds] : 'data';
}
