// A mount or a scope may name a path that is not deployed yet, so one that matches nothing is kept. But it is far more
// likely a wire name or a typo, and then it protects nothing.
import { distance } from 'fastest-levenshtein';
import { matchesGlob } from '../shared/glob.js';
import { isWithin } from '../shared/paths.js';
import { printable, remark } from './output.js';
import type { EntryName } from './registry-source.js';

export function warnOfUnmatchedSubtree(subtree: string, entries: readonly EntryName[]): void {
  if (entries.some(({ path }) => isWithin(path, subtree))) return;
  warn(`No tool is at or under ${subtree}, so this has no effect.`, subtree, entries);
}

export function warnOfUnmatchedGlob(flag: string, glob: string, entries: readonly EntryName[]): void {
  if (entries.some(({ path }) => matchesGlob(glob, path))) return;
  const problem = `${flag} '${glob}' matches no tool, so it has no effect.`;
  if (entries.some(({ path }) => matchesGlob(`${glob}/**`, path))) {
    remark(`warning: ${problem} For everything under ${glob}, write '${glob}/**'.`);
  } else warn(problem, glob, entries);
}

function warn(problem: string, written: string, entries: readonly EntryName[]): void {
  if (entries.length > 0) remark(printable(`warning: ${problem} ${suggestion(written, entries)}`));
  // With no project in this folder, only the spelling can tell.
  else if (written.includes('__') && !written.includes('/')) {
    const path = written.replaceAll('__', '/');
    remark(
      `warning: ${written} looks like a wire name, but this takes a path, such as ${path}. \`tree\` lists the paths.`,
    );
  }
}

function suggestion(written: string, entries: readonly EntryName[]): string {
  const byWireName = entries.filter(({ wireName }) => matchesGlob(written, wireName)).map(({ path }) => path);
  if (byWireName.length > 0) {
    if (!written.includes('*')) return `${written} is a wire name. Write the tool's path: ${byWireName[0]}`;
    // One tool's path would protect less than was meant.
    const glob = written.replaceAll('__', '/').replace(/\/\*$/, '/**');
    const isWhole = byWireName.every((path) => matchesGlob(glob, path));
    return `It matches wire names, but a glob is for paths${isWhole ? `. Write '${glob}'.` : `, such as ${byWireName[0]}.`}`;
  }
  const [, stem = '', wildcards] = /^(.*?)(\/\*.*)?$/.exec(written) ?? [];
  const subtrees = entries.flatMap(({ path }) =>
    path.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/')),
  );
  const [nearest] = [...new Set(subtrees)]
    .map((path) => ({ path, edits: distance(stem.toLowerCase().replaceAll('__', '/'), path.toLowerCase()) }))
    .filter(({ edits }) => edits <= Math.max(2, stem.length / 4))
    .sort((left, right) => left.edits - right.edits);
  if (!nearest) return '`toolwright tree` lists the paths.';
  return `Did you mean ${nearest.path}${nearest.path === stem ? '' : (wildcards ?? '')}?`;
}
