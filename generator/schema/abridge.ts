// Makes a schema small enough to be listed. It accepts all that the whole schema does, and tells less about it.

import { shorten } from '../../runtime/shared/errors.js';
import { isObject, type JsonObject } from '../../runtime/shared/json.js';
import { listAt, typesOf } from './accessors.js';
import { mapSubschemas, SUBSCHEMA_KEYWORDS } from './walk.js';

interface Detail {
  /** The length of an argument's description, and of any deeper one. */
  readonly text: readonly [number, number];
  readonly maxChoices?: number;
  readonly maxDepth?: number;
}

const STEPS: readonly Detail[] = [
  { text: [400, 200] },
  { text: [200, 80] },
  { text: [100, 0] },
  { text: [100, 0], maxChoices: 30 },
  ...[6, 4, 3, 2].map((maxDepth): Detail => ({ text: [60, 0], maxChoices: 30, maxDepth })),
  { text: [100, 0], maxChoices: 30, maxDepth: 1 },
  { text: [40, 0], maxChoices: 10, maxDepth: 1 },
  { text: [0, 0], maxChoices: 10, maxDepth: 1 },
  { text: [0, 0], maxChoices: 0, maxDepth: 1 },
];

/** The most detailed form that fits, with `note` as its description. Undefined if the schema fits, or if no form does. */
export function abridged(schema: JsonObject, maxBytes: number, note: string): JsonObject | undefined {
  const fits = (it: JsonObject): boolean => Buffer.byteLength(JSON.stringify(it)) <= maxBytes;
  if (fits(schema)) return undefined;
  for (const detail of STEPS) {
    const { $defs, ...withoutDefinitions } = schema;
    const short = { ...reduce(detail.maxDepth ? withoutDefinitions : schema, detail, 0), description: note };
    if (fits(short)) return short;
  }
  return undefined;
}

function reduce(schema: JsonObject, detail: Detail, depth: number): JsonObject {
  const { text, maxChoices = Infinity, maxDepth } = detail;
  const isLast = depth === maxDepth;
  const kept = Object.entries(schema).filter(([keyword]) => {
    if (keyword === 'enum') return listAt(schema, 'enum').length <= maxChoices;
    if (keyword === '$ref') return maxDepth === undefined;
    return (
      !isLast || (keyword !== 'required' && (maxChoices > 0 ? !SUBSCHEMA_KEYWORDS.has(keyword) : keyword === 'type'))
    );
  });
  const short = mapSubschemas(Object.fromEntries(kept), (it) => (isObject(it) ? reduce(it, detail, depth + 1) : it));
  const length = text[depth === 1 ? 0 : 1];
  if (length === 0 || typeof short.description !== 'string') delete short.description;
  else short.description = shorten(short.description, length);
  if (!isLast) return short;
  const types = schema.anyOf || schema.type ? typesWithin(schema) : undefined;
  if (types) short.type = types.length === 1 ? (types[0] as string) : types;
  const itemType = isObject(schema.items) && !schema.prefixItems ? schema.items.type : undefined;
  // Some clients refuse a list that has no `items`.
  if (types?.includes('array'))
    short.items = typeof itemType === 'string' && itemType !== 'array' ? { type: itemType } : {};
  return short;
}

function typesWithin(schema: JsonObject): string[] {
  const branches = listAt(schema, 'anyOf').filter(isObject);
  if (schema.type === undefined && branches.length > 0) return [...new Set(branches.flatMap(typesWithin))];
  return typesOf(schema) ?? ['string', 'number', 'boolean', 'object', 'array', 'null'];
}
