import { distance } from 'fastest-levenshtein';
import { shorten } from '../shared/errors.js';
import { getOwn, type Json, type JsonObject } from '../shared/json.js';
import type { JsonSchema, ValidationIssue } from '../shared/registry.js';
import { describeKeys, joinProblems, type Keys, kindOf, withArticle } from './problems.js';
import {
  admitsKind,
  declaredKeys,
  isRequired,
  itemSchemas,
  literalsAt,
  literalsOf,
  type Mismatch,
  type Parts,
  propertySchemas,
  type Resolved,
  resolve,
} from './schema-walk.js';

const MAX_ISSUES_READ = 500;
const MAX_CHOICES = 25;

/** Where an issue is, or else the union above it that no branch fits. */
interface Site extends Resolved {
  readonly keys: Keys;
  readonly value: Json;
}

/** Says which property is wrong and why, so that a model can correct its call. It never quotes a value. */
export function describeIssues(
  issues: readonly ValidationIssue[],
  schema: JsonSchema,
  value: Json,
  whole = 'The arguments',
): string {
  const sites = new Map<string, Site>();
  const located = issues.slice(0, MAX_ISSUES_READ).map((issue) => {
    const site = sites.get(issue.instancePath) ?? locate(issue.instancePath, schema, value);
    sites.set(issue.instancePath, site);
    return { issue, site };
  });
  // The validator reports on every branch of a union; only the branch that the caller meant is of any use.
  const relevant = located.filter(({ issue, site }) => site.mismatch || concerns(issue, site));
  return joinProblems(
    (relevant.length > 0 ? relevant : located).map(({ issue, site }) =>
      site.mismatch ? describeMismatch(site.mismatch, site, schema, whole) : describeIssue(issue, site, whole),
    ),
  );
}

function locate(instancePath: string, root: JsonSchema, whole: Json): Site {
  let site: Site = { ...resolve([root], whole, root), keys: [], value: whole };
  for (const step of instancePath.split('/').slice(1)) {
    if (site.mismatch) break;
    const name = step.replaceAll('~1', '/').replaceAll('~0', '~');
    const key = Array.isArray(site.value) ? Number(name) : name;
    const value = getOwn(site.value as JsonObject, name) ?? null;
    const schemas = typeof key === 'number' ? itemSchemas(site.parts, key) : propertySchemas(site.parts, key);
    const resolved = resolve(schemas, value, root);
    site = { ...resolved, branched: site.branched || resolved.branched, keys: [...site.keys, key], value };
  }
  return site;
}

function concerns({ keyword, params }: ValidationIssue, { parts, value, branched }: Site): boolean {
  if (keyword === 'oneOf') return Boolean(params.passingSchemas);
  if (keyword === 'anyOf' || keyword === 'if') return false;
  if (!branched) return true;
  switch (keyword) {
    case 'required':
      return isRequired(parts, String(params.missingProperty));
    case 'additionalProperties':
      return parts.some(
        (part) => part[keyword] === false && propertySchemas([part], String(params.additionalProperty)).length === 0,
      );
    case 'type':
      return parts.some((part) => String(part.type) === String(params.type) && !admitsKind(part, value));
    case 'const':
    case 'enum':
      return parts.some((part) => JSON.stringify(literalsOf(part)) === JSON.stringify(allowedValues(params)));
    default: {
      const bound = params.limit ?? params.pattern ?? params.format ?? params.multipleOf;
      return parts.some((part) => part[keyword] !== undefined && (part[keyword] === bound || bound === undefined));
    }
  }
}

function allowedValues(params: ValidationIssue['params']): readonly Json[] {
  return (params.allowedValues ?? [params.allowedValue]) as Json[];
}

function describeIssue({ keyword, params, message }: ValidationIssue, site: Site, whole: string): string {
  const subject = describeKeys(site.keys, whole);
  switch (keyword) {
    case 'required': {
      const key = String(params.missingProperty);
      const expected = expectations([propertySchemas(site.parts, key)]);
      return `${describeKeys([...site.keys, key], whole)} is required${expected ? ` (${expected})` : ''}.`;
    }
    case 'additionalProperties':
    case 'unevaluatedProperties': {
      const key = String(params.additionalProperty ?? params.unevaluatedProperty);
      return `${describeKeys([...site.keys, key], whole)} is not a known property. ${suggestProperty(key, site)}`;
    }
    case 'type':
      return `${subject} must be ${String(params.type).split(',').map(withArticle).join(' or ')}, not ${kindOf(site.value)}.`;
    case 'const':
    case 'enum':
      return `${subject} must be ${choices(allowedValues(params))}.`;
    case 'oneOf':
      return `${subject} must match exactly one of the alternatives in the schema.`;
    case 'false schema':
      return `${subject} is not allowed.`;
    default:
      return `${subject} ${shorten(message ?? `must satisfy ${keyword}`, 300).replace('NOT', 'not')}.`;
  }
}

function describeMismatch({ branches, discriminator }: Mismatch, site: Site, root: JsonSchema, whole: string): string {
  if (discriminator !== undefined) {
    const tags = branches.flatMap((parts) => literalsAt(parts, discriminator, root) ?? []);
    return `${describeKeys([...site.keys, discriminator], whole)} must be ${choices(tags)}.`;
  }
  const expected = expectations(branches) || 'one of the alternatives in the schema';
  return `${describeKeys(site.keys, whole)} must be ${expected}.`;
}

/** What each alternative wants, by its values or else its type. */
function expectations(alternatives: readonly Parts[]): string {
  const literals: Json[] = [];
  const types = new Set<string>();
  for (const parts of alternatives) {
    const listed = parts.map(literalsOf).find(Boolean);
    if (listed) literals.push(...listed);
    else for (const type of parts.flatMap((part) => part.type ?? [])) types.add(withArticle(String(type)));
  }
  return [...(literals.length > 0 ? [choices(literals)] : []), ...types].join(' or ');
}

function suggestProperty(key: string, { parts, value }: Site): string {
  const known = [...new Set(declaredKeys(parts))];
  if (known.length === 0) return 'No properties are allowed.';
  const fold = (name: string): string => shorten(name).toLowerCase().replace(/[-_]/g, '');
  const [nearest] = known
    .filter((name) => !Object.hasOwn(value as JsonObject, name))
    .map((name) => ({ name, edits: distance(fold(key), fold(name)) }))
    .filter(({ edits }) => edits <= (key.length < 4 ? 1 : Math.max(2, key.length / 4)))
    .sort((left, right) => left.edits - right.edits);
  return nearest ? `Did you mean \`${nearest.name}\`?` : `Known: ${listOf(known.map((name) => `\`${name}\``))}.`;
}

function choices(values: readonly Json[]): string {
  const texts = [...new Set(values.map((value) => shorten(JSON.stringify(value))))];
  return texts.length === 1 ? listOf(texts) : `one of ${listOf(texts)}`;
}

function listOf(texts: readonly string[]): string {
  const rest = texts.length - MAX_CHOICES;
  return texts.slice(0, MAX_CHOICES).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}
