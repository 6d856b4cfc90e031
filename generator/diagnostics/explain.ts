import type { CatalogueEntry } from './catalogue/entry.js';
import { catalogue, isCode } from './catalogue/index.js';

/** A code's entry in the catalogue, or undefined if there is no such code. */
export function explain(code: string): CatalogueEntry | undefined {
  return isCode(code) ? catalogue[code] : undefined;
}
