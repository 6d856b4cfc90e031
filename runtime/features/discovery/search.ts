import SearchableMap from 'minisearch/SearchableMap';
import type { Catalog, Entry, Selection } from '../../catalog/catalog.js';
import type { View } from '../../catalog/view.js';
import { memoise } from '../../shared/lazy.js';

/** How well each entry fits one word. */
type Weights = Map<Entry, number>;

const PREFIX_WEIGHT = 0.4;
const MISSPELLING_WEIGHT = 0.3;

/** One index serves every caller, because a weight depends on its own entry alone. */
const indexOf = memoise(({ entries }: Catalog) => {
  const index = new SearchableMap<Weights>();
  for (const entry of entries) {
    const { path, title = '', description, inputSchema, uri = '' } = entry;
    const argumentNames = entry.arguments?.map(({ name }) => name) ?? Object.keys(inputSchema?.properties ?? {});
    for (const [text, boost] of [
      [path, 3],
      [title, 2],
      [description, 1],
      [uri, 1],
      [argumentNames.join(' '), 0.5],
    ] as const) {
      const words = wordsOf(text);
      for (const word of words) {
        const weights = index.fetch(word, () => new Map());
        // A word says more about a short text than about a long one.
        weights.set(entry, (weights.get(entry) ?? 0) + boost / Math.log2(4 + words.size));
      }
    }
  }
  return index;
});

/** Best first. Only entries that the caller sees are counted, so that hidden ones cannot show in the order. */
export async function searchEntries(view: View, granted: Selection, query: string): Promise<Entry[]> {
  const index = indexOf(view.catalog);
  const matches = [...wordsOf(query)].map((word) => matchesOf(index, word));
  const start = query.trim().replace(/^\/+/, '').toLowerCase();
  const startsSo = ({ path, title }: Entry): boolean =>
    start !== '' && [path, title].some((text) => text?.toLowerCase().startsWith(start));
  const found = granted.filter((entry) => matches.some((weights) => weights.has(entry)) || startsSo(entry));
  const scores = new Map((await view.admitted(found)).map((entry) => [entry, { sum: 0, words: 0 }]));
  for (const weights of matches) {
    const visible = [...weights].filter(([entry]) => scores.has(entry));
    // A word that many entries have tells little.
    const rarity = 1 / Math.log2(1 + visible.length);
    for (const [entry, weight] of visible) {
      const score = scores.get(entry) as { sum: number; words: number };
      score.sum += weight * rarity;
      score.words++;
    }
  }
  const ranked = [...scores]
    .sort(([, left], [, right]) => right.sum * right.words - left.sum * left.words)
    .map(([entry]) => entry);
  // A word is ranked by its weights alone, but the start of a path names its entries outright.
  return start.includes('/') ? [...new Set([...ranked.filter(startsSo), ...ranked])] : ranked;
}

function matchesOf(index: SearchableMap<Weights>, word: string): Weights {
  const best: Weights = new Map(index.get(word));
  const add = (weights: Weights, factor: number): void => {
    for (const [entry, weight] of weights) best.set(entry, Math.max(best.get(entry) ?? 0, weight * factor));
  };
  if (word.length > 2) for (const weights of index.atPrefix(word).values()) add(weights, PREFIX_WEIGHT);
  if (word.length > 3) {
    const maxEdits = Math.min(Math.round(word.length / 5), 6);
    for (const [weights] of index.fuzzyGet(word, maxEdits).values()) add(weights, MISSPELLING_WEIGHT);
  }
  return best;
}

/** Each word once. It splits `camelCase` too, and takes each character of a script without spaces as a word. */
function wordsOf(text: string): Set<string> {
  const spaced = text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu, ' $& ');
  return new Set(spaced.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu));
}
