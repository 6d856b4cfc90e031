import { distance } from 'fastest-levenshtein';

/** The candidate that `name` is probably a misspelling of. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let bestDistance = (name.length < 4 ? 1 : Math.max(2, Math.floor(name.length / 4))) + 1;
  for (const candidate of candidates) {
    const [written, meant] = [name.toLowerCase(), candidate.toLowerCase()];
    // Two swapped letters are one slip, though they take two edits.
    const isSwap = written.length === 3 && [...written].sort().join() === [...meant].sort().join();
    const edits = distance(written, meant) - (isSwap && written !== meant ? 1 : 0);
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const candidate = nearest(name, candidates);
  return candidate === undefined ? undefined : `Did you mean \`${candidate}\`?`;
}
