// Front ends produce plain JSON and note here where each member was written. Schemas stay ordinary objects, and a
// check can still point at the TypeScript property, YAML key or PHP array entry behind any part of one.
import { type Json, type JsonObject, setOwn, valueAt } from '../../runtime/shared/json.js';

/** An absolute path, and UTF-16 offsets into the text that `Workspace.read` gives for it. */
export interface Span {
  readonly file: string;
  readonly start: number;
  readonly end: number;
}

export interface Place {
  readonly value: Span;
  readonly key?: Span;
}

type Container = JsonObject | Json[];
type Key = string | number;

const places = new WeakMap<object, Map<string, Place>>();

export function setMember(container: Container, key: Key, value: Json, place: Place | undefined): void {
  setOwn(container as JsonObject, String(key), value);
  if (!place) return;
  const members = places.get(container);
  if (members) members.set(String(key), place);
  else places.set(container, new Map([[String(key), place]]));
}

export function placeOf(container: object, key: Key): Place | undefined {
  return places.get(container)?.get(String(key));
}

/** A shallow merge that keeps places. Later objects win. */
export function mergeMembers(...objects: JsonObject[]): JsonObject {
  const merged: JsonObject = {};
  for (const object of objects) {
    for (const [key, value] of Object.entries(object)) setMember(merged, key, value, placeOf(object, key));
  }
  return merged;
}

/** The place of the deepest member along `keys` that has one. */
export function locate(root: object, keys: readonly Key[]): Place | undefined {
  let nearest: Place | undefined;
  let container: unknown = root;
  for (const key of keys) {
    if (typeof container !== 'object' || container === null) break;
    nearest = placeOf(container, key) ?? nearest;
    container = valueAt(container, [key]);
  }
  return nearest;
}
