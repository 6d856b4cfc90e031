import { shorten } from '../shared/errors.js';
import { withArticle } from '../shared/expectations.js';
import type { Json } from '../shared/json.js';

export type Keys = readonly (string | number)[];

/** The way to a part of a value, as a model would write it: `items[0].name`. */
export function describeKeys(keys: Keys, whole: string): string {
  if (keys.length === 0) return whole;
  const steps = keys.map((key, index) => {
    if (typeof key === 'number') return `[${key}]`;
    if (!/^[\p{L}\p{N}_$~-]+$/u.test(key)) return `[${JSON.stringify(shorten(key))}]`;
    return index === 0 ? shorten(key) : `.${shorten(key)}`;
  });
  return `\`${steps.join('')}\``;
}

function typeOf(value: Json): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

export function kindOf(value: Json): string {
  return typeof value === 'number' && !Number.isInteger(value) ? 'a fraction' : withArticle(typeOf(value));
}

export function hasType(value: Json, type: unknown): boolean {
  return type === 'integer' ? Number.isInteger(value) : type === typeOf(value);
}
