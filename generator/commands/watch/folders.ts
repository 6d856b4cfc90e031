import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname, join, normalize, sep } from 'node:path';
import { isInside } from '../../source/paths.js';
import type { Workspace } from '../../source/workspace.js';

/** Watches each folder that a build looked into. Folders, because editors save by replacing the file. */
export class FolderWatchers {
  readonly #watchers = new Map<string, FSWatcher>();
  #dotFiles = new Set<string>();
  /** Each linked file and its target, in whose folder an edit raises its event. */
  #links: (readonly [link: string, target: string])[] = [];

  constructor(
    private readonly onEvent: (path: string) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Returns the folders that were not being watched before. */
  follow(workspace: Workspace, others: readonly string[] = []): string[] {
    const asked = workspace.questions((path) => !/[\\/]node_modules[\\/]/.test(path));
    const folders = new Set(asked.map(([question, path]) => (question === 'list' ? path : dirname(path))));
    this.#dotFiles = new Set(asked.flatMap(([, path]) => (basename(path).startsWith('.') ? normalize(path) : [])));
    this.#links = asked
      .flatMap(([question, path]) => (question === 'list' ? linkedFiles(workspace, path) : []))
      .map((link) => [link, workspace.realPath(link)]);
    for (const [, target] of this.#links) folders.add(dirname(target));
    return [...folders, ...others].flatMap((folder) => this.#watchNearest(normalize(folder)));
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
  }

  /** A folder that is not there yet will show up as an event in its nearest ancestor that is. */
  #watchNearest(folder: string): string[] {
    if (this.#watchers.has(folder)) return [];
    try {
      const watcher = watch(folder, (event, name) => {
        // A folder's own removal looks like this, and a new folder of that name needs a new watcher.
        if (!name || name === basename(folder)) return this.#drop(folder);
        const path = join(folder, name);
        if (name.startsWith('.') && !this.#dotFiles.has(path)) return;
        if (event === 'rename') this.#drop(path);
        else this.#notify(path);
      });
      this.#watchers.set(
        folder,
        watcher.on('error', () => this.#drop(folder)),
      );
      return [folder];
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException;
      if (['ENOENT', 'ENOTDIR'].includes(code)) return this.#watchNearest(dirname(folder));
      if (!['EACCES', 'EPERM'].includes(code)) this.onError(error);
      return [];
    }
  }

  /** Also those under `path`: a watcher moves with its folder, and hears nothing when an ancestor is renamed. */
  #drop(path: string): void {
    for (const [folder, watcher] of this.#watchers) {
      if (!isInside(path, folder)) continue;
      watcher.close();
      this.#watchers.delete(folder);
    }
    this.#notify(path);
  }

  #notify(path: string): void {
    this.onEvent(path);
    for (const [link, target] of this.#links) if (isInside(path, target)) this.onEvent(link);
  }
}

/** An event on a path concerns that path, all that is under it, and the listing of its folder. */
export function concerns(paths: ReadonlySet<string>): (path: string) => boolean {
  const parents = new Set(Array.from(paths, (path) => dirname(path)));
  return (asked) => {
    const path = asked.replaceAll('/', sep);
    for (let end = path.length; end > 0; end = path.lastIndexOf(sep, end - 1)) {
      if (paths.has(path.slice(0, end))) return true;
    }
    return parents.has(path);
  };
}

function linkedFiles(workspace: Workspace, folder: string): string[] {
  return workspace
    .list(folder)
    .flatMap(({ name, kind, isLink }) => (isLink && kind === 'file' ? join(folder, name) : []));
}
