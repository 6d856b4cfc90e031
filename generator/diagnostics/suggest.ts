import { distance } from 'fastest-levenshtein';

/** The candidates that `name` is most probably a misspelling of: several if they are equally near. */
function allNearest(name: string, candidates: Iterable<string>): string[] {
  let best: string[] = [];
  let bestDistance = name.length < 4 ? 1 : Math.max(2, Math.floor(name.length / 4));
  for (const candidate of new Set(candidates)) {
    const [written, meant] = [name.toLowerCase(), candidate.toLowerCase()];
    // Two swapped letters are one slip, though they take two edits.
    const isSwap = written.length === 3 && [...written].sort().join() === [...meant].sort().join();
    const edits = distance(written, meant) - (isSwap && written !== meant ? 1 : 0);
    if (edits < bestDistance) [best, bestDistance] = [[], edits];
    if (edits === bestDistance) best.push(candidate);
  }
  return best;
}

/** The candidate that `name` is probably a misspelling of. */
export function nearest(name: string, candidates: Iterable<string>): string | undefined {
  return allNearest(name, candidates)[0];
}

/** The same, if it is certain enough to be written in the author's file: no other is as near, and most letters stay. */
export function onlyNearest(name: string, candidates: Iterable<string>): string | undefined {
  const [meant, rival] = allNearest(name, candidates);
  if (meant === undefined || rival !== undefined) return undefined;
  const edits = distance(name.toLowerCase(), meant.toLowerCase());
  const isSlip = letters(name) === letters(meant) || edits * 3 < meant.length || (edits === 1 && meant.length === 3);
  return isSlip ? meant : undefined;
}

/** One wrong letter, or two that are swapped. Where any name may exist, more than that is another name: `Role` and `Node`. */
export function isOneSlip(name: string, meant: string): boolean {
  const edits = distance(name.toLowerCase(), meant.toLowerCase());
  return edits <= 1 || (edits === 2 && letters(name) === letters(meant));
}

function letters(text: string): string {
  return [...text.toLowerCase()].sort().join('');
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const candidate = nearest(name, candidates);
  return candidate === undefined ? undefined : `Did you mean \`${candidate}\`?`;
}
