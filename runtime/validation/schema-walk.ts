// Reads a schema as data, to find the parts of it that speak of one value. Validity is the generated validators' job.
import { getOwn, isObject, type Json, type JsonObject, pointerKeys, valueAt } from '../shared/json.js';
import type { JsonSchema } from '../shared/registry.js';
import { typeOf } from './problems.js';

/** A union that no branch fits, with the property that tells its branches apart, if that is the reason. */
export interface Mismatch {
  readonly branches: readonly Parts[];
  readonly discriminator?: string;
}

/** Schemas that all apply to one value. */
export type Parts = readonly JsonSchema[];

export interface Resolved {
  readonly parts: Parts;
  /** Set if a branch of a union was chosen. */
  readonly branched?: boolean;
  readonly mismatch?: Mismatch;
}

/** Stands in for a reference that cannot be followed, so that nothing under it is removed. */
const ANYTHING: JsonSchema = { additionalProperties: true };

/** How far below a union its branches are compared with the value. */
const LOOKAHEAD = 3;

/** Follows references and `allOf`, and takes from each union the branch that fits the value best. */
export function resolve(schemas: Parts, value: Json, root: JsonSchema, lookahead = LOOKAHEAD): Resolved {
  if (schemas.every(isPlain)) return { parts: schemas };
  const parts = new Set(flatten(schemas, root));
  let branched = false;
  let mismatch: Mismatch | undefined;
  // A set's iterator also visits what is added on the way, and each schema only once, so cycles end.
  for (const part of parts) {
    for (const union of [part.anyOf, part.oneOf]) {
      if (!Array.isArray(union)) continue;
      branched = true;
      const choice = chooseBranch(branchesOf(union, root, new Set([union])), value, root, lookahead);
      if ('branches' in choice) mismatch ??= choice;
      else for (const chosen of choice) parts.add(chosen);
    }
  }
  return { parts: [...parts], branched, mismatch };
}

function isPlain(schema: JsonSchema): boolean {
  return !(schema.$ref || schema.allOf || schema.anyOf || schema.oneOf);
}

/** The schemas with all that they refer to or combine through `allOf`. */
export function flatten(schemas: Parts, root: JsonSchema): Parts {
  if (schemas.every(isPlain)) return schemas;
  const parts = new Set(schemas);
  for (const part of parts) {
    if (typeof part.$ref === 'string') {
      const keys = pointerKeys(part.$ref);
      const target = keys ? valueAt(root, keys) : anchorsOf(root).get(part.$ref);
      parts.add(isObject(target) ? target : ANYTHING);
    }
    if (Array.isArray(part.allOf)) for (const member of part.allOf.filter(isObject)) parts.add(member);
  }
  return [...parts];
}

const anchorsByRoot = new WeakMap<JsonSchema, Map<string, JsonSchema>>();

/** By the reference to each, such as `#node`. Only a project with `clients: []` keeps any. */
function anchorsOf(root: JsonSchema): ReadonlyMap<string, JsonSchema> {
  let anchors = anchorsByRoot.get(root);
  if (anchors) return anchors;
  anchors = new Map();
  const nodes = new Set<object>([root]);
  for (const node of nodes) {
    if (isObject(node) && typeof node.$anchor === 'string') anchors.set(`#${node.$anchor}`, node);
    for (const child of Object.values(node)) if (typeof child === 'object' && child !== null) nodes.add(child);
  }
  anchorsByRoot.set(root, anchors);
  return anchors;
}

/** A branch that is itself a union counts as its own branches. */
function branchesOf(union: readonly unknown[], root: JsonSchema, seen: Set<unknown>): Parts[] {
  return union.flatMap((branch) => {
    if (branch === false) return [];
    const parts = flatten([isObject(branch) ? branch : ANYTHING], root);
    const inner = parts.map((part) => part.anyOf ?? part.oneOf).find(Array.isArray);
    if (!inner) return [parts];
    if (seen.has(inner)) return [];
    return branchesOf(inner, root, seen.add(inner)).map((innerParts) => [...parts, ...innerParts]);
  });
}

function chooseBranch(branches: Parts[], value: Json, root: JsonSchema, lookahead: number): Parts | Mismatch {
  let candidates = branches.filter((parts) => parts.every((part) => admitsKind(part, value)));
  if (candidates.length > 1 && isObject(value)) {
    const discriminator = findDiscriminator(candidates, root);
    if (discriminator !== undefined) {
      const tag = getOwn(value, discriminator);
      const tagged = candidates.filter((parts) =>
        tag === undefined || (tag === null && !isRequired(parts, discriminator))
          ? !isRequired(parts, discriminator) || defaultOf(propertySchemas(parts, discriminator), root) !== undefined
          : literalsAt(parts, discriminator, root)?.includes(tag),
      );
      if (tagged.length === 0) return { branches: candidates, discriminator };
      candidates = tagged;
    }
  }
  if (candidates.length < 2) return candidates[0] ?? { branches };
  const scores = candidates.map((parts) => misfit(parts, value, root, lookahead));
  return candidates[scores.indexOf(Math.min(...scores))] as Parts;
}

