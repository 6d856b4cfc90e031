import type { JsonObject } from '../../runtime/shared/json.js';

/** The tightest bound on one side, as its keyword and value. `sign` is 1 for a lower bound and -1 for an upper. */
export function boundOf(
  parts: readonly JsonObject[],
  keywords: readonly string[],
  sign: 1 | -1,
  isWhole: boolean,
): Bound {
  let tightest: Bound = { reach: -Infinity, isOpen: false };
  for (const part of parts) {
    for (const keyword of keywords) {
      const value = part[keyword];
      if (typeof value !== 'number') continue;
      const isOpen = keyword.startsWith('exclusive');
      const whole = isOpen ? Math.floor(sign * value) + 1 : Math.ceil(sign * value);
      const bound =
        isWhole && Number.isSafeInteger(whole) ? { reach: whole, isOpen: false } : { reach: sign * value, isOpen };
      if (!isAsTight(tightest, bound)) tightest = { ...bound, keyword, value };
    }
  }
  return tightest;
}

export interface Bound {
  /** Signed so that greater is tighter, on either side. */
  readonly reach: number;
  readonly isOpen: boolean;
  readonly keyword?: string;
  readonly value?: number;
}

export function isAsTight(bound: Bound, other: Bound): boolean {
  return bound.reach > other.reach || (bound.reach === other.reach && (bound.isOpen || !other.isOpen));
}

/** The keywords that bound each type from below and from above. */
export function boundKeywords(type: string): [lower: string[], upper: string[]] {
  const measure = { string: 'Length', array: 'Items', object: 'Properties' }[type];
  if (measure) return [[`min${measure}`], [`max${measure}`]];
  return [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ];
}

/** The two bounds, if no value of the type lies between them. */
export function crossedBounds(parts: readonly JsonObject[], type: string): [low: Bound, high: Bound] | undefined {
  const [lower, upper] = boundKeywords(type);
  const [low, high] = [boundOf(parts, lower, 1, type !== 'number'), boundOf(parts, upper, -1, type !== 'number')];
  const areCrossed = low.reach > -high.reach || (low.reach === -high.reach && (low.isOpen || high.isOpen));
  return areCrossed ? [low, high] : undefined;
}
