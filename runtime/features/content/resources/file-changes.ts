// Each stream looks at the files that it follows. That works on any file system, and needs no message between replicas.
import type { View } from '../../../catalog/view.js';
import type { Core } from '../../../core/core.js';
import { statFile } from './file.js';
import { grantedMatches } from './find.js';

/** So a stream costs at most 20 looks at a file each second, however many it follows. */
const MS_PER_FILE = 50;
/** A file's times come from a coarser clock. */
const CLOCK_LAG_MS = 20;

export class FileChanges {
  /** By URI, a text that changes with the file, and is empty while there is none. */
  #stamps = new Map<string, string>();
  #lookedAt = Date.now();
  #dueAt = 0;

  constructor(
    private readonly core: Core,
    private readonly onUpdate: (uri: string) => void,
  ) {}

  /** Does nothing unless a look is due. It never rejects. */
  async look(view: View, uris: readonly string[]): Promise<void> {
    if (performance.now() < this.#dueAt) return;
    this.#dueAt = Number.POSITIVE_INFINITY;
    const [before, since] = [this.#stamps, this.#lookedAt - CLOCK_LAG_MS];
    this.#stamps = new Map();
    this.#lookedAt = Date.now();
    for (const uri of uris) {
      const [match] = grantedMatches(view, uri, 'callable');
      if (match?.entry.provider.kind !== 'file') continue;
      const file = await statFile(this.core, match.entry.provider, match.variables);
      const stamp = file ? `${file.ino} ${file.size} ${file.ctimeMs}` : '';
      this.#stamps.set(uri, stamp);
      // A new subscription began after the last look, and its file may have changed before this one.
      if (before.has(uri) ? before.get(uri) !== stamp : file && file.ctimeMs >= since) this.onUpdate(uri);
    }
    this.#dueAt = performance.now() + uris.length * MS_PER_FILE;
  }
}
