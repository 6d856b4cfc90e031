// Readers for the parts of a schema that is already known to be valid.
import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';

export function listAt(schema: JsonObject, keyword: string): Json[] {
  const value = schema[keyword];
  return Array.isArray(value) ? value : [];
}

export function mapAt(schema: JsonObject, keyword: string): JsonObject {
  const value = schema[keyword];
  return isObject(value) ? value : {};
}

/** The types that `type` names, or undefined without that keyword. */
export function typesOf(schema: JsonObject): string[] | undefined {
  return typeof schema.type === 'string' ? [schema.type] : (schema.type as string[] | undefined);
}

/** The narrowest JSON Schema type of a value. */
export function typeOfValue(value: Json): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isInteger(value) ? 'integer' : typeof value;
}

export function admitsType(schema: JsonObject, type: string): boolean {
  // Generated validators honour OpenAPI's `nullable`.
  if (type === 'null' && schema.nullable === true) return true;
  const types = typesOf(schema);
  return !types || types.includes(type) || (type === 'integer' && types.includes('number'));
}

/** The schema for one position of an array. */
export function itemSchema(schema: JsonObject, index: number): Json {
  return listAt(schema, 'prefixItems')[index] ?? schema.items ?? true;
}
