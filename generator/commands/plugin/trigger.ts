import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stateDirectory } from '../../output/cache.js';
import { FolderWatchers } from '../watch/folders.js';
import type { Session } from './session.js';

const QUIET_MS = 10;

/** A file that changes when any input does, for `vite build --watch`, which itself misses new files and folders. */
export class Trigger {
  readonly file: string;
  readonly #folders: FolderWatchers;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(
    root: string,
    private readonly session: Session,
    private readonly onError: (error: unknown) => void,
  ) {
    this.file = join(stateDirectory(root), 'vite-trigger');
    this.#folders = new FolderWatchers(() => this.#checkSoon(), onError);
    writeFileSync(this.file, '');
  }

  /** To be called after each build. What changed in a folder before it was watched raised no event. */
  follow(): void {
    if (!this.#isClosed && this.#folders.follow(this.session.workspace).length > 0) this.#checkSoon();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#folders.close();
  }

  #checkSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check().catch(this.onError), QUIET_MS);
  }

  async #check(): Promise<void> {
    if (await this.session.hasChanged()) writeFileSync(this.file, randomUUID());
    else this.follow();
  }
}