function findDiscriminator(branches: readonly Parts[], root: JsonSchema): string | undefined {
  return declaredKeys(branches[0] ?? []).find((key) => {
    const literals = branches.map((parts) => literalsAt(parts, key, root));
    return literals.every(Boolean) && new Set(literals.map(String)).size > 1;
  });
}

/** How badly a value fits: a wrong type or a missing property weighs more than any number of undeclared ones. */
function misfit(parts: Parts, value: Json, root: JsonSchema, lookahead: number): number {
  const wrong = 1000;
  if (!parts.every((part) => admitsKind(part, value))) return wrong;
  if (lookahead === 0 || typeof value !== 'object' || value === null) return 0;
  const misfitOf = (schemas: Parts, child: Json): number => {
    const resolved = resolve(schemas, child, root, lookahead - 1);
    return resolved.mismatch ? wrong : misfit(resolved.parts, child, root, lookahead - 1);
  };
  if (Array.isArray(value)) {
    const badLength = parts.some(
      (part) => value.length < Number(part.minItems) || value.length > Number(part.maxItems),
    );
    return value.reduce<number>((sum, item, at) => sum + misfitOf(itemSchemas(parts, at), item), badLength ? wrong : 0);
  }
  let score = wrong * parts.flatMap(requiredKeys).filter((key) => !Object.hasOwn(value, key)).length;
  for (const [key, child] of Object.entries(value)) {
    const schemas = propertySchemas(parts, key);
    if (schemas.length === 0) score += 1;
    else if (child !== null || isRequired(parts, key)) score += misfitOf(schemas, child);
  }
  return score;
}

/** By `type`, and by `const` or `enum` for a primitive. */
export function admitsKind(schema: JsonSchema, value: Json): boolean {
  // Generated validators honour OpenAPI's `nullable`.
  const isTyped = schema.type !== undefined && !(value === null && schema.nullable === true);
  if (isTyped && ![schema.type].flat().some((type) => hasType(value, type))) return false;
  const literals = literalsOf(schema);
  if (!literals) return true;
  return typeof value === 'object' && value !== null
    ? literals.some((literal) => typeOf(literal) === typeOf(value))
    : literals.includes(value);
}

export function hasType(value: Json, type: unknown): boolean {
  return type === 'integer' ? Number.isInteger(value) : type === typeOf(value);
}

export function literalsOf(schema: JsonSchema): readonly Json[] | undefined {
  if (schema.const !== undefined) return [schema.const as Json];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

export function literalsAt(parts: Parts, key: string, root: JsonSchema): readonly Json[] | undefined {
  return flatten(propertySchemas(parts, key), root).map(literalsOf).find(Boolean);
}

export function defaultOf(schemas: Parts, root: JsonSchema): Json | undefined {
  return flatten(schemas, root).find((part) => part.default !== undefined)?.default as Json | undefined;
}

export function declaredKeys(parts: Parts): string[] {
  return parts.flatMap((part) => (isObject(part.properties) ? Object.keys(part.properties) : []));
}

export function requiredKeys(schema: JsonSchema): readonly string[] {
  return Array.isArray(schema.required) ? schema.required : [];
}

export function isRequired(parts: Parts, key: string): boolean {
  return parts.some((part) => requiredKeys(part).includes(key));
}

/** Empty where no part declares the key or allows it in so many words. */
export function propertySchemas(parts: Parts, key: string): Parts {
  const found: unknown[] = [];
  for (const part of parts) {
    const before = found.length;
    const declared = isObject(part.properties) ? getOwn(part.properties, key) : undefined;
    if (declared !== undefined) found.push(declared);
    if (isObject(part.patternProperties)) found.push(...matchingPatterns(part.patternProperties, key));
    if (found.length === before && part.additionalProperties) found.push(part.additionalProperties);
  }
  if (found.length === 0) found.push(...parts.map((part) => part.unevaluatedProperties));
  return asSchemas(found);
}

function matchingPatterns(patterns: JsonObject, key: string): Json[] {
  return Object.entries(patterns).flatMap(([pattern, schema]) => (new RegExp(pattern, 'u').test(key) ? [schema] : []));
}

export function itemSchemas(parts: Parts, index: number): Parts {
  return asSchemas(
    parts.map(({ prefixItems, items }) =>
      Array.isArray(prefixItems) && index < prefixItems.length ? prefixItems[index] : items,
    ),
  );
}

function asSchemas(found: readonly unknown[]): Parts {
  return found.filter(Boolean).map((schema) => (isObject(schema) ? schema : ANYTHING));
}
