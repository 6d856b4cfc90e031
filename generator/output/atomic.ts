import { chmodSync, chownSync, renameSync, rmdirSync, type Stats, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { messageOf, UsageError } from '../../runtime/shared/errors.js';
import { attempt } from '../helpers.js';

/**
 * A reader sees the old file or the new one, never a part. The temporary file is beside it, so on the same disk. The
 * new file gets the mode and the owner of `like`.
 */
export function writeAtomically(file: string, content: string | Uint8Array, like?: Stats): void {
  const temporary = join(dirname(file), `.${basename(file)}.toolwright-${process.pid}`);
  writeFileSync(temporary, content, { mode: like?.mode });
  if (like) {
    // Only root can give a file away, which is also who most needs to, as in a container.
    attempt(() => chownSync(temporary, like.uid, like.gid));
    chmodSync(temporary, like.mode);
  }
  renameSync(temporary, file);
}

/** Whether this is a temporary file or folder of a Toolwright process that has since died. */
export function isAbandoned(name: string): boolean {
  const owner = /\.toolwright-(\d+)$/.exec(name)?.[1];
  if (!owner) return false;
  try {
    // Signal 0 only asks whether the process exists.
    return !process.kill(Number(owner), 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

/** `rmdir` itself refuses a folder that holds something, or that another run has just removed. */
export function removeIfEmpty(folders: readonly string[]): void {
  for (const folder of new Set(folders)) attempt(() => rmdirSync(folder));
}

/** Turns a failure of the file system into a message that starts with `problem`. */
export function onDisk<T>(problem: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new UsageError(`${problem}: ${messageOf(error)}`, { cause: error });
  }
}
