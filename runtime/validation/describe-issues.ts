import { distance } from 'fastest-levenshtein';
import { shorten } from '../shared/errors.js';
import { describeExpected, listOf, MAX_ISSUES, withArticle } from '../shared/expectations.js';
import { type Json, type JsonObject, valueAt } from '../shared/json.js';
import type { ValidationIssue } from '../shared/registry.js';
import { describeKeys, joinProblems, type Keys, kindOf } from './problems.js';

/** Says which property is wrong and why, so that a model can correct its call. It never quotes a value. */
export function describeIssues(issues: readonly ValidationIssue[], value: Json, whole = 'The arguments'): string {
  // The issue of an `if` only repeats that its `then` or `else` has one.
  const relevant = issues.slice(0, MAX_ISSUES).filter(({ keyword }) => keyword !== 'if');
  return joinProblems(relevant.map((issue) => describeIssue(issue, value, whole))) || `${whole} must fit the schema.`;
}

function keysOf(instancePath: string, root: Json): Keys {
  const keys: (string | number)[] = [];
  for (const step of instancePath.split('/').slice(1)) {
    const name = step.replaceAll('~1', '/').replaceAll('~0', '~');
    keys.push(Array.isArray(valueAt(root, keys)) ? Number(name) : name);
  }
  return keys;
}

function describeIssue({ instancePath, keyword, params, message }: ValidationIssue, root: Json, whole: string): string {
  const keys = keysOf(instancePath, root);
  const value = valueAt(root, keys) ?? null;
  const subject = describeKeys(keys, whole);
  switch (keyword) {
    case 'required': {
      const expected = params.expected ? ` (${params.expected})` : '';
      return `${describeKeys([...keys, String(params.missingProperty)], whole)} is required${expected}.`;
    }
    case 'additionalProperties':
    case 'unevaluatedProperties': {
      const key = String(params.additionalProperty ?? params.unevaluatedProperty);
      const advice = params.known ? ` ${suggestProperty(key, params.known as string[], value as JsonObject)}` : '';
      return `${describeKeys([...keys, key], whole)} is not a known property.${advice}`;
    }
    case 'type':
      return `${subject} must be ${String(params.type).split(',').map(withArticle).join(' or ')}, not ${kindOf(value)}.`;
    case 'const':
    case 'enum':
      return `${subject} must be ${describeExpected((params.allowedValues ?? [params.allowedValue]) as Json[])}.`;
    case 'anyOf':
      return `${subject} must be ${params.expected || 'one of the alternatives in the schema'}.`;
    case 'oneOf':
      return `${subject} must match exactly one of the alternatives in the schema.`;
    case 'false schema':
      return `${subject} is not allowed.`;
    default:
      return `${subject} ${shorten(message ?? `must satisfy ${keyword}`, 300).replace('NOT', 'not')}.`;
  }
}

function suggestProperty(key: string, declared: readonly string[], object: JsonObject): string {
  const known = [...new Set(declared)];
  if (known.length === 0) return 'No properties are allowed.';
  const fold = (name: string): string => shorten(name).toLowerCase().replace(/[-_]/g, '');
  const [nearest] = known
    .filter((name) => !Object.hasOwn(object, name))
    .map((name) => ({ name, edits: distance(fold(key), fold(name)) }))
    .filter(({ edits }) => edits <= (key.length < 4 ? 1 : Math.max(2, key.length / 4)))
    .sort((left, right) => left.edits - right.edits);
  return nearest ? `Did you mean \`${nearest.name}\`?` : `Known: ${listOf(known.map((name) => `\`${name}\``))}.`;
}
