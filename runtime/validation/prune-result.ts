import { isObject, type Json } from '../shared/json.js';
import type { JsonSchema } from '../shared/registry.js';
import { declaredKeys, flatten, isRequired, itemSchemas, type Parts, propertySchemas, resolve } from './schema-walk.js';

/** Deletes the properties that the schema does not declare, in place. True if there were any. */
export function pruneResult(schema: JsonSchema, result: Json): boolean {
  return prune([schema], result, schema);
}

function prune(schemas: Parts, value: Json, root: JsonSchema): boolean {
  if (schemas.length === 0 || typeof value !== 'object' || value === null) return false;
  const resolved = resolve(schemas, value, root);
  // The validator will refuse the result as it stands.
  if (resolved.mismatch) return false;
  let pruned = false;
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) {
      if (typeof item === 'object' && prune(itemSchemas(resolved.parts, index), item, root)) pruned = true;
    }
    return pruned;
  }
  const parts = withConditionals(resolved.parts, root);
  const isClosed = declaredKeys(parts).length > 0 || parts.some((part) => part.additionalProperties === false);
  for (const key of Object.keys(value)) {
    const childSchemas = propertySchemas(parts, key);
    if (isClosed && childSchemas.length === 0 && !isRequired(parts, key)) {
      delete value[key];
      pruned = true;
    } else if (prune(childSchemas, value[key] as Json, root)) {
      pruned = true;
    }
  }
  return pruned;
}

/** A property that is declared under a condition counts as declared. */
function withConditionals(parts: Parts, root: JsonSchema): Parts {
  if (!parts.some((part) => part.if || part.dependentSchemas)) return parts;
  const conditionals = parts.flatMap((part) => [part.then, part.else, ...Object.values(part.dependentSchemas ?? {})]);
  return [...parts, ...flatten(conditionals.filter(isObject), root)];
}
