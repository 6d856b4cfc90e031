import type { Json, JsonObject } from '../../runtime/shared/json.js';

/** PHP has one `[]` for lists and maps. In the sample values of a schema for objects, this makes it `{}`, in place. */
export function mendEmptyMaps(schema: JsonObject): JsonObject {
  const types = [schema.type].flat();
  if (!types.includes('object') || types.includes('array')) return schema;
  const isEmptyList = (value: Json | undefined): boolean => Array.isArray(value) && value.length === 0;
  for (const keyword of ['default', 'const']) if (isEmptyList(schema[keyword])) schema[keyword] = {};
  for (const list of [schema.examples, schema.enum].filter((value) => Array.isArray(value))) {
    for (const [index, member] of list.entries()) if (isEmptyList(member)) list[index] = {};
  }
  return schema;
}
