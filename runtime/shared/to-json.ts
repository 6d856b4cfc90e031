import { type Json, type JsonObject, setOwn } from './json.js';

/** A part of a value that `JSON.stringify` would send as `{}` or `null`, with its meaning lost. */
export interface Loss {
  readonly keys: readonly (string | number)[];
  /** Such as `a Response` or `NaN`. */
  readonly what: string;
}

/**
 * A copy as JSON, by the rules of `JSON.stringify`. In addition, a Map becomes an object, a Set a list, and a bigint a
 * number or, where that would round it, its digits as text. Each loss is left as `null`.
 */
export function toJson(whole: unknown): { json: Json | undefined; losses: Loss[] } {
  const losses: Loss[] = [];
  const keys: (string | number)[] = [];
  const ancestors = new Set<object>();
  const lose = (what: string): null => {
    losses.push({ keys: [...keys], what });
    return null;
  };
  const copyAt = (key: string | number, value: unknown): Json | undefined => {
    keys.push(key);
    const json = copy(value, key);
    keys.pop();
    return json;
  };
  const copyMembers = (members: readonly (readonly [unknown, unknown])[]): Json => {
    const object: JsonObject = {};
    for (const [key, member] of members) {
      const isText = typeof key === 'string' || typeof key === 'number' || typeof key === 'bigint';
      if (!isText || Object.hasOwn(object, String(key))) return lose('a Map whose keys are not distinct texts');
      const json = copyAt(String(key), member);
      if (json !== undefined) setOwn(object, String(key), json);
    }
    return object;
  };
  const copyObject = (value: object): Json | undefined => {
    if (Array.isArray(value) || value instanceof Set) return Array.from(value, (item, at) => copyAt(at, item) ?? null);
    if (value instanceof Map) return copyMembers([...value]);
    const tag = Object.prototype.toString.call(value).slice('[object '.length, -1);
    if (/^(String|Number|Boolean|BigInt)$/.test(tag)) return copy(value.valueOf(), '');
    const members = Object.entries(value);
    return members.length > 0 || /^Object$|Array$/.test(tag) ? copyMembers(members) : lose(`an instance of ${tag}`);
  };
  const copy = (given: unknown, key: string | number): Json | undefined => {
    const { toJSON } = (given ?? {}) as { toJSON?: unknown };
    const value = typeof toJSON === 'function' ? toJSON.call(given, String(key)) : given;
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number') return Number.isFinite(value) ? value + 0 : lose(String(value));
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (typeof value !== 'object') return undefined;
    if (ancestors.has(value)) return lose('a circular reference');
    ancestors.add(value);
    const json = copyObject(value);
    ancestors.delete(value);
    return json;
  };
  return { json: copy(whole, ''), losses };
}
