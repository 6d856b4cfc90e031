import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname, join, normalize } from 'node:path';
import type { Workspace } from '../source/workspace.js';

/** Watches each folder that a build looked into. Folders, because editors save by replacing the file. */
export class FolderWatchers {
  readonly #watchers = new Map<string, FSWatcher>();

  constructor(
    private readonly onEvent: (path: string) => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Returns the folders that were not being watched before. */
  follow(workspace: Workspace): string[] {
    const asked = workspace.questions((path) => !/[\\/]node_modules[\\/]/.test(path));
    const folders = new Set(asked.map(([question, path]) => (question === 'list' ? path : dirname(path))));
    return Array.from(folders, normalize).flatMap((folder) => this.#watchNearest(folder));
  }

  close(): void {
    for (const watcher of this.#watchers.values()) watcher.close();
    this.#watchers.clear();
  }

  /** A folder that is not there yet will show up as an event in its nearest ancestor that is. */
  #watchNearest(folder: string): string[] {
    if (this.#watchers.has(folder)) return [];
    try {
      const watcher = watch(folder, (_event, name) => {
        // A folder's own removal looks like this, and a new folder of that name needs a new watcher.
        if (!name || name === basename(folder)) this.#drop(folder);
        else if (!name.startsWith('.')) this.onEvent(join(folder, name));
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

  #drop(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
    this.onEvent(folder);
  }
}
