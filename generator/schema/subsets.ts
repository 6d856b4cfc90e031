// Gemini and OpenAI's strict mode refuse a whole request over one keyword that they do not know. A schema is listed for
// them in a looser form, whose description quotes what was taken out. Calls are still checked against the original.

import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import type { SchemaSubset } from '../../runtime/shared/registry.js';
import { distinct } from '../helpers.js';
import { listAt, typeOfValue, typesOf } from './accessors.js';
import { ANNOTATION_KEYWORDS, mapSubschemas } from './walk.js';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** The fields of Gemini's `Schema`. A 2026 client needs `x-mcp-header`, and the rules report the last three. */
const GEMINI_KEYWORDS = words(`type format title description nullable enum default example anyOf items minItems maxItems
  properties required minProperties maxProperties minLength maxLength pattern minimum maximum x-mcp-header
  const $ref $defs`);
const GEMINI_FORMATS = words('date-time enum float double int32 int64');

/** By OpenAI's documentation and its SDK's own check. `allOf` may hold a value's only type, so a rule reports it. */
const NOT_STRICT_KEYWORDS = words(`oneOf not if then else dependentRequired dependentSchemas patternProperties
  propertyNames minProperties maxProperties unevaluatedProperties unevaluatedItems uniqueItems contains minContains
  maxContains contentSchema`);
const STRICT_FORMATS = words('date-time time date duration email hostname ipv4 ipv6 uuid');

export interface SubsetOptions {
  /** Also rewrites literals, lists of types, `format: uri` and unclosed objects, which the rules otherwise report. */
  readonly translatesValues: boolean;
}

/** One schema on its way into a subset. */
class Draft {
  readonly kept: JsonObject;
  readonly #taken: JsonObject = Object.create(null);

  constructor(schema: JsonObject) {
    this.kept = { ...schema };
  }

  /** Moves a keyword into the description. */
  take(keyword: string): void {
    const value = this.kept[keyword];
    delete this.kept[keyword];
    if (value !== undefined && !goesWithoutSaying(keyword, value)) this.#taken[keyword] = value;
  }

