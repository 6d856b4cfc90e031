import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';

/** How each 2020-12 keyword that holds schemas holds them. Whatever is under any other keyword is data. */
export const SUBSCHEMA_KEYWORDS: ReadonlyMap<string, 'one' | 'list' | 'map'> = new Map([
  ['properties', 'map'],
  ['patternProperties', 'map'],
  ['dependentSchemas', 'map'],
  ['$defs', 'map'],
  ['definitions', 'map'],
  ['prefixItems', 'list'],
  ['allOf', 'list'],
  ['anyOf', 'list'],
  ['oneOf', 'list'],
  ['items', 'one'],
  ['contains', 'one'],
  ['additionalProperties', 'one'],
  ['unevaluatedProperties', 'one'],
  ['unevaluatedItems', 'one'],
  ['propertyNames', 'one'],
  ['contentSchema', 'one'],
  ['not', 'one'],
  ['if', 'one'],
  ['then', 'one'],
  ['else', 'one'],
]);

export type SchemaKeys = readonly (string | number)[];

/** The direct subschemas, boolean ones included, each with the keys that lead to it. */
export function subschemasOf(schema: JsonObject): [keys: SchemaKeys, subschema: Json][] {
  const found: [SchemaKeys, Json][] = [];
  for (const [keyword, value] of Object.entries(schema)) {
    const holds = SUBSCHEMA_KEYWORDS.get(keyword);
    if (holds === 'one') found.push([[keyword], value]);
    else if (holds === 'list' && Array.isArray(value)) {
      for (const [index, item] of value.entries()) found.push([[keyword, index], item]);
    } else if (holds === 'map' && isObject(value)) {
      for (const [name, item] of Object.entries(value)) found.push([[keyword, name], item]);
    }
  }
  return found;
}

/** Visits the root and every object subschema, parents first. `locate(root, keys)` gives each one's place. */
export function walkSchema(
  schema: JsonObject,
  visit: (subschema: JsonObject, keys: SchemaKeys) => void,
  keys: SchemaKeys = [],
): void {
  visit(schema, keys);
  for (const [steps, subschema] of subschemasOf(schema)) {
    if (isObject(subschema)) walkSchema(subschema, visit, [...keys, ...steps]);
  }
}

/** Keywords that describe a value and never refuse one. */
export const ANNOTATION_KEYWORDS: ReadonlySet<string> = new Set([
  'title',
  'description',
  'default',
  'examples',
  'deprecated',
  'readOnly',
  'writeOnly',
  '$comment',
]);

/** A copy of one node, with `convert` applied to each of its direct object subschemas. Places are not kept. */
export function mapSubschemas(schema: JsonObject, convert: (subschema: JsonObject) => JsonObject): JsonObject {
  const apply = (value: Json): Json => (isObject(value) ? convert(value) : value);
  return Object.fromEntries(
    Object.entries(schema).map(([keyword, value]): [string, Json] => {
      const holds = SUBSCHEMA_KEYWORDS.get(keyword);
      if (holds === 'list') return [keyword, (value as Json[]).map(apply)];
      if (holds !== 'map') return [keyword, holds ? apply(value) : value];
      return [
        keyword,
        Object.fromEntries(Object.entries(value as JsonObject).map(([key, item]) => [key, apply(item)])),
      ];
    }),
  );
}
