// A schema with unions, intersections and references is taken apart into shapes: plain alternatives of one type each.
// Together they admit every value that the schema does, and perhaps more, which is the safe side for a proof.
import { canonicalJson, isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { admitsType, listAt, mapAt, typeOfValue } from '../schema/accessors.js';
import { crossedBounds } from '../schema/bounds.js';
import { isRejection, judgeValue, OPAQUE_KEYWORDS, propertySchemas } from '../schema/judge-value.js';
import { referenceTarget } from '../schema/references.js';

/** `number` stands for the numbers that are not integers. */
const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean', 'null'];
const MAX_ALTERNATIVES = 4096;
const MAX_DEPTH = 200;

export interface Shape {
  readonly type: string;
  /** All of these hold. Their `$ref`, `allOf`, `anyOf` and `oneOf` are already accounted for. */
  readonly parts: readonly JsonObject[];
  /** Every value, where they can be listed. */
  readonly values?: readonly Json[];
}

/** Thrown where a comparison cannot end, or would take too long. */
export class TooComplex extends Error {}

/** The shapes of the values that meet all of `schemas`. */
export function shapesOf(schemas: readonly Json[], root: JsonObject): Shape[] {
  return alternativesOf(schemas, root).flatMap((parts) => {
    const listing = parts.find((part) => part.const !== undefined || part.enum);
    const listed = listing && (listing.const === undefined ? listAt(listing, 'enum') : [listing.const]);
    return TYPES.filter((type) => parts.every((part) => admitsType(part, type))).flatMap((type): Shape[] => {
      const values = (listed ?? (type === 'null' ? [null] : type === 'boolean' ? [true, false] : undefined))?.filter(
        (value) => typeOfValue(value) === type && !parts.some((part) => isRejection(judgeValue(value, part, root))),
      );
      return values?.length === 0 ? [] : [{ type, parts, values }];
    });
  });
}

function alternativesOf(schemas: readonly Json[], root: JsonObject): JsonObject[][] {
  let steps = 0;
  const expand = (all: readonly Json[], depth: number): JsonObject[][] => {
    if (depth > MAX_DEPTH || ++steps > MAX_ALTERNATIVES * 16) throw new TooComplex();
    if (all.includes(false)) return [];
    const choices = all
      .filter(isObject)
      .flatMap((schema) => [
        [[schema]],
        ...conjunctsOf(schema, root).map((conjunct) => expand([conjunct], depth + 1)),
        ...['anyOf', 'oneOf']
          .filter((keyword) => schema[keyword])
          .map((keyword) => listAt(schema, keyword).flatMap((branch) => expand([branch], depth + 1))),
      ]);
    return choices.reduce(
      (sofar, options) => {
        if (sofar.length * options.length > MAX_ALTERNATIVES) throw new TooComplex();
        return sofar.flatMap((parts) => options.map((option) => [...parts, ...option]));
      },
      [[]],
    );
  };
  return expand(schemas, 0);
}

/** The schemas that `allOf` and `$ref` add to this one. */
export function conjunctsOf(schema: JsonObject, root: JsonObject): Json[] {
  if (typeof schema.$ref !== 'string') return listAt(schema, 'allOf');
  const target = referenceTarget(root, schema.$ref);
  if (target === undefined) throw new TooComplex();
  return [target, ...listAt(schema, 'allOf')];
}

/** False where the shape has a constraint that is not understood, so that it may admit less than it seems to. */
export function isExact(shape: Shape): boolean {
  return shape.parts.every((part) => Object.keys(part).every((key) => key !== 'not' && !OPAQUE_KEYWORDS.has(key)));
}

export function declaredNames(parts: readonly JsonObject[]): Set<string> {
  const properties = parts.flatMap((part) => Object.entries(mapAt(part, 'properties')));
  return new Set(properties.filter(([, schema]) => schema !== false).map(([name]) => name));
}

export function requiredNames(parts: readonly JsonObject[]): Set<string> {
  return new Set(parts.flatMap((part) => listAt(part, 'required') as string[]));
}

export function schemasForProperty(parts: readonly JsonObject[], name: string): Json[] {
  return parts.flatMap((part) => {
    const schemas = propertySchemas(part, name);
    if (!schemas) throw new TooComplex();
    return schemas;
  });
}

const TAG_DEPTH = 3;

/** True only if no value has both shapes. Objects are told apart by a property that one of them requires. */
export function areDisjoint(
  left: Shape,
  leftRoot: JsonObject,
  right: Shape,
  rightRoot: JsonObject,
  depth = 0,
): boolean {
  if (left.type !== right.type) return true;
  if (left.values && right.values) {
    const taken = new Set(left.values.map(canonicalJson));
    return !right.values.some((value) => taken.has(canonicalJson(value)));
  }
  if (right.values) return areDisjoint(right, rightRoot, left, leftRoot, depth);
  if (left.values) {
    return left.values.every((value) => right.parts.some((part) => isRejection(judgeValue(value, part, rightRoot))));
  }
  const parts = [...left.parts, ...right.parts];
  if (crossedBounds(parts, left.type)) return true;
  if (left.type !== 'object' || depth >= TAG_DEPTH) return false;
  return [...requiredNames(parts)].some((name) => {
    const others = shapesOf(schemasForProperty(right.parts, name), rightRoot);
    return shapesOf(schemasForProperty(left.parts, name), leftRoot).every((shape) =>
      others.every((other) => areDisjoint(shape, leftRoot, other, rightRoot, depth + 1)),
    );
  });
}
