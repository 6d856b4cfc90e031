import { messageOf } from '../../../../runtime/shared/errors.js';
import { isObject, type JsonObject } from '../../../../runtime/shared/json.js';
import type { Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { MAX_NESTING, NODE_BYTES, RUNAWAY_BYTES } from '../../../model/limits.js';
import { type Place, setMember } from '../../../model/places.js';
import { patternProblem } from '../../../schema/keywords.js';
import { subschemasOf } from '../../../schema/walk.js';
import type ts from '../compiler.cjs';
import { notStatic } from '../evaluate/to-json.js';
import { Unknown } from '../evaluate/values.js';
import { isZodSchema, type ZodFolder, type ZodSchema } from '../evaluate/zod.js';
import { spanOf } from '../syntax.js';
import { closeTuple } from './combine.js';
import { joinIntersection } from './zod-intersection.js';

interface ExportContext {
  readonly zod: ZodFolder;
  readonly role: 'input' | 'output';
  readonly use: ts.Node;
  readonly report: Report;
}

interface Visit {
  readonly zodSchema: ZodSchema;
  readonly jsonSchema: JsonObject;
  readonly path: readonly (string | number)[];
}

const PLACE = 'x-toolwright-place';
// Zod names these as formats, though their pattern says it all.
const PATTERN_CHECKS = /^(regex|starts_with|ends_with|includes|lowercase|uppercase)$/;

const UNSUPPORTED = new Map([
  ['date', 'Use `z.iso.datetime()`, or `z.coerce.date()` to get a Date from it.'],
  ['bigint', 'Use `z.string()` or `z.int()`.'],
  ['map', 'Use `z.record()`.'],
  ['set', 'Use `z.array()`.'],
  ['transform', 'Say what it gives, with `.pipe(z.…)`.'],
  ['custom', 'Start from a schema that JSON can carry, and add `.refine()`.'],
  ['undefined', 'Use `.optional()`.'],
  ...['symbol', 'function', 'promise', 'nan', 'void', 'file'].map((type) => [type, undefined] as const),
]);

/** Zod's own JSON Schema export, with places; undefined once the reasons why there is none have been reported. */
export function exportZodSchema(schema: ZodSchema, { zod, role, use, report }: ExportContext): JsonObject | undefined {
  const places: Place[] = [];
  let isComplete = true;
  const override = ({ zodSchema, jsonSchema, path }: Visit): void => {
    const place = zod.places.get(zodSchema);
    if (place) jsonSchema[PLACE] = places.push(place) - 1;
    const { type, coerce } = zodSchema._zod.def;
    if (type === 'date' && (coerce || role === 'output'))
      Object.assign(jsonSchema, { type: 'string', format: 'date-time' });
    else if (UNSUPPORTED.has(type) && !(type === 'transform' && role === 'input' && path.length > 0 && !place)) {
      const names = path.filter((_, index) => path[index - 1] === 'properties').join('.');
      const message = `${names ? `The property ${quoted(names)}` : `The ${role}`} is a Zod \`${type}\`, which has no JSON Schema.`;
      report({ code: 'type-unsupported', message, hint: UNSUPPORTED.get(type), span: place?.value ?? spanOf(use) });
      isComplete = false;
    }
    leaveToZod(zodSchema, jsonSchema);
  };
  try {
    if (expandedSize(schema, new Map()) > RUNAWAY_BYTES) throw new RangeError();
    const options = { io: role, unrepresentable: 'any', override };
    const exported: JsonObject = { ...zod.library?.toJSONSchema?.(schema, options) };
    delete exported.$schema;
    finishNode(exported, { root: exported, places }, undefined, 0);
    return isComplete ? exported : undefined;
  } catch (error) {
    const span = spanOf(use);
    if (error instanceof Unknown) report(notStatic(error, use));
    else if (error instanceof RangeError)
      report({ code: 'limit-exceeded', message: 'This Zod schema is past the limit of 64 levels or 1 MB.', span });
    else report({ code: 'type-unsupported', message: `Zod cannot export this schema: ${messageOf(error)}`, span });
    return undefined;
  }
}

/** Schemas share their parts, so one that doubles at each level is small until Zod writes it out. */
function expandedSize(value: unknown, sizes: Map<object, number>): number {
  if (value instanceof RegExp) return value.source.length;
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length : 1;
  const known = sizes.get(value);
  if (known !== undefined) return known;
  sizes.set(value, NODE_BYTES);
  let size = 0;
  if (isZodSchema(value)) {
    const { shape, getter, ...fields } = value._zod.def;
    const parts = [shape, Object.values(fields), typeof getter === 'function' && getter(), value.meta?.()];
    // Closing a tuple repeats its elements.
    size = NODE_BYTES + expandedSize(parts, sizes) * (fields.type === 'tuple' && !fields.rest ? 2 : 1);
  } else if (!(value instanceof Unknown)) {
    for (const [key, member] of Object.entries(value)) size += key.length + expandedSize(member, sizes);
  }
  sizes.set(value, size);
  return size;
}

/** Drops what would mislead a validator or a model API. Zod still enforces it when the tool is called. */
function leaveToZod(schema: ZodSchema, json: JsonObject): void {
  if (json.minimum === Number.MIN_SAFE_INTEGER) delete json.minimum;
  if (json.maximum === Number.MAX_SAFE_INTEGER) delete json.maximum;
  const { def } = schema._zod;
  if (def.type !== 'string' && def.type !== 'template_literal') return;
  const checks = [def, ...((def.checks as ZodSchema[] | undefined) ?? []).map((check) => check._zod.def)];
  const needsFlags = (source: string): boolean =>
    checks.some(({ pattern }) => pattern instanceof RegExp && pattern.source === source && /[ims]/.test(pattern.flags));
  const isPortable = ({ pattern }: JsonObject): boolean =>
    typeof pattern !== 'string' || !(needsFlags(pattern) || patternProblem(pattern));
  const repeatsFormat = /^(email|uuid|date|date-time|duration|ipv4|ipv6|hostname)$/.test(String(json.format));
  const isUsersOwn = checks.some(({ format }) => PATTERN_CHECKS.test(String(format)));
  if (!isPortable(json) || (repeatsFormat && !isUsersOwn)) delete json.pattern;
  if (PATTERN_CHECKS.test(String(json.format))) delete json.format;
  // Several patterns come as an `allOf`.
  if (!Array.isArray(json.allOf)) return;
  json.allOf = (json.allOf as JsonObject[]).filter(isPortable);
  if (json.allOf.length === 0) delete json.allOf;
}

/** Puts a node and its subschemas in their final form, and turns their marks into places. */
function finishNode(
  node: JsonObject,
  context: { readonly root: JsonObject; readonly places: readonly Place[] },
  inherited: Place | undefined,
  depth: number,
): Place | undefined {
  if (depth > MAX_NESTING) throw new RangeError();
  const place = context.places[node[PLACE] as number] ?? inherited;
  delete node[PLACE];
  joinIntersection(node, context.root);
  if (Array.isArray(node.prefixItems) && !isObject(node.items)) closeTuple(node);
  const keywordPlace = place && { value: place.value };
  for (const [keyword, value] of Object.entries(node)) setMember(node, keyword, value, keywordPlace);
  for (const [[keyword = '', key], child] of subschemasOf(node)) {
    if (!isObject(child)) continue;
    const childPlace = finishNode(child, context, keywordPlace, depth + 1);
    setMember(key === undefined ? node : (node[keyword] as JsonObject), key ?? keyword, child, childPlace);
  }
  return place;
}
