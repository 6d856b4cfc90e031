import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { type HttpRequest, queryNumber } from '../../core/http.js';
import { shorten, UsageError } from '../../shared/errors.js';
import { getOwn, isObject, type Json, type JsonObject } from '../../shared/json.js';
import type { Actor, Store } from '../../store/store.js';

/** A request that has been found to come from an operator. */
export interface AdminRequest {
  readonly core: Core;
  readonly store: Store;
  readonly http: HttpRequest;
  readonly view: View;
  readonly actor: Actor;
  /** The key or device that the route names, or empty. */
  readonly id: string;
  readonly body: Json | undefined;
}

const FITS = {
  text: (value) => typeof value === 'string',
  'text or null': (value) => typeof value === 'string' || value === null,
  'a list of texts': (value) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
  'true or false': (value) => typeof value === 'boolean',
} satisfies Record<string, (value: Json) => boolean>;

export type Fields = Readonly<Record<string, keyof typeof FITS>>;

/** An unknown field is refused, because a misspelt `deny` would leave open what it was meant to close. */
export function readFields(body: Json | undefined, fields: Fields): JsonObject {
  const names = Object.keys(fields).join(', ');
  if (!isObject(body)) throw new UsageError(`The body must be a JSON object. Its fields are ${names}.`);
  for (const [name, value] of Object.entries(body)) {
    const expected = getOwn(fields, name);
    if (!expected) throw new UsageError(`${JSON.stringify(shorten(name))} is not a field. The fields are ${names}.`);
    if (!FITS[expected](value as Json)) throw new UsageError(`\`${name}\` must be ${expected}.`);
  }
  return body as JsonObject;
}

export function cursorOf(http: HttpRequest): number | undefined {
  const cursor = queryNumber(http, 'cursor') || undefined;
  if (cursor === undefined || Number.isSafeInteger(cursor)) return cursor as number | undefined;
  throw new UsageError('The cursor is not valid. List again without one.');
}
