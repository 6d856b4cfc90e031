// Where each object came from.
import type { Origin } from '../protocol.js';

/** The call that first gave an object, or the node of a function. */
export const madeBy = new WeakMap<object, number>();
/** The literal that an object was written as or, if it has spreads, the literal of each member. */
export const writtenIn = new WeakMap<object, number | Map<string, number>>();
/** The keys that a call's result was given under, and the literals that did so. */
export const givenAs = new WeakMap<object, [key: string, literal: number][]>();
export const definitions = new WeakMap<object, Origin>();
/** Functions with no parameters and no calls, whose result is the same each time. */
export const plainFunctions = new WeakSet<object>();

export function isObjectLike(value: unknown): value is Record<string, unknown> {
  return typeof value === 'function' || (typeof value === 'object' && value !== null);
}

export function isPlain(value: unknown): value is Record<string, unknown> {
  const prototype = typeof value === 'object' && value !== null ? Object.getPrototypeOf(value) : undefined;
  return prototype === null || prototype === Object.prototype || Array.isArray(value);
}

export function literalOf(owner: object, key: string): number {
  const literal = writtenIn.get(owner);
  return (literal instanceof Map ? literal.get(key) : literal) ?? 0;
}
