import MiniSearch from 'minisearch';
import type { Entry, Selection } from '../../catalog/catalog.js';
import { declaredKeys } from '../../validation/schema-walk.js';

// An index for each set of visible entries. With one for all, hidden entries would show in the order of the results.
const indexes = new WeakMap<Selection, MiniSearch>();
const builtFor: WeakRef<Selection>[] = [];
const MAX_INDEXES = 16;

/** Best first. */
export function searchEntries(selection: Selection, query: string, limit: number): Entry[] {
  let index = indexes.get(selection);
  if (!index) {
    index = buildIndex(selection);
    indexes.set(selection, index);
    const oldest = builtFor.push(new WeakRef(selection)) > MAX_INDEXES ? builtFor.shift()?.deref() : undefined;
    if (oldest) indexes.delete(oldest);
  }
  return index
    .search(query)
    .slice(0, limit)
    .map(({ id }) => selection[id] as Entry);
}

function buildIndex(selection: Selection): MiniSearch {
  const index = new MiniSearch({
    fields: ['path', 'title', 'description', 'arguments'],
    tokenize: words,
    searchOptions: {
      boost: { path: 3, title: 2, arguments: 0.5 },
      prefix: (term) => term.length > 2,
      fuzzy: (term) => (term.length > 3 ? 0.2 : false),
    },
  });
  index.addAll(
    selection.map(({ path, title, description, inputSchema = {} }, id) => {
      return { id, path, title, description, arguments: declaredKeys([inputSchema]).join(' ') };
    }),
  );
  return index;
}

/** Splits `camelCase` too, and takes each character of a script without spaces as a word. */
function words(text: string): string[] {
  return text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu, ' $& ')
    .split(/[^\p{L}\p{M}\p{N}]+/u)
    .filter(Boolean);
}
