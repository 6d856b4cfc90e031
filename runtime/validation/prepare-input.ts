import { type Json, type JsonObject, setOwn } from '../shared/json.js';
import type { JsonSchema } from '../shared/registry.js';
import {
  admitsKind,
  declaredKeys,
  defaultOf,
  isRequired,
  itemSchemas,
  type Parts,
  propertySchemas,
  resolve,
} from './schema-walk.js';

/** A copy with defaults filled in, and without the `null`s that models send for optional properties. */
export function prepareInput(schema: JsonSchema, input: JsonObject): JsonObject {
  return prepare([schema], input, schema, []) as JsonObject;
}

/** `filling` holds the defaults that enclose the value, since a recursive schema could fill them in for ever. */
function prepare(schemas: Parts, value: Json, root: JsonSchema, filling: readonly Json[]): Json {
  if (typeof value !== 'object' || value === null) return value;
  const { parts } = resolve(schemas, value, root);
  if (Array.isArray(value)) return value.map((item, index) => prepare(itemSchemas(parts, index), item, root, filling));

  const declared = declaredKeys(parts);
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) {
    const child = value[key] as Json;
    if (typeof child !== 'object') {
      setOwn(copy, key, child);
      continue;
    }
    const childSchemas = propertySchemas(parts, key);
    const isOptionalNull = child === null && declared.includes(key) && !isRequired(parts, key);
    if (!isOptionalNull || admitsNull(childSchemas, root))
      setOwn(copy, key, prepare(childSchemas, child, root, filling));
  }
  for (const key of declared) {
    if (Object.hasOwn(copy, key)) continue;
    const childSchemas = propertySchemas(parts, key);
    const fallback = defaultOf(childSchemas, root);
    if (fallback === undefined || filling.includes(fallback)) continue;
    // Schemas in the wild say `default: null` of a string to mean that it has none.
    if (fallback === null && !admitsNull(childSchemas, root)) continue;
    setOwn(copy, key, prepare(childSchemas, fallback, root, [...filling, fallback]));
  }
  return copy;
}

function admitsNull(schemas: Parts, root: JsonSchema): boolean {
  const { parts, mismatch } = resolve(schemas, null, root);
  return !mismatch && parts.every((part) => admitsKind(part, null));
}
