import type { Definition, Kind } from './definition.js';
import type { Place, Span } from './places.js';

/** One enabled member of the tree, with every default and rewrite applied. Checks and emitters see nothing else. */
export interface Entry {
  readonly kind: Kind;
  readonly path: string;
  readonly wireName: string;
  readonly title?: string;
  readonly description: string;
  readonly permissions: readonly string[];
  readonly derivative?: string;
  readonly definition: Definition;
  /** One for each field that the definition or its derivative states. */
  readonly places: Readonly<Record<string, Place>>;
}

/** Where a field was written, or the definition itself if it was left out. */
export function fieldSpan({ places, definition }: Pick<Entry, 'places' | 'definition'>, field: string): Span {
  return places[field]?.value ?? definition.span;
}

export function wireNameSpan(entry: Pick<Entry, 'places' | 'definition'>): Span {
  return fieldSpan(entry, entry.places.wireName ? 'wireName' : 'id');
}
