// What a form makes of a schema. Checking values against the schema is the gateway's job.
import { getOwn, isObject, type Json, type JsonObject, pointerKeys, valueAt } from '../../../shared/json.js';

export interface Choice {
  readonly value: Json;
  readonly title?: string;
}

export interface Member {
  readonly name: string;
  /** False where the field may stay empty, which includes one whose default the gateway fills in. */
  readonly isRequired: boolean;
  /** The member must be there, but may be `null`. */
  readonly isNullIfEmpty: boolean;
  readonly shape: Shape;
}

/** The parts are functions, because a schema may refer to itself. */
export type Shape = {
  readonly schema: JsonObject;
  /** It may be `null`, which its field does not offer. A list of choices offers it like any other. */
  readonly isNullable?: boolean;
} & (
  | { readonly kind: 'text' | 'number' | 'json' }
  | { readonly kind: 'choice'; readonly choices: readonly Choice[] }
  | { readonly kind: 'object'; members(): Member[] }
  | { readonly kind: 'list'; item(): Shape }
  | { readonly kind: 'union'; readonly branches: readonly Shape[] }
);

/** These end a chain of references that leads back to itself. What lies beyond is typed as JSON. */
const MAX_HOPS = 16;
const MAX_DEPTH = 12;

export function shapeOf(root: JsonObject): Shape {
  const shapeAt = (declared: Json | undefined, depth: number): Shape => {
    const all = alternativesOf(declared, root, 0);
    const given = all.filter(({ type }) => type !== 'null');
    const isNullable = given.length < all.length && !given.every(choicesOf);
    const [schema = {}, ...others] = isNullable ? given : all;
    if (others.length === 0) return { ...singleShape(schema, depth), isNullable };
    const outer = resolved(declared, root, 0);
    const branches = [schema, ...others].map((each) => singleShape(each, depth));
    const choices = branches.flatMap((each) => (each.kind === 'choice' ? each.choices : []));
    return branches.every(({ kind }) => kind === 'choice')
      ? { kind: 'choice', schema: outer, choices }
      : { kind: 'union', schema: outer, branches, isNullable };
  };

  const singleShape = (schema: JsonObject, depth: number): Shape => {
    const choices = choicesOf(schema);
    if (choices) return { kind: 'choice', schema, choices };
    const { type, properties, additionalProperties, items } = schema;
    if (type === 'string') return { kind: 'text', schema };
    if (type === 'number' || type === 'integer') return { kind: 'number', schema };
    if (depth >= MAX_DEPTH) return { kind: 'json', schema };
    if (type === 'array' && isObject(items) && !schema.prefixItems) {
      return { kind: 'list', schema, item: () => shapeAt(items, depth + 1) };
    }
    const declared = Object.entries(isObject(properties) ? properties : {});
    const isMap = schema.patternProperties || (isObject(additionalProperties) && declared.length === 0);
    const isKnown = declared.length > 0 || additionalProperties === false || depth === 0;
    if ((type ?? 'object') !== 'object' || isMap || !isKnown || schema.$ref) return { kind: 'json', schema };
    const members = (): Member[] =>
      declared.map(([name, member]) => {
        const shape = shapeAt(member, depth + 1);
        const isNeeded = listOf(schema.required).includes(name) && !('default' in shape.schema);
        return {
          name,
          shape,
          isRequired: isNeeded && !shape.isNullable,
          isNullIfEmpty: isNeeded && !!shape.isNullable,
        };
      });
    return { kind: 'object', schema, members };
  };

  return shapeAt(root, 0);
}

export function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

/** The one value that a required member can have, such as a union's tag. Nobody needs to choose it. */
export function fixedValue({ isRequired, shape }: Pick<Member, 'isRequired' | 'shape'>): Json | undefined {
  return isRequired && shape.kind === 'choice' && shape.choices.length === 1 ? shape.choices[0]?.value : undefined;
}

/** One schema for each thing that the value may be. */
function alternativesOf(declared: Json | undefined, root: JsonObject, hops: number): JsonObject[] {
  const schema = resolved(declared, root, hops);
  const { anyOf, oneOf, ...outer } = schema;
  const branches = listOf(anyOf ?? oneOf).map((branch) => resolved(branch, root, hops));
  const onlyAddRules = outer.properties && branches.every(({ properties }) => !properties);
  if (branches.length > 0 && !onlyAddRules && hops < 3) {
    const isOnlyNullable = branches.filter(({ type }) => type !== 'null').length === 1;
    const { title, description, default: fallback, ...shared } = outer;
    return branches.flatMap((branch) =>
      alternativesOf(isOnlyNullable ? merged(branch, outer) : merged(shared, branch), root, hops + 1),
    );
  }
  return Array.isArray(outer.type) && !outer.enum ? outer.type.map((type) => ({ ...outer, type })) : [outer];
}

/** Follows `$ref` and `allOf`. The outer schema's description and default win. */
function resolved(declared: Json | undefined, root: JsonObject, hops: number): JsonObject {
  if (!isObject(declared)) return {};
  const { $ref, allOf, ...outer } = declared;
  if (hops >= MAX_HOPS) return declared;
  const keys = typeof $ref === 'string' ? pointerKeys($ref) : undefined;
  const parts = [...(keys ? [valueAt(root, keys)] : []), ...listOf(allOf)];
  // Each part may have parts, so a wide `allOf` uses up the hops sooner.
  return parts.reduce<JsonObject>((sum, part) => merged(resolved(part, root, hops + parts.length), sum), outer);
}

function merged(under: JsonObject, over: JsonObject): JsonObject {
  const sum = { ...under, ...over };
  const [first, second] = [under.properties, over.properties];
  if (isObject(first) && isObject(second)) {
    const both = Object.entries(second).map(([name, schema]) => {
      const other = getOwn(first, name);
      return [name, isObject(other) && isObject(schema) ? { ...other, ...schema } : schema];
    });
    sum.properties = { ...first, ...Object.fromEntries(both) };
  }
  if (under.required && over.required) sum.required = [...listOf(under.required), ...listOf(over.required)];
  return sum;
}

function choicesOf(schema: JsonObject): Choice[] | undefined {
  const titled = (value: Json, title?: Json): Choice => (typeof title === 'string' ? { value, title } : { value });
  if (schema.const !== undefined) return [titled(schema.const, schema.title)];
  if (Array.isArray(schema.enum)) return schema.enum.map((value, at) => titled(value, listOf(schema.enumNames)[at]));
  if (schema.type === 'null') return [{ value: null }];
  return schema.type === 'boolean' ? [{ value: true }, { value: false }] : undefined;
}