  finish(): JsonObject {
    if (Object.keys(this.#taken).length === 0) return this.kept;
    const note = `Also: ${JSON.stringify(this.#taken)}`;
    const { description } = this.kept;
    return { ...this.kept, description: description ? `${description}\n${note}` : note };
  }
}

const REWRITES: Readonly<Record<SchemaSubset, (draft: Draft, options: SubsetOptions) => void>> = {
  gemini(draft, { translatesValues }) {
    const { kept } = draft;
    includeBound(draft, 'exclusiveMinimum', 'minimum', 1);
    includeBound(draft, 'exclusiveMaximum', 'maximum', -1);
    if (typeof kept.format === 'string' && !GEMINI_FORMATS.has(kept.format)) draft.take('format');
    for (const keyword of Object.keys(kept)) if (!GEMINI_KEYWORDS.has(keyword)) draft.take(keyword);
    if (!translatesValues) return;
    spellOutLiterals(draft);
    nameOneType(draft);
  },
  'openai-strict'(draft, { translatesValues }) {
    const { kept } = draft;
    if (translatesValues && hasUnsaidExtras(kept)) kept.additionalProperties = false;
    const isReported = kept.format === 'uri' && !translatesValues;
    if (typeof kept.format === 'string' && !STRICT_FORMATS.has(kept.format) && !isReported) draft.take('format');
    for (const keyword of Object.keys(kept)) if (NOT_STRICT_KEYWORDS.has(keyword)) draft.take(keyword);
  },
};

export function toSubset(schema: JsonObject, subset: SchemaSubset, options: SubsetOptions): JsonObject {
  const draft = new Draft(schema);
  // With looser branches, a value may meet more than one of them.
  if (schema.oneOf !== undefined && schema.anyOf === undefined) {
    draft.kept.anyOf = schema.oneOf;
    delete draft.kept.oneOf;
  }
  flattenTuple(draft);
  REWRITES[subset](draft, options);
  const listed = mapSubschemas(draft.finish(), (inner) => {
    if (!isObject(inner)) return inner;
    const { type: _type, ...untyped } = inner;
    return toSubset(subset === 'openai-strict' && isUnionOfObjects(inner) ? untyped : inner, subset, options);
  });
  return subset === 'openai-strict' ? withBareReference(listed) : listed;
}

/** As from `z.object`, which drops other keys. To list it as closed takes nothing away that a handler would get. */
export function hasUnsaidExtras(schema: JsonObject): boolean {
  return schema.properties !== undefined && schema.additionalProperties === undefined;
}

/** Its `type` only repeats that of its branches, and strict mode would take it for an open object. */
export function isUnionOfObjects(schema: JsonObject): boolean {
  const branches = [...listAt(schema, 'anyOf'), ...listAt(schema, 'oneOf')];
  const hasOwnMembers = schema.properties !== undefined || schema.additionalProperties !== undefined;
  if (!typesOf(schema)?.includes('object') || hasOwnMembers || branches.length === 0) return false;
  return branches.every((branch) => isObject(branch) && (branch.type !== undefined || branch.$ref !== undefined));
}

/** True for a keyword that tells a model nothing which the rest of the schema does not. */
function goesWithoutSaying(keyword: string, value: Json): boolean {
  if (keyword === '$comment' || keyword.startsWith('x-')) return true;
  if (keyword === 'propertyNames') return JSON.stringify(value) === '{"type":"string"}';
  const isAllOrNothing = typeof value === 'boolean' || JSON.stringify(value) === '{}';
  return isAllOrNothing && (keyword === 'additionalProperties' || keyword === 'unevaluatedProperties');
}

/** A tuple becomes a list of any of its members. */
function flattenTuple(draft: Draft): void {
  const { kept } = draft;
  const leading = listAt(kept, 'prefixItems');
  if (leading.length === 0) return;
  const { items = {} } = kept;
  if (items === false) kept.maxItems = Math.min(leading.length, Number(kept.maxItems ?? Infinity));
  const isClosed = Number(kept.maxItems ?? Infinity) <= leading.length;
  const members = distinct(isClosed ? leading : [...leading, items]);
  kept.items = members.length > 1 ? { anyOf: members } : (members[0] as Json);
  if (members.length > 1) draft.take('prefixItems');
  else delete kept.prefixItems;
}

/** For an integer the inclusive bound is exact. For any other number it lets one value more through. */
function includeBound(draft: Draft, exclusive: string, inclusive: string, direction: 1 | -1): void {
  const { kept } = draft;
  const limit = kept[exclusive];
  if (typeof limit !== 'number') return;
  const isWhole = kept.type === 'integer';
  const bound = isWhole ? direction * (Math.floor(direction * limit) + 1) : limit;
  const other = kept[inclusive];
  if (typeof other !== 'number' || direction * bound > direction * other) kept[inclusive] = bound || 0;
  if (isWhole) delete kept[exclusive];
}

/** Gemini's only literals are an `enum` of strings that are not empty. */
function spellOutLiterals(draft: Draft): void {
  const { kept } = draft;
  const members = kept.const === undefined ? listAt(kept, 'enum') : [kept.const];
  if (members.length === 0) return;
  const types = distinct(members.map(typeOfValue));
  kept.type ??= types.length > 1 ? types : (types[0] as string);
  const values = members.filter((member) => member !== null);
  if (values.length > 0 && values.every((value) => typeof value === 'string' && value !== '')) {
    delete kept.const;
    kept.enum = values;
  } else {
    draft.take('const');
    draft.take('enum');
  }
}

/** Gemini says `nullable` for `null`, and has `anyOf` for any other choice of types. */
function nameOneType({ kept }: Draft): void {
  if (!Array.isArray(kept.type)) return;
  const types = typesOf(kept)?.filter((type) => type !== 'null') ?? [];
  if (types.length > 0 && types.length < kept.type.length) kept.nullable = true;
  if (types.length <= 1) {
    kept.type = types[0] ?? 'null';
    return;
  }
  // `nullable` needs a `type` beside it, and an array its `items`.
  const { nullable, items = {} } = kept;
  for (const keyword of ['type', 'nullable', 'items']) delete kept[keyword];
  kept.anyOf ??= types.map((type) => ({ type, ...(type === 'array' && { items }), ...(nullable && { nullable }) }));
}

/** Strict mode wants a `$ref` alone, and takes its neighbours around a union of one. */
function withBareReference(schema: JsonObject): JsonObject {
  const { $ref, ...siblings } = schema;
  if ($ref === undefined || Object.keys(siblings).length === 0) return schema;
  if (siblings.anyOf === undefined) return { ...siblings, anyOf: [{ $ref }] };
  const annotations = Object.entries(siblings).filter(([keyword]) => ANNOTATION_KEYWORDS.has(keyword));
  return { ...Object.fromEntries(annotations), anyOf: [{ $ref }] };
}
