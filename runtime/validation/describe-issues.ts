import { distance } from 'fastest-levenshtein';
import { shorten } from '../shared/errors.js';
import { describeExpected, listOf, MAX_ISSUES, withArticle } from '../shared/expectations.js';
import { isObject, type Json, type JsonObject, valueAt } from '../shared/json.js';
import type { ValidationIssue } from '../shared/registry.js';
import { joinAlternatives, joinProblems } from './join-problems.js';
import { describeKeys, type Keys, kindOf } from './problems.js';
import type { Rivals } from './support/unions.js';

const TEXT_KEYWORDS = new Set(['pattern', 'format', 'minLength', 'maxLength']);

/** Says which property is wrong and why, so that a model can correct its call. It never quotes a value. */
export function describeIssues(issues: readonly ValidationIssue[], value: Json, whole = 'The arguments'): string {
  const first = issues.slice(0, MAX_ISSUES);
  const mistyped = first.flatMap(({ keyword, instancePath }) => (keyword === 'type' ? instancePath : []));
  // An `if` only repeats that its `then` or `else` has an issue, and a union that the type is wrong.
  const relevant = first.filter(
    ({ keyword, instancePath }) => keyword !== 'if' && !(keyword === 'anyOf' && mistyped.includes(instancePath)),
  );
  const problems = relevant.map((issue) =>
    joinAlternatives([issue, ...rivalsOf(issue)].map((each) => describeIssue(each, value, whole))),
  );
  return joinProblems(problems) || `${whole} must fit the schema.`;
}

function rivalsOf({ instancePath, params }: ValidationIssue): ValidationIssue[] {
  const { issues = [], depth = 0 } = (params.rivals ?? {}) as Partial<Rivals>;
  const union = instancePath.slice(0, instancePath.length - depth);
  return issues.map((rival) => ({ ...rival, instancePath: union + rival.instancePath }));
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
  // Only under `propertyNames` does a keyword for texts refuse an object.
  const isAboutNames = TEXT_KEYWORDS.has(keyword) && isObject(value);
  const subject = isAboutNames ? `Each name in ${describeKeys(keys, whole.toLowerCase())}` : describeKeys(keys, whole);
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
    case 'propertyNames':
      return `${describeKeys([...keys, String(params.propertyName)], whole)} is not an allowed name.`;
    case 'uniqueItems':
      return `${subject} must not have duplicates, and items ${params.j} and ${params.i} are equal.`;
    case 'not':
      return `${subject} must not be a value that the schema excludes with \`not\`.`;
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
