import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf, UsageError } from '../../../runtime/shared/errors.js';

/** Lists what the last build wrote, since dist/ may also hold the user's own files, or a store. */
const RECORD = '.toolwright-build.json';
const FORMAT = 1;
const BUILT_NAME = /^(server\.mjs(\.map)?|package\.json|(devices|native)\/[\w-][\w.-]*)$/;

/** Brings `dist` up to date. It replaces and deletes only what an earlier build wrote. */
export function writeDist(dist: string, files: ReadonlyMap<string, Buffer>): void {
  try {
    const before = readRecord(dist);
    const present = (name: string): boolean => existsSync(join(dist, name));
    const due = [...files].filter(([name, bytes]) => !present(name) || !readFileSync(join(dist, name)).equals(bytes));
    const foreign = due.find(([name]) => present(name) && !before.includes(name));
    if (foreign) throw new UsageError(`${join(dist, foreign[0])} was not built by Toolwright. Move or delete it.`);

    const stale = before.filter((name) => !files.has(name) && present(name));
    for (const name of stale) rmSync(join(dist, name));
    for (const name of files.keys()) mkdirSync(dirname(join(dist, name)), { recursive: true });
    // First, so that a build that is cut short leaves nothing that the next would take for the user's.
    replaceFile(join(dist, RECORD), `${JSON.stringify({ format: FORMAT, files: [...files.keys()] }, null, 2)}\n`);
    for (const [name, bytes] of due) replaceFile(join(dist, name), bytes);
    for (const folder of new Set(stale.map((name) => dirname(join(dist, name))))) {
      if (readdirSync(folder).length === 0) rmdirSync(folder);
    }
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    throw new UsageError(`The folder ${dist} cannot be used: ${messageOf(error)}`, { cause: error });
  }
}

function readRecord(dist: string): string[] {
  const file = join(dist, RECORD);
  if (!existsSync(file)) return [];
  const text = readFileSync(file, 'utf8');
  try {
    const { format, files } = JSON.parse(text);
    if (format === FORMAT) return files.filter((name: string) => BUILT_NAME.test(name));
  } catch {
    // Refused below, like a format that is not known.
  }
  throw new UsageError(`${file} is damaged, or from a newer Toolwright. Delete it and the files that were built.`);
}

/** By renaming, since a running gateway has the old binding mapped into its memory. */
function replaceFile(file: string, content: string | Buffer): void {
  const temporary = `${file}.toolwright-${process.pid}`;
  writeFileSync(temporary, content);
  renameSync(temporary, file);
}
