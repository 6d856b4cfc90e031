import { matchesGlob } from '../../runtime/shared/glob.js';
import { didYouMean } from '../diagnostics/suggest.js';
import { quoted } from '../diagnostics/wording.js';
import type { Entry } from '../model/entry.js';

/** What a glob that matches no entry was probably meant to be. */
export function globHint(glob: string, entries: readonly Entry[]): string | undefined {
  const named = entries.find(({ wireName }) => wireName === glob);
  if (named) return `That is a wire name. Write the path, ${quoted(named.path)}.`;
  const subtree = `${glob.replace(/\/\*$/, '')}/**`;
  if (entries.some(({ path }) => matchesGlob(subtree, path)))
    return `To match everything under it, write ${quoted(subtree)}.`;
  const folders = entries.flatMap(({ path }) => (path.includes('/') ? path.replace(/[^/]*$/, '**') : []));
  return didYouMean(glob, [...new Set([...entries.map(({ path }) => path), ...folders])]);
}
