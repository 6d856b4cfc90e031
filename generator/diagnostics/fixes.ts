import type { Json } from '../../runtime/shared/json.js';
import type { Fix } from '../model/edits.js';
import type { Place, Span } from '../model/places.js';

export function renameKey(span: Span | undefined, from: string, to: string | undefined): Fix | undefined {
  return span && to !== undefined ? { amendments: [{ kind: 'key', span, from, to }] } : undefined;
}

export function changeValue(span: Span | undefined, from: Json, to: Json | undefined): Fix | undefined {
  return span && to !== undefined ? { amendments: [{ kind: 'value', span, from, to }] } : undefined;
}

export function addMember(place: Place | undefined, after: string, key: string, to: Json): Fix | undefined {
  return place && { amendments: [{ kind: 'add', place, after, key, to }] };
}

export function unsafe(fix: Fix | undefined, isUnsafe = true): Fix | undefined {
  return fix && isUnsafe ? { ...fix, isUnsafe } : fix;
}

/** What a key was meant to be, unless the object has that key already, or a second one that was meant to be it. */
export function freeKey(
  object: object,
  key: string,
  meaningOf: (key: string) => string | undefined,
): string | undefined {
  const meant = meaningOf(key);
  const isRival = (other: string): boolean => other !== key && (other === meant || meaningOf(other) === meant);
  return meant === undefined || Object.keys(object).some(isRival) ? undefined : meant;
}

/** The number or boolean that a text spells exactly. */
export function unquoted(value: Json): number | boolean | undefined {
  if (typeof value !== 'string') return undefined;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === 'true';
  return Number.isFinite(Number(value)) && String(Number(value)) === value ? Number(value) : undefined;
}
