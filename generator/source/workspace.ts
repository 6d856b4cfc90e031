import { createHash } from 'node:crypto';
import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, normalize, relative, sep } from 'node:path';
import { attempt, remember } from '../helpers.js';
import { isInside } from './paths.js';

type FileType = 'file' | 'directory';

interface DirectoryItem {
  readonly name: string;
  readonly kind: FileType;
  readonly isLink: boolean;
}

type Question = 'read' | 'bytes' | 'list' | 'kind' | 'real';

/** A question that a build asked of the disk, and a digest of the answer. */
export type Observation = readonly [question: Question, path: string, answer: string];

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/**
 * The disk as one build sees it. Every input is read through here, so the observations are a complete account of what
 * the result depends on: the cache replays them, and watch mode watches them.
 */
export class Workspace {
  readonly #texts = new Map<string, string | undefined>();
  readonly #bytes = new Map<string, Buffer | undefined>();
  readonly #listings = new Map<string, readonly DirectoryItem[]>();
  readonly #kinds = new Map<string, FileType | undefined>();
  readonly #realPaths = new Map<string, string>();
  readonly #digests = new Map<string, string>();
  readonly #asked = {
    read: this.#texts,
    bytes: this.#bytes,
    list: this.#listings,
    kind: this.#kinds,
    real: this.#realPaths,
  };
  /** Left out of listings, so that a build's own output is not among its inputs. */
  readonly hidden: Set<string> = new Set();
  /** An editor's text by absolute path, which wins over the disk. After changing it, call `refresh`. */
  readonly unsaved: Map<string, string> = new Map();

  /** UTF-8 text without its byte order mark, or undefined if the file cannot be read. */
  read(file: string): string | undefined {
    const text = this.#wholeText(file);
    return this.hasByteOrderMark(file) ? text?.slice(1) : text;
  }

  /** For what is not text, such as an image. */
  readBytes(file: string): Buffer | undefined {
    return remember(this.#bytes, file, () => attempt(() => readFileSync(file)));
  }

  hasRead(file: string): boolean {
    return this.#texts.has(file);
  }

  hasByteOrderMark(file: string): boolean {
    return this.#wholeText(file)?.startsWith('\ufeff') === true;
  }

  /** Sorted by name, with links followed and no dot files; empty if the folder cannot be read. */
  list(directory: string): readonly DirectoryItem[] {
    return remember(this.#listings, directory, () => {
      const saved = attempt(() => readdirSync(directory, { withFileTypes: true })) ?? [];
      const items = [...this.#unsavedIn(directory), ...saved.flatMap((entry) => describeItem(directory, entry))];
      return [...new Map(items.map((item) => [item.name, item])).values()]
        .filter(({ name }) => !name.startsWith('.') && !this.hidden.has(directory + sep + name))
        .sort((left, right) => compareText(left.name, right.name));
    });
  }

  kindOf(path: string): FileType | undefined {
    return remember(this.#kinds, path, () => kindOnDisk(path) ?? this.#unsavedKind(path));
  }

  realPath(path: string): string {
    return remember(this.#realPaths, path, () => attempt(() => realpathSync.native(path)) ?? path);
  }

  /** Every question asked so far, or those about the paths that `includes` picks. */
  questions(includes: (path: string) => boolean = () => true): [Question, string][] {
    return Object.entries(this.#asked).flatMap(([question, answers]) =>
      [...answers.keys()].filter(includes).map((path): [Question, string] => [question as Question, path]),
    );
  }

  observations(includes?: (path: string) => boolean): Observation[] {
    return this.questions(includes).map(([question, path]) => [question, path, this.#answer(question, path)]);
  }

  /** Asks again about the paths that may have changed, and returns the observations that no longer hold. */
  refresh(mayHaveChanged?: (path: string) => boolean): Observation[] {
    const before = this.observations(mayHaveChanged);
    for (const [question, path] of before) {
      this.#asked[question].delete(path);
      this.#digests.delete(path);
    }
    return before.filter((observation) => !this.stillHolds(observation));
  }

  stillHolds([question, path, answer]: Observation): boolean {
    return this.#answer(question, path) === answer;
  }

  #unsavedKind(path: string): FileType | undefined {
    if (this.unsaved.has(normalize(path))) return 'file';
    return this.#unsavedIn(path).length > 0 ? 'directory' : undefined;
  }

  /** The files and folders directly in `directory` that unsaved files call for. */
  #unsavedIn(directory: string): DirectoryItem[] {
    return [...this.unsaved.keys()].flatMap((file) => {
      const [name, deeper] = isInside(directory, file) ? relative(directory, file).split(sep) : [];
      return name ? { name, kind: deeper ? 'directory' : 'file', isLink: false } : [];
    });
  }

  #wholeText(file: string): string | undefined {
    return remember(
      this.#texts,
      file,
      () => this.unsaved.get(normalize(file)) ?? attempt(() => utf8.decode(readFileSync(file))),
    );
  }

  #answer(question: Question, path: string): string {
    switch (question) {
      case 'read':
        return remember(this.#digests, path, () => {
          const text = this.#wholeText(path);
          return text === undefined ? '' : digest(text);
        });
      case 'bytes': {
        const bytes = this.readBytes(path);
        return bytes ? digest(bytes) : '';
      }
      case 'list':
        return digest(JSON.stringify(this.list(path)));
      case 'kind':
        return this.kindOf(path) ?? '';
      case 'real':
        return this.realPath(path);
    }
  }
}

export function digest(text: string | Uint8Array): string {
  return createHash('sha256').update(text).digest('base64url');
}

/** Code-unit order, which unlike a locale's is the same on every machine. */
export function compareText(left: string, right: string): number {
  return left < right ? -1 : left > right ? 1 : 0;
}

function describeItem(directory: string, entry: Dirent): DirectoryItem[] {
  const isLink = entry.isSymbolicLink();
  const kind = isLink ? kindOnDisk(join(directory, entry.name)) : kindOf(entry);
  return kind ? [{ name: entry.name, kind, isLink }] : [];
}

function kindOnDisk(path: string): FileType | undefined {
  return kindOf(attempt(() => statSync(path, { throwIfNoEntry: false })));
}

function kindOf(entry: Pick<Dirent, 'isFile' | 'isDirectory'> | undefined): FileType | undefined {
  return entry?.isFile() ? 'file' : entry?.isDirectory() ? 'directory' : undefined;
}
