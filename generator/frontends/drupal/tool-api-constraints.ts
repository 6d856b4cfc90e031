import type { Json, JsonObject } from '../../../runtime/shared/json.js';
import type { Report } from '../../diagnostics/finding.js';
import { type Span, setMember } from '../../model/places.js';
import { patternProblem } from '../../schema/keywords.js';
import { type Entry, PhpArray, Unknown } from './php/values.js';
import { reportValue, toJson } from './to-json.js';

/** For each constraint, the type that it applies to, and the keywords that its `min` and `max` become. */
const BOUNDS = new Map([
  ['Length', { types: ['string'], min: 'minLength', max: 'maxLength' }],
  ['Range', { types: ['integer', 'number'], min: 'minimum', max: 'maximum' }],
  ['Count', { types: ['array'], min: 'minItems', max: 'maxItems' }],
]);

// What PCRE has and ECMAScript lacks or reads otherwise: anchors, POSIX classes, inline flags, possessive repeats.
const PCRE_ONLY = /\\[AZzhHRKQEGXv]|\[:\w+:\]|\(\?[^:=!<]|[*+?}]\+/;

/** Adds what JSON Schema can say of a definition's `constraints`. The site enforces the rest. */
export function applyConstraints(schema: JsonObject, constraints: Entry | undefined, span: Span, report: Report): void {
  const list = constraints?.value;
  const unknown = list instanceof PhpArray ? list.rest : list;
  if (unknown instanceof Unknown) reportValue(unknown, report);
  if (!(list instanceof PhpArray)) return;
  for (const [name, entry] of list.entries) {
    const options = entry.value instanceof PhpArray ? entry.value : undefined;
    const option = (key: string): Entry | undefined => options?.entries.get(key);
    const read = (given: Entry | undefined): Json | undefined => given && toJson(given, 'data', span, report);
    const bounds = BOUNDS.get(String(name));
    if (bounds?.types.includes(String(schema.type))) {
      for (const side of ['min', 'max'] as const) {
        const bound = option(side) ?? option('exactly');
        const value = read(bound);
        if (typeof value === 'number') setMember(schema, bounds[side], value, bound?.place);
      }
    } else if ((name === 'Choice' || name === 'AllowedValues') && schema.type !== 'array') {
      // Without `choices`, the options are either the choices themselves or a callback that the site runs.
      const choices = option('choices') ?? (options && !options.isList ? undefined : entry);
      const value = read(choices);
      const values = Array.isArray(value) ? value : typeof value === 'object' && value ? Object.values(value) : [];
      if (values.length > 0) setMember(schema, 'enum', values, choices?.place);
    } else if (name === 'Regex' && schema.type === 'string' && option('match')?.value !== false) {
      const written = options ? option('pattern') : entry;
      const pattern = toPattern(read(written));
      if (pattern !== undefined) setMember(schema, 'pattern', pattern, written?.place);
    }
  }
}

/** A PCRE literal without its delimiters; undefined if it would not mean the same as a JSON Schema `pattern`. */
function toPattern(literal: Json | undefined): string | undefined {
  const [, delimiter = '', body] = /^([^\w\s\\([{<])(.*)\1[uD]*$/s.exec(String(literal)) ?? [];
  if (body === undefined || PCRE_ONLY.test(body)) return undefined;
  const pattern = body.replace(/\\(.)/gs, (escaped, character) =>
    character === delimiter && !'^$.*+?|'.includes(delimiter) ? character : escaped,
  );
  return patternProblem(pattern) ? undefined : pattern;
}
