import type { Json, JsonObject } from '../../runtime/shared/json.js';
import { isMultiple } from '../../runtime/shared/multiples.js';
import { listAt } from '../schema/accessors.js';
import { type Bound, boundKeywords, boundOf, isAsTight } from '../schema/bounds.js';
import { formatOf } from '../schema/judge-value.js';
import type { Gap } from './gap.js';
import { declaredNames, requiredNames, type Shape } from './shape.js';

/** The gaps in those keywords of `outer` that hold no schema. */
export function limitGaps(shape: Shape, outer: JsonObject, at: string): Gap[] {
  const { type, parts } = shape;
  const [lower, upper] = boundKeywords(type);
  const gaps = [...boundGaps(shape, outer, lower, 1, at), ...boundGaps(shape, outer, upper, -1, at)];
  const demand = (keyword: string, implies: (written: Json) => boolean, isComparable = true): void => {
    if (!outer[keyword]) return;
    const written = parts.flatMap((part) => part[keyword] ?? []);
    if (written.some(implies)) return;
    const undecided = !isComparable && written.length > 0;
    gaps.push({ at, keyword, inner: written[0], outer: outer[keyword], undecided });
  };
  const isNumeric = type === 'integer' || type === 'number';
  const step = outer.multipleOf as number;
  if (isNumeric && !(type === 'integer' && Number.isInteger(1 / step))) {
    demand('multipleOf', (written) => (written as number) >= step && isMultiple(written as number, step));
  }
  if (type === 'string') demand('pattern', (written) => written === outer.pattern, false);
  if (typeof outer.format === 'string' && formatOf(outer.format)?.type === (isNumeric ? 'number' : type)) {
    demand('format', (written) => written === outer.format, false);
  }
  if (type === 'array' && greatestSize(shape) > 1) demand('uniqueItems', (written) => written === true);
  return gaps;
}

function boundGaps(shape: Shape, outer: JsonObject, keywords: string[], sign: 1 | -1, at: string): Gap[] {
  const isWhole = shape.type !== 'number';
  const needed = boundOf([outer], keywords, sign, isWhole);
  const given = boundOf(shape.parts, keywords, sign, isWhole);
  if (!needed.keyword || isAsTight(given, needed) || isAsTight(impliedBound(shape, sign), needed)) return [];
  if (!given.keyword || given.keyword === needed.keyword) {
    return [{ at, keyword: needed.keyword, inner: given.value, outer: needed.value }];
  }
  const written = ({ keyword, value }: Bound): Json => ({ [keyword as string]: value as number });
  return [{ at, keyword: keywords[0] as string, inner: written(given), outer: written(needed) }];
}

/** The bound on a size that follows from the members, whatever the keywords for size say. */
function impliedBound(shape: Shape, sign: 1 | -1): Bound {
  if (shape.type === 'integer' || shape.type === 'number') return { reach: -Infinity, isOpen: false };
  const least = shape.type === 'object' ? requiredNames(shape.parts).size : 0;
  return { reach: sign === 1 ? least : -greatestSize(shape), isOpen: false };
}

export function greatestSize({ type, parts }: Shape): number {
  const sizes = parts.map((part) => {
    if (type === 'object') return isClosed(part) ? declaredNames([part]).size : Infinity;
    if (type !== 'array') return Infinity;
    const closedAt = part.items === false ? listAt(part, 'prefixItems').length : Infinity;
    return Math.min(closedAt, (part.maxItems as number | undefined) ?? Infinity);
  });
  return Math.min(...sizes);
}

export function isClosed(schema: JsonObject): boolean {
  return schema.additionalProperties === false && !schema.patternProperties;
}
