import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../../../runtime/shared/errors.js';
import { isObject, tryParseJson } from '../../../runtime/shared/json.js';
import { onDisk, removeIfEmpty, writeAtomically } from '../../output/atomic.js';

/** Lists what the last build wrote, since dist/ may also hold the user's own files, or a store. */
const RECORD = '.toolwright-build.json';
const FORMAT = 1;
const BUILT_NAME = /^(server\.mjs(\.map)?|package\.json|(devices|native)\/[\w-][\w.-]*)$/;

/** Brings `dist` up to date. It replaces and deletes only what an earlier build wrote. */
export function writeDist(dist: string, files: ReadonlyMap<string, Buffer>): void {
  onDisk(`The folder ${dist} cannot be used`, () => {
    const before = readRecord(dist);
    const present = (name: string): boolean => existsSync(join(dist, name));
    const due = [...files].filter(([name, bytes]) => !present(name) || !readFileSync(join(dist, name)).equals(bytes));
    const foreign = due.find(([name]) => present(name) && !before.includes(name));
    if (foreign) throw new UsageError(`${join(dist, foreign[0])} was not built by Toolwright. Move or delete it.`);

    const stale = before.filter((name) => !files.has(name) && present(name));
    for (const name of stale) rmSync(join(dist, name));
    for (const name of files.keys()) mkdirSync(dirname(join(dist, name)), { recursive: true });
    // First, so that a build that is cut short leaves nothing that the next would take for the user's.
    writeAtomically(join(dist, RECORD), `${JSON.stringify({ format: FORMAT, files: [...files.keys()] }, null, 2)}\n`);
    // By renaming, since a running gateway has the old binding mapped into its memory.
    for (const [name, bytes] of due) writeAtomically(join(dist, name), bytes);
    removeIfEmpty(stale.map((name) => dirname(join(dist, name))));
  });
}

function readRecord(dist: string): string[] {
  const file = join(dist, RECORD);
  if (!existsSync(file)) return [];
  const record = tryParseJson(readFileSync(file, 'utf8'));
  const files = isObject(record) && record.format === FORMAT && record.files;
  if (Array.isArray(files)) return files.map(String).filter((name) => BUILT_NAME.test(name));
  throw new UsageError(`${file} is damaged, or from a newer Toolwright. Delete it and the files that were built.`);
}
