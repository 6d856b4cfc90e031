import type { Encoded, EncodedValue, Part } from '../protocol.js';
import { failureOf, raise, state, tolerate } from './failures.js';
import { definitions, isObjectLike, isPlain, literalOf, madeBy } from './origins.js';
import { isZod3, isZod4 } from './zod-calls.js';

const MAX_MEMBERS = 500_000;
const MAX_TEXT = 16 * 1024 * 1024;

const TYPEBOX_KIND = Symbol.for('TypeBox.Kind');
// TypeBox writes tuples as draft 7 does, and names no draft.
const TUPLE_KEYWORDS = new Map([
  ['items', 'prefixItems'],
  ['additionalItems', 'items'],
]);

/** The library schemas that have been handed out, by their handle. */
export const schemas: unknown[] = [];

function isSchema(value: Record<string, unknown>): boolean {
  return isZod4(value) || isZod3(value) || ('~standard' in value && isObjectLike(value['~standard']));
}

export function encode(root: unknown): EncodedValue {
  const parts: Part[] = [];
  const indexes = new Map<unknown, number>();
  const budget = { members: MAX_MEMBERS, text: MAX_TEXT };
  const refer = (value: unknown): Encoded => {
    if (typeof value === 'string') budget.text -= value.length;
    if (budget.members-- < 0 || budget.text < 0)
      raise({ at: 0, reason: 'This value is past the limit of 1 MB.', isLimit: true });
    if (typeof value === 'string' || typeof value === 'boolean' || value === null || Number.isFinite(value))
      return value as Encoded;
    if (!indexes.has(value)) indexes.set(value, indexes.size);
    return [indexes.get(value) as number];
  };
  const partOf = (value: unknown): Part => {
    const failure = failureOf(value);
    if (failure) return { ...failure, kind: 'failure' };
    if (value === undefined) return { kind: 'undefined' };
    if (!isObjectLike(value)) return { kind: 'failure' };
    const at = madeBy.get(value);
    if (isSchema(value)) return { kind: 'schema', handle: schemas.push(value) - 1, at };
    if (typeof value === 'function') return { kind: 'function', at };
    if (!isPlain(value)) return { kind: 'failure', at };
    if (Array.isArray(value) && value.length > MAX_MEMBERS) budget.members = -1;
    const keys = Array.isArray(value)
      ? Array.from({ length: Math.min(value.length, MAX_MEMBERS) }, (_, index) => String(index))
      : Object.keys(value);
    const isTuple = (value['~kind'] ?? (value as Record<symbol, unknown>)[TYPEBOX_KIND]) === 'Tuple';
    const members = keys.map((key): [string, Encoded, number, number] => {
      const own = Object.getOwnPropertyDescriptor(value, key);
      const member = own?.get ? tolerate(state.site, () => value[key]) : own?.value;
      return [
        (isTuple && TUPLE_KEYWORDS.get(key)) || key,
        refer(member),
        literalOf(value, key),
        madeBy.get(member) ?? 0,
      ];
    });
    return { kind: Array.isArray(value) ? 'array' : 'object', members, origin: definitions.get(value) };
  };
  const encoded = refer(root);
  for (const value of indexes.keys()) parts.push(partOf(value));
  return { root: encoded, parts };
}
