import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';

type Holds = 'one' | 'list' | 'map';

const each = (holds: Holds, keywords: string) => keywords.split(' ').map((keyword) => [keyword, holds] as const);

/** How each 2020-12 keyword that holds schemas holds them. Whatever is under any other keyword is data. */
export const SUBSCHEMA_KEYWORDS: ReadonlyMap<string, Holds> = new Map([
  ...each('map', 'properties patternProperties dependentSchemas $defs definitions'),
  ...each('list', 'prefixItems allOf anyOf oneOf'),
  ...each('one', 'items contains additionalProperties unevaluatedProperties unevaluatedItems propertyNames'),
  ...each('one', 'contentSchema not if then else'),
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

/** The root and every object subschema, parents first, each with the keys that lead to it. */
export function walkSchema(schema: JsonObject, keys: SchemaKeys = []): [schema: JsonObject, keys: SchemaKeys][] {
  const inner = subschemasOf(schema).flatMap(([steps, it]) =>
    isObject(it) ? walkSchema(it, [...keys, ...steps]) : [],
  );
  return [[schema, keys], ...inner];
}

/** Keywords that describe a value and never refuse one. */
export const ANNOTATION_KEYWORDS: ReadonlySet<string> = new Set(
  'title description default examples deprecated readOnly writeOnly $comment'.split(' '),
);

/** A copy of one node, with `convert` applied to whatever stands where a subschema should. Places are not kept. */
export function mapSubschemas(schema: JsonObject, convert: (subschema: Json) => Json): JsonObject {
  const mapMembers = (object: JsonObject, map: (value: Json, key: string) => Json): JsonObject =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
  return mapMembers(schema, (value, keyword) => {
    const holds = SUBSCHEMA_KEYWORDS.get(keyword);
    if (holds === 'map' && isObject(value)) return mapMembers(value, (member) => convert(member));
    if (holds && Array.isArray(value) && value.length > 0) return value.map((item) => convert(item));
    return holds ? convert(value) : value;
  });
}
