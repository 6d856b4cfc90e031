import type { Json } from '../../runtime/shared/json.js';

/** One difference between two catalogs. */
export interface CatalogChange {
  /** `undecided` could not be shown to be either, and fails as `breaking` does. */
  readonly impact: 'breaking' | 'undecided' | 'compatible';
  readonly code: string;
  /** The entry's path. */
  readonly path: string;
  /** The part of the entry, such as `wireName` or `input.filter.tags[]`; absent for the entry as a whole. */
  readonly at?: string;
  readonly message: string;
  /** `null` where there was none, or is none now. */
  readonly old: Json;
  readonly new: Json;
}

export interface CatalogDiff {
  /** True if no change is breaking or undecided. */
  readonly compatible: boolean;
  /** Breaking first, then undecided, then compatible; each by path. */
  readonly changes: readonly CatalogChange[];
}

export type EntryChange = Omit<CatalogChange, 'path'>;

export const IMPACTS = ['breaking', 'undecided', 'compatible'] as const;

export function change(
  impact: CatalogChange['impact'],
  code: string,
  at: string | undefined,
  message: string,
  before: Json | undefined,
  after: Json | undefined,
): EntryChange {
  return { impact, code, ...(at && { at }), message, old: before ?? null, new: after ?? null };
}
