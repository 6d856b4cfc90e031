// Readers for the parts of a schema that is already known to be valid.
import { isObject, type Json, type JsonObject, pointerKeys, valueAt } from '../../runtime/shared/json.js';
import { walkSchema } from './walk.js';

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

/** What a reference within `root` points at. */
export function referenceTarget(root: JsonObject, reference: string): Json | undefined {
  const keys = pointerKeys(reference);
  if (keys) return valueAt(root, keys);
  let anchored: Json | undefined;
  walkSchema(root, (schema) => {
    if (typeof schema.$anchor === 'string' && `#${schema.$anchor}` === reference) anchored = schema;
  });
  return anchored;
}

/** The schema for one position of an array. */
export function itemSchema(schema: JsonObject, index: number): Json {
  return listAt(schema, 'prefixItems')[index] ?? schema.items ?? true;
}

/** Text that is the same exactly for values that JSON Schema calls equal. */
export function canonical(value: Json | undefined): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  if (!isObject(value)) return JSON.stringify(value) ?? '';
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`).join()}}`;
}
