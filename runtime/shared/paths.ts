export function isWithin(path: string, subtree: string): boolean {
  return subtree === '' || path === subtree || (path.startsWith(subtree) && path[subtree.length] === '/');
}

/** Paths have no slash at either end, but users may write them. */
export function trimSlashes(path: string): string {
  let start = 0;
  let end = path.length;
  while (path[start] === '/') start++;
  while (end > start && path[end - 1] === '/') end--;
  return path.slice(start, end);
}
