import { realpathSync, statSync } from 'node:fs';
import { UsageError } from '../../runtime/shared/errors.js';

export interface ProjectOptions {
  /** The folder that holds the configuration. Default: the working directory. */
  readonly root?: string;
  /** In place of `sources`, relative to `root`. */
  readonly paths?: readonly string[];
  /** In place of `out`, relative to `root`. */
  readonly out?: string;
}

export function resolveRoot(root = '.'): string {
  if (!statSync(root, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`There is no project folder ${root}.`);
  // As the workspace spells paths. Only `native` gives the disk's own letter case, a drive's letter included.
  return realpathSync.native(root);
}
