import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from '../../../runtime/operations/device/journal-lock.js';
import { UsageError } from '../../../runtime/shared/errors.js';
import { isObject, type JsonObject, tryParseJson } from '../../../runtime/shared/json.js';
import { attempt, remember } from '../../helpers.js';
import { onDisk, removeIfEmpty, writeAtomically } from '../../output/atomic.js';
import { digest } from '../../source/workspace.js';

export interface BuiltFile {
  readonly bytes: Uint8Array;
  readonly isExecutable?: boolean;
}

/** Lists what the last build wrote, since dist/ may also hold the user's own files, or a store. */
const RECORD = '.toolwright-build.json';
const FORMAT = 1;
/** The record is only a file, so whatever else it may list is never deleted. */
const BUILT_NAMES = [
  /^(server|worker)\.mjs(\.map)?$/,
  /^(package|server|manifest|wrangler)\.json$/,
  /^(Dockerfile|\.dockerignore|[\w.-]+\.mcpb)$/,
  /^(readme|licen[cs]e)(\.md|\.txt)?$/i,
  /^(devices|native)\/[\w-][\w.-]*$/,
  /^(files|packages)(\/(?!\.\.?(\/|$))[^/\\]+)+$/,
];

interface BuildRecord {
  readonly files: ReadonlySet<string>;
  /** Of the project's shipped files, which a handler could write to. While a build is writing, a file has two. */
  readonly digests: readonly string[];
}

const LOCK_PATIENCE_MS = 30_000;

/** Two builds that wrote at once would take each other's files for the user's, or leave a mix of two targets. */
export async function writeDistInTurn(dist: string, files: ReadonlyMap<string, BuiltFile>): Promise<void> {
  const deadline = Date.now() + LOCK_PATIENCE_MS;
  // A build goes ahead where sockets are forbidden, and past one that has been suspended.
  const lock = async (): Promise<(() => Promise<void>) | undefined> =>
    (await tryLock(dist)) ?? (Date.now() < deadline ? sleep(20).then(lock) : undefined);
  const unlock = await lock().catch(() => undefined);
  try {
    writeDist(dist, files);
  } finally {
    await unlock?.();
  }
}

/** Brings `dist` up to date. It replaces and deletes only what an earlier build wrote. */
export function writeDist(dist: string, files: ReadonlyMap<string, BuiltFile>): void {
  onDisk(`The folder ${dist} cannot be used`, () => {
    const before = readRecord(dist);
    const present = presenceIn(dist);
    const read = (name: string): Buffer => readFileSync(join(dist, name));
    const isCurrent = (name: string, { bytes, isExecutable }: BuiltFile): boolean =>
      present(name) && read(name).equals(bytes) && (isExecutable || !(statSync(join(dist, name)).mode & 0o100));
    const due = [...files].filter(([name, file]) => !isCurrent(name, file));
    const stale = [...before.files].filter((name) => !files.has(name) && present(name));
    // On a disk that ignores case, a file that is not ours may stand where a new one goes, under another spelling.
    const leaving = new Set(stale.map((name) => name.toLowerCase()));
    const isInTheWay = (name: string): boolean =>
      present(name) || (!leaving.has(name.toLowerCase()) && isFile(join(dist, name)));
    for (const name of [...due.map(([name]) => name).filter(isInTheWay), ...stale]) {
      const path = join(dist, name);
      if (!before.files.has(name)) throw new UsageError(`${path} was not built by Toolwright. Move or delete it.`);
      if (isProjectFile(name) && !before.digests.includes(digest(read(name))))
        throw new UsageError(`${path} has changed since it was built, so it may hold data. Move or delete it.`);
    }

    for (const name of stale) rmSync(join(dist, name));
    removeIfEmpty(foldersOf(stale).map((folder) => join(dist, folder)));
    for (const folder of ['.', ...foldersOf(files.keys())]) mkdirSync(join(dist, folder), { recursive: true });
    const digests = [...files].flatMap(([name, { bytes }]) => (isProjectFile(name) ? digest(bytes) : []));
    const record = (known: readonly string[]): void => {
      const content = { format: FORMAT, files: [...files.keys()], digests: known.length > 0 ? known : undefined };
      writeAtomically(join(dist, RECORD), `${JSON.stringify(content, null, 2)}\n`);
    };
    // First, so that a build that is cut short leaves nothing that the next would take for the user's.
    record([...digests, ...before.digests]);
    // By renaming, since a running gateway has the old binding mapped into its memory.
    for (const [name, { bytes }] of due) writeAtomically(join(dist, name), bytes);
    for (const [name, { isExecutable }] of files) if (isExecutable) chmodSync(join(dist, name), 0o755);
    if (before.digests.length > 0) record(digests);
  });
}

function isFile(path: string): boolean {
  return attempt(() => statSync(path).isFile()) === true;
}

/** Whether a file is there under exactly that spelling, which `stat` does not tell on Windows and macOS. */
function presenceIn(dist: string): (name: string) => boolean {
  const listings = new Map<string, ReadonlySet<string>>();
  const listingOf = (folder: string): ReadonlySet<string> =>
    remember(
      listings,
      folder,
      () => new Set(attempt(() => readdirSync(join(dist, folder)))?.map((name) => name.normalize())),
    );
  const isListed = (name: string): boolean =>
    name === '.' || (listingOf(dirname(name)).has(basename(name).normalize()) && isListed(dirname(name)));
  return (name) => isListed(name) && isFile(join(dist, name));
}

function readRecord(dist: string): BuildRecord {
  const file = join(dist, RECORD);
  if (!existsSync(file)) return { files: new Set(), digests: [] };
  const record = tryParseJson(readFileSync(file, 'utf8'));
  const { files, digests = [] }: JsonObject = isObject(record) && record.format === FORMAT ? record : {};
  if (Array.isArray(files) && Array.isArray(digests))
    return { files: new Set(files.map(String).filter(isBuiltName)), digests: digests.map(String) };
  throw new UsageError(`${file} is damaged, or from a newer Toolwright. Delete it and the files that were built.`);
}

function isBuiltName(name: string): boolean {
  return BUILT_NAMES.some((pattern) => pattern.test(name));
}

function isProjectFile(name: string): boolean {
  return name.startsWith('files/');
}

/** Every folder on the way to these files, each before its parent. */
function foldersOf(names: Iterable<string>): string[] {
  const folders = new Set(Array.from(names, dirname));
  for (const folder of folders) folders.add(dirname(folder));
  folders.delete('.');
  return [...folders].sort().reverse();
}
