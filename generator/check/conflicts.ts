import type { Report } from '../diagnostics/finding.js';
import { type Entry, fieldSpan, wireNameSpan } from '../model/entry.js';

/** Two entries with one path or one wire name. Nobody wins. */
export function checkConflicts(entries: readonly Entry[], report: Report): void {
  const duplicates = repeats(entries, ({ path }) => path);
  for (const [entry, first] of duplicates) {
    const message = `Another ${first.kind} already has the path \`${entry.path}\`.`;
    const related = [{ message: `the other ${first.kind}`, span: fieldSpan(first, 'id') }];
    report({ code: 'name-duplicate', message, span: fieldSpan(entry, 'id'), related });
  }
  for (const [entry, first] of repeats(entries, ({ wireName }) => wireName)) {
    if (duplicates.has(entry)) continue;
    const message = `\`${entry.path}\` and \`${first.path}\` both have the wire name \`${entry.wireName}\`.`;
    const related = [{ message: `the other ${first.kind}`, span: wireNameSpan(first) }];
    report({ code: 'wire-name-collision', message, span: wireNameSpan(entry), related });
  }
}

/** Maps each item whose key an earlier one has to the first of those. */
export function repeats<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Map<Item, Item> {
  const firsts = new Map(items.toReversed().map((item) => [keyOf(item), item]));
  const pairs = items.map((item) => [item, firsts.get(keyOf(item)) as Item] as const);
  return new Map(pairs.filter(([item, first]) => item !== first));
}
