import { renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** A reader sees the old file or the new one, never a part. The temporary file is beside it, so on the same disk. */
export function writeAtomically(file: string, text: string): void {
  const temporary = join(dirname(file), `.${basename(file)}.toolwright-${process.pid}`);
  writeFileSync(temporary, text);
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
