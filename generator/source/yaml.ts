import { requireDependency } from '../package-files.js';

let library: typeof import('yaml') | undefined;

/** Loaded on first use, since a project of TypeScript tools may have no data file. */
export function yaml(): typeof import('yaml') {
  library ??= requireDependency('yaml') as typeof import('yaml');
  return library;
}
