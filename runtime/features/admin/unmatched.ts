// A mount or a scope may name a path that is not deployed yet, so one that matches nothing is kept. But it is far more
// likely a wire name or a typo, and then it protects nothing.
import { distance } from 'fastest-levenshtein';
import type { Scope } from '../../identity/caller.js';
import { matchesGlob } from '../../shared/glob.js';
import { isWithin } from '../../shared/paths.js';
import type { Dashes } from './grants.js';

export interface EntryName {
  readonly path: string;
  readonly wireName: string;
}

export function unmatchedSubtree(subtree: string, entries: readonly EntryName[]): string[] {
  if (entries.some(({ path }) => isWithin(path, subtree))) return [];
  return warn(`No tool is at or under ${subtree}, so this has no effect.`, subtree, entries);
}

export function unmatchedScopes(scopes: readonly Scope[], entries: readonly EntryName[], dashes: Dashes): string[] {
  return scopes.flatMap(({ effect, glob }) => {
    if (glob === '**' || entries.some(({ path }) => matchesGlob(glob, path))) return [];
    const problem = `${dashes}${effect} '${glob}' matches no tool, so it has no effect.`;
    const isFolder = entries.some(({ path }) => matchesGlob(`${glob}/**`, path));
    return isFolder ? `${problem} For everything under ${glob}, write '${glob}/**'.` : warn(problem, glob, entries);
  });
}

function warn(problem: string, written: string, entries: readonly EntryName[]): string[] {
  if (entries.length > 0) return [`${problem} ${suggestion(written, entries)}`];
  // With no project in this folder, only the spelling can tell.
  if (!written.includes('__') || written.includes('/')) return [];
  const path = written.replaceAll('__', '/');
  return [`${written} looks like a wire name, but this takes a path, such as ${path}. \`tree\` lists the paths.`];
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
