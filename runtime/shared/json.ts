export type Json = null | boolean | number | string | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a key that may be `constructor` or `__proto__` without reaching the prototype. */
export function getOwn<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Writes a key that may be `__proto__` as plain data. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

/** For another program's JSON, where `String` and `Number` throw for an object with a key named `toString`. */
export const textIn = (value: unknown): string => (typeof value === 'object' ? '' : String(value ?? ''));
export const numberIn = (value: unknown): number => (typeof value === 'object' ? Number.NaN : Number(value));

/** Several times quicker than `structuredClone`. */
export function cloneJson(value: Json): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(cloneJson);
  const copy: JsonObject = {};
  for (const key of Object.keys(value)) setOwn(copy, key, cloneJson(value[key] as Json));
  return copy;
}

/** Equal for values that differ only in the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, part) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([left], [right]) => (left < right ? -1 : 1))) : part,
  );
}

/** Undefined for text that is not JSON. */
export function tryParseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The keys that a same-document reference such as `#/$defs/Node` names, or undefined for any other reference. */
export function pointerKeys(reference: string): string[] | undefined {
  if (reference === '#') return [];
  if (!reference.startsWith('#/')) return undefined;
  try {
    return decodeURIComponent(reference.slice(2))
      .split('/')
      .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
  } catch {
    return undefined;
  }
}

export function valueAt(root: unknown, keys: readonly (string | number)[]): Json | undefined {
  let value: unknown = root;
  for (const key of keys) {
    if (typeof value !== 'object' || value === null) return undefined;
    value = getOwn(value as JsonObject, String(key));
  }
  return value as Json | undefined;
}

/** Safe on data of any depth, since it looks no further than `levels`. */
export function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((member) => isDeeperThan(member, levels - 1));
}

/** Strict JSON parsers refuse half of a surrogate pair, so each becomes U+FFFD. A value with none is returned itself. */
export function wellFormed<Value>(value: Value): Value {
  if (isWellFormed(value)) return value;
  return JSON.parse(JSON.stringify(value), (_key, part) => {
    if (typeof part === 'string') return part.toWellFormed();
    if (!isObject(part)) return part;
    return Object.fromEntries(Object.entries(part).map(([key, member]) => [key.toWellFormed(), member]));
  });
}

/** Every result passes through this, so it allocates nothing. */
function isWellFormed(value: unknown): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (typeof value !== 'object') return true;
  if (Array.isArray(value)) return value.every(isWellFormed);
  for (const key in value) if (!key.isWellFormed() || !isWellFormed((value as JsonObject)[key])) return false;
  return true;
}
