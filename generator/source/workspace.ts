import { createHash } from 'node:crypto';
import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';

export type EntryKind = 'file' | 'directory';

export interface DirectoryEntry {
  readonly name: string;
  readonly kind: EntryKind;
  readonly isLink: boolean;
}

type Question = 'read' | 'list' | 'kind' | 'real';

/** A question that a build asked of the disk, and a digest of the answer. */
export type Observation = readonly [question: Question, path: string, answer: string];

const utf8 = new TextDecoder();

/**
 * The disk as one build sees it. Every input is read through here, so the observations are a complete account of what
 * the result depends on: the cache replays them, and watch mode watches them.
 */
export class Workspace {
  readonly #texts = new Map<string, string | undefined>();
  readonly #listings = new Map<string, readonly DirectoryEntry[]>();
  readonly #kinds = new Map<string, EntryKind | undefined>();
  readonly #realPaths = new Map<string, string>();
  readonly #digests = new Map<string, string>();

  /** UTF-8 text without its byte order mark, or undefined if the file cannot be read. */
  read(file: string): string | undefined {
    return remember(this.#texts, file, () => attempt(() => utf8.decode(readFileSync(file))));
  }

  /** Sorted by name, with links followed; empty if the folder cannot be read. */
  list(directory: string): readonly DirectoryEntry[] {
    return remember(this.#listings, directory, () =>
      (attempt(() => readdirSync(directory, { withFileTypes: true })) ?? [])
        .flatMap((entry) => describeEntry(directory, entry))
        .sort((left, right) => compareText(left.name, right.name)),
    );
  }

  kindOf(path: string): EntryKind | undefined {
    return remember(this.#kinds, path, () => kindOnDisk(path));
  }

  realPath(path: string): string {
    return remember(this.#realPaths, path, () => attempt(() => realpathSync.native(path)) ?? path);
  }

  observations(): Observation[] {
    const asked = { read: this.#texts, list: this.#listings, kind: this.#kinds, real: this.#realPaths };
    return Object.entries(asked).flatMap(([question, answers]) =>
      [...answers.keys()].map((path) => this.observe(question as Question, path)),
    );
  }

  observe(question: Question, path: string): Observation {
    return [question, path, this.#answer(question, path)];
  }

  stillHolds([question, path, answer]: Observation): boolean {
    return this.#answer(question, path) === answer;
  }

  #answer(question: Question, path: string): string {
    switch (question) {
      case 'read':
        return remember(this.#digests, path, () => {
          const text = this.read(path);
          return text === undefined ? '' : digest(text);
        });
      case 'list':
        return digest(JSON.stringify(this.list(path)));
      case 'kind':
        return this.kindOf(path) ?? '';
      case 'real':
        return this.realPath(path);
    }
  }
}

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('base64url');
}

/** Code-unit order, which unlike a locale's is the same on every machine. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

function describeEntry(directory: string, entry: Dirent): DirectoryEntry[] {
  const isLink = entry.isSymbolicLink();
  const kind = isLink ? kindOnDisk(join(directory, entry.name)) : kindOf(entry);
  return kind ? [{ name: entry.name, kind, isLink }] : [];
}

function kindOnDisk(path: string): EntryKind | undefined {
  return kindOf(attempt(() => statSync(path, { throwIfNoEntry: false })));
}

function kindOf(entry: Pick<Dirent, 'isFile' | 'isDirectory'> | undefined): EntryKind | undefined {
  return entry?.isFile() ? 'file' : entry?.isDirectory() ? 'directory' : undefined;
}

function remember<T>(answers: Map<string, T>, path: string, ask: () => T): T {
  if (!answers.has(path)) answers.set(path, ask());
  return answers.get(path) as T;
}

function attempt<T>(ask: () => T): T | undefined {
  try {
    return ask();
  } catch {
    return undefined;
  }
}
