// While a phase builds JSON, it notes here where each member was written, so schemas stay ordinary objects. What it
// hands on carries those notes as `Places`, which lead to the TypeScript property, YAML key or PHP array entry.
import { getOwn, type Json, type JsonObject, setOwn } from '../../runtime/shared/json.js';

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

/** The places of a value's members, at every depth, as plain data. */
export type Places = { readonly [key: string]: { readonly place?: Place; readonly members?: Places } };

type Container = JsonObject | Json[];
type Key = string | number;

const notes = new WeakMap<object, Map<string, Place>>();

export function setMember(container: Container, key: Key, value: Json, place: Place | undefined): void {
  setOwn(container as JsonObject, String(key), value);
  if (!place) return;
  const members = notes.get(container);
  if (members) members.set(String(key), place);
  else notes.set(container, new Map([[String(key), place]]));
}

export function placeOf(container: object, key: Key): Place | undefined {
  return notes.get(container)?.get(String(key));
}

/** A shallow merge that keeps places. Later objects win. */
export function mergeMembers(...objects: JsonObject[]): JsonObject {
  const merged: JsonObject = {};
  for (const object of objects) {
    for (const [key, value] of Object.entries(object)) setMember(merged, key, value, placeOf(object, key));
  }
  return merged;
}

export function placesOf(container: object): Places {
  const places = {};
  for (const [key, value] of Object.entries(container)) {
    const members = typeof value === 'object' && value !== null ? placesOf(value) : undefined;
    setOwn(places, key, { place: placeOf(container, key), members });
  }
  return places;
}

/** The reverse of `placesOf`, for a copy that came from a cache or another thread. */
export function restorePlaces(container: JsonObject, places: Places): void {
  if (notes.has(container)) return;
  for (const [key, { place, members }] of Object.entries(places)) {
    setMember(container, key, container[key] as Json, place);
    if (members) restorePlaces(container[key] as JsonObject, members);
  }
}

/** The place of the deepest member along `keys` that has one. */
export function placeIn(places: Places | undefined, [key, ...rest]: readonly Key[]): Place | undefined {
  const member = places && key !== undefined ? getOwn(places, String(key)) : undefined;
  return member && (placeIn(member.members, rest) ?? member.place);
}

/** The same, in a value that is still being built. */
export function locate(root: unknown, [key, ...rest]: readonly Key[]): Place | undefined {
  if (typeof root !== 'object' || root === null || key === undefined) return undefined;
  return locate(getOwn(root as JsonObject, String(key)), rest) ?? placeOf(root, key);
}
