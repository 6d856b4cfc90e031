import type { JsonObject } from '../../../runtime/shared/json.js';
import { type CatalogChange, type CatalogDiff, change, type EntryChange, IMPACTS } from '../../compare/change.js';
import type { Comparison } from '../../compare/entry-changes.js';
import { compareText } from '../../source/workspace.js';
import { asCatalog, COMPARISONS, entriesIn } from './catalog.js';

/** Compares the parsed contents of two catalog.json files. Throws if either is not a catalog that this release reads. */
export function diffCatalogs(oldCatalog: unknown, newCatalog: unknown): CatalogDiff {
  const [before, after] = [asCatalog(oldCatalog, 'The old value'), asCatalog(newCatalog, 'The new value')];
  const rank = ({ impact }: CatalogChange): number => IMPACTS.indexOf(impact);
  const changes = Object.entries(COMPARISONS)
    .flatMap(([kind, comparison]) => changesOfKind(kind, comparison, before, after))
    .sort((left, right) => rank(left) - rank(right) || compareText(left.path, right.path));
  return { compatible: changes.every(({ impact }) => impact === 'compatible'), changes };
}

function changesOfKind(kind: string, own: Comparison, oldCatalog: JsonObject, newCatalog: JsonObject): CatalogChange[] {
  const byPath = (catalog: JsonObject) => new Map(entriesIn(catalog, own).map((entry) => [entry.path, entry]));
  const [olds, news] = [byPath(oldCatalog), byPath(newCatalog)];
  const changesAt = (path: string): EntryChange[] => {
    const [before, after] = [olds.get(path), news.get(path)];
    if (before && after) return own.changes(before, after, oldCatalog, newCatalog);
    const [impact, verb] = after ? (['compatible', 'added'] as const) : (['breaking', 'removed'] as const);
    return [
      change(impact, `${kind}-${verb}`, undefined, `The ${kind} was ${verb}.`, before?.wireName, after?.wireName),
    ];
  };
  const paths = [...new Set([...olds.keys(), ...news.keys()])];
  return paths.flatMap((path) => changesAt(path).map((found) => ({ path, ...found })));
}
