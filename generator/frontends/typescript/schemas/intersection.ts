// Zod exports `A.and(B)` as `allOf`. In an output both parts are closed, so each refuses the other's properties and no
// value fits. At an input's root, model APIs refuse `allOf` itself.
import { getOwn, isObject, type Json, type JsonObject, setOwn } from '../../../../runtime/shared/json.js';
import { referenceTarget } from '../../../schema/references.js';

const OBJECT_KEYWORDS = /^(type|properties|required|additionalProperties|title|description|id|x-.*)$/;

/** Rewrites one node in place: objects become one object, and other parts stop refusing each other's properties. */
export function joinIntersection(node: JsonObject, root: JsonObject): void {
  if (!Array.isArray(node.allOf)) return;
  const parts = partsOf(node, root);
  if (!parts.every(isPlainObject)) {
    node.allOf = parts.map((part) => opened(part, root));
    return;
  }
  const properties: JsonObject = {};
  for (const [name, schema] of parts.flatMap((part) => Object.entries(part.properties as JsonObject))) {
    const earlier = getOwn(properties, name);
    const type = isObject(earlier) && earlier.type !== undefined ? { type: earlier.type } : {};
    setOwn(properties, name, earlier === undefined ? schema : { ...type, allOf: [earlier, schema] });
  }
  const required = [...new Set(parts.flatMap((part) => (part.required as Json[] | undefined) ?? []))];
  delete node.allOf;
  Object.assign(node, { type: 'object', properties }, required.length > 0 && { required });
  if (parts.every((part) => part.additionalProperties === false)) node.additionalProperties = false;
}

function partsOf(node: JsonObject, root: JsonObject): JsonObject[] {
  return (node.allOf as JsonObject[]).flatMap((written) => {
    const part = resolved(written, root);
    return Array.isArray(part.allOf) && part.type === undefined ? partsOf(part, root) : [part];
  });
}

function resolved(schema: JsonObject, root: JsonObject): JsonObject {
  const target = typeof schema.$ref === 'string' ? referenceTarget(root, schema.$ref) : undefined;
  return isObject(target) && target !== root ? target : schema;
}

function isPlainObject(schema: JsonObject): boolean {
  const hasOnlyObjectKeywords = Object.keys(schema).every((keyword) => OBJECT_KEYWORDS.test(keyword));
  return isObject(schema.properties) && !schema.additionalProperties && hasOnlyObjectKeywords;
}

function opened(schema: JsonObject, root: JsonObject): JsonObject {
  const copy = { ...resolved(schema, root) };
  if (copy.additionalProperties === false) delete copy.additionalProperties;
  for (const keyword of ['anyOf', 'oneOf']) {
    const branches = copy[keyword];
    if (Array.isArray(branches)) copy[keyword] = branches.map((branch) => opened(branch as JsonObject, root));
  }
  return copy;
}
