import type { JsonObject } from '../../runtime/shared/json.js';
import type { Kind } from '../model/definition.js';
import type { Entry } from '../model/entry.js';
import { change, type EntryChange } from './change.js';

export type CatalogEntry = Pick<Entry, 'path' | 'wireName' | 'title' | 'description'> & { permissions: string[] };

/** What `diff` needs from a kind. */
export interface Comparison {
  /** The key of its list in catalog.json, and the JSON Schema of one item. */
  readonly list: string;
  readonly schema: object;
  changes(before: CatalogEntry, after: CatalogEntry, oldCatalog: JsonObject, newCatalog: JsonObject): EntryChange[];
}

export function textChanges(kind: Kind, before: CatalogEntry, after: CatalogEntry): EntryChange[] {
  const fields = [
    ['wireName', 'breaking', 'wire-name-changed', `Clients know the ${kind} by its old name.`],
    ['title', 'compatible', 'text-changed', 'The title changed.'],
    ['description', 'compatible', 'text-changed', 'The description changed.'],
  ] as const;
  return fields
    .filter(([field]) => before[field] !== after[field])
    .map(([field, impact, code, message]) => change(impact, code, field, message, before[field], after[field]));
}

export function permissionChanges(before: string[], after: string[]): EntryChange[] {
  if (after.some((permission) => !before.includes(permission))) {
    return [change('breaking', 'permission-added', 'permissions', 'Callers need a new permission.', before, after)];
  }
  if (before.every((permission) => after.includes(permission))) return [];
  return [change('compatible', 'permission-removed', 'permissions', 'Callers need fewer permissions.', before, after)];
}
