import { type Json, type JsonObject, setOwn } from './json.js';

/** A part of a value that `JSON.stringify` would send as `{}` or `null`, with its meaning lost. */
interface Loss {
  readonly keys: readonly (string | number)[];
  /** Such as `a Response` or `NaN`. */
  readonly what: string;
}

/**
 * A copy as JSON, by the rules of `JSON.stringify`. In addition, a Map becomes an object, a Set a list, and a bigint a
 * number or, where that would round it, its digits as text. Each loss is left as `null`.
 */
export function toJson(whole: unknown): { json: Json | undefined; losses: Loss[] } {
  const copier = new Copier();
  return { json: copier.copy(whole, ''), losses: copier.losses };
}

class Copier {
  readonly losses: Loss[] = [];
  /** The objects around the part that is being copied, and the key of each. */
  readonly #ancestors: object[] = [];
  readonly #keys: (string | number)[] = [];

  copy(given: unknown, key: string | number): Json | undefined {
    if (typeof given === 'string' || typeof given === 'boolean' || given === null) return given;
    if (typeof given === 'number') return Number.isFinite(given) ? given + 0 : this.#lose(String(given), key);
    const toJSON = (given as { toJSON?: unknown } | undefined)?.toJSON;
    const value: unknown = typeof toJSON === 'function' ? toJSON.call(given, String(key)) : given;
    if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
    if (typeof value !== 'object' || value === null) return value === given ? undefined : this.copy(value, key);
    if (this.#ancestors.includes(value)) return this.#lose('a circular reference', key);
    this.#ancestors.push(value);
    this.#keys.push(key);
    const json = this.#copyObject(value);
    this.#ancestors.pop();
    this.#keys.pop();
    return json;
  }

  #copyObject(value: object): Json | undefined {
    if (Array.isArray(value)) return this.#copyItems(value);
    if (Object.getPrototypeOf(value) === Object.prototype) return this.#copyMembers(value);
    if (value instanceof Set) return this.#copyItems([...value]);
    if (value instanceof Map) return this.#copyMap(value);
    const tag = Object.prototype.toString.call(value).slice('[object '.length, -1);
    if (/^(String|Number|Boolean|BigInt)$/.test(tag)) return this.#copyBoxed(value);
    const isCarried = /^Object$|Array$/.test(tag) || Object.keys(value).length > 0;
    return isCarried ? this.#copyMembers(value) : this.#lose(`an instance of ${tag}`);
  }

  #copyItems(items: readonly unknown[]): Json {
    const list: Json[] = [];
    for (let at = 0; at < items.length; at++) list.push(this.copy(items[at], at) ?? null);
    return list;
  }

  #copyMembers(members: object): Json {
    const object: JsonObject = {};
    for (const key of Object.keys(members)) {
      const json = this.copy((members as JsonObject)[key], key);
      if (json !== undefined) setOwn(object, key, json);
    }
    return object;
  }

  #copyMap(map: Map<unknown, unknown>): Json {
    const hasTextKeys = [...map.keys()].every((key) => /^(string|number|bigint)$/.test(typeof key));
    const members = hasTextKeys && Object.fromEntries(map);
    if (members && Object.keys(members).length === map.size) return this.#copyMembers(members);
    return this.#lose('a Map whose keys are not distinct texts');
  }

  #copyBoxed(boxed: object): Json | undefined {
    const value: unknown = boxed.valueOf();
    return typeof value === 'number' && !Number.isFinite(value) ? this.#lose(String(value)) : this.copy(value, '');
  }

  /** Without `key`, the innermost object is what is lost. */
  #lose(what: string, ...key: (string | number)[]): null {
    this.losses.push({ keys: [...this.#keys, ...key].slice(1), what });
    return null;
  }
}
