// What can be said of a schema without a value. Nothing here guesses: each answer holds for every value.
import { describeExpected } from '../../../runtime/shared/expectations.js';
import { getOwn, isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { remember } from '../../helpers.js';
import { admitsType, listAt, mapAt, typesOf } from '../../schema/accessors.js';
import { References } from '../../schema/references.js';

/** Schemas that all apply to one value. */
export type Parts = readonly JsonObject[];

/** Stands in for `true`, and for a reference that cannot be followed, so that nothing under it is removed. */
const ANYTHING: JsonObject = { additionalProperties: true };

export class Facts {
  readonly #references: References;
  readonly #nullable = new Map<JsonObject, boolean>();

  constructor(root: JsonObject) {
    this.#references = new References(root);
  }

  targetOf({ $ref }: JsonObject): Json | undefined {
    return typeof $ref === 'string' ? (this.#references.resolve($ref) ?? true) : undefined;
  }

  /** The schemas, with all that they refer to or combine through `allOf`. */
  partsOf(schemas: readonly (Json | undefined)[]): Parts {
    const parts = new Set<JsonObject>();
    const add = (schema: Json | undefined): unknown => schema && parts.add(isObject(schema) ? schema : ANYTHING);
    schemas.forEach(add);
    for (const part of parts) {
      if (part.$ref !== undefined || part.allOf) [this.targetOf(part), ...listAt(part, 'allOf')].forEach(add);
    }
    return [...parts];
  }

  /** The schemas that `parts` declare for a property by its name. */
  declared(parts: Parts, key: string): Parts {
    return this.partsOf(parts.map((part) => getOwn(mapAt(part, 'properties'), key)));
  }

  admitsNull(schema: Json | undefined): boolean {
    if (!isObject(schema)) return schema !== false;
    return remember(this.#nullable, schema, () => this.#judgeNull(schema));
  }

  #judgeNull(schema: JsonObject): boolean {
    const admits = (each: Json | undefined): boolean => this.admitsNull(each);
    return (
      admitsType(schema, 'null') &&
      (schema.const ?? null) === null &&
      (!schema.enum || listAt(schema, 'enum').includes(null)) &&
      [this.targetOf(schema), ...listAt(schema, 'allOf')].every(admits) &&
      (!schema.anyOf || listAt(schema, 'anyOf').some(admits)) &&
      (!schema.oneOf || listAt(schema, 'oneOf').filter(admits).length === 1) &&
      (schema.not === undefined || !admits(schema.not)) &&
      (schema.if === undefined || admits(admits(schema.if) ? schema.then : schema.else))
    );
  }

  /** Types among which every valid value is; undefined if any type might do. */
  typesOf(parts: Parts): string[] | undefined {
    const leaves = this.#alternatives(parts).map(ownTypes);
    return leaves.includes(undefined) ? undefined : [...new Set((leaves as string[][]).flat())];
  }

  /** What the schemas want, in words, by their values or else their types. Empty if they name neither. */
  expected(...alternatives: Parts[]): string {
    const leaves = alternatives.flatMap((parts) => this.#alternatives(parts));
    const unlisted = leaves.filter((parts) => !literalsOf(parts));
    return describeExpected(
      leaves.flatMap((parts) => literalsOf(parts) ?? []),
      unlisted.flatMap((parts) => ownTypes(parts) ?? []),
    );
  }

  /** The branches of a union that has no type or values of its own, however deeply such unions nest. */
  #alternatives(parts: Parts, seen = new Set<Json>()): Parts[] {
    const union = ownTypes(parts) || literalsOf(parts) ? undefined : parts.flatMap(unionsOf)[0];
    if (!union) return [parts];
    if (seen.has(union)) return [];
    seen.add(union);
    return union.flatMap((branch) => (branch === false ? [] : this.#alternatives(this.partsOf([branch]), seen)));
  }
}

export function unionsOf({ anyOf, oneOf }: JsonObject): Json[][] {
  return [anyOf, oneOf].filter(Array.isArray);
}

function ownTypes(parts: Parts): string[] | undefined {
  const typed = parts.find((part) => part.type !== undefined);
  return typed && [...(typesOf(typed) ?? []), ...(typed.nullable === true ? ['null'] : [])];
}

export function literalsOf(parts: Parts): Json[] | undefined {
  const listed = parts.find((part) => part.const !== undefined || part.enum);
  return listed && (listed.const !== undefined ? [listed.const] : listAt(listed, 'enum'));
}

export function declaredKeys(parts: Parts): string[] {
  return [...new Set(parts.flatMap((part) => Object.keys(mapAt(part, 'properties'))))];
}

export function requiredKeys(parts: Parts): string[] {
  return parts.flatMap((part) => listAt(part, 'required') as string[]);
}

export function defaultOf(parts: Parts): Json | undefined {
  return parts.find((part) => part.default !== undefined)?.default;
}

export function longestOf(parts: Parts): number {
  return Math.min(...parts.map(({ maxLength }) => (typeof maxLength === 'number' ? maxLength : Infinity)));
}
