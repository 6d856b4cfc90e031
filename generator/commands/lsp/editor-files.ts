import { readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { attempt } from '../../helpers.js';
import { isInside } from '../../source/paths.js';

const BYTE_ORDER_MARK = '\ufeff';

export interface OpenFile {
  readonly uri: string;
  readonly version: number;
  /** What saving it would write. */
  readonly text: string;
  /** Whether the editor counts a byte order mark as the first character, which the compiler never does. */
  readonly countsMark: boolean;
}

/** Without links, so that a file has one name however it was reached. The file need not exist. */
export function realPathOf(path: string): string {
  const folder = dirname(path);
  return (
    attempt(() => realpathSync.native(path)) ?? (folder === path ? path : join(realPathOf(folder), basename(path)))
  );
}

/** The real path. Undefined for what is no file, such as an untitled buffer or an old revision. */
export function pathOfUri(uri: string): string | undefined {
  return attempt(() => realPathOf(fileURLToPath(uri)));
}

/** What the editor has open at one moment, and the names by which it knows files. */
export class EditorFiles {
  /** By real path. */
  readonly open: Map<string, OpenFile> = new Map();
  readonly #folders: (readonly [real: string, named: string])[];

  constructor(documents: readonly TextDocument[], folderUris: readonly string[]) {
    this.#folders = folderUris.flatMap((uri) => {
      const real = pathOfUri(uri);
      return real ? [[real, fileURLToPath(uri)] as const] : [];
    });
    for (const document of documents) {
      const path = pathOfUri(document.uri);
      if (!path) continue;
      const shown = document.getText();
      const countsMark = shown.startsWith(BYTE_ORDER_MARK);
      // Most editors hide the mark and write it back, and in PHP it is a finding.
      const hidesMark = !countsMark && attempt(() => readFileSync(path, 'utf8'))?.startsWith(BYTE_ORDER_MARK);
      const text = hidesMark ? BYTE_ORDER_MARK + shown : shown;
      this.open.set(path, { uri: document.uri, version: document.version, text, countsMark });
    }
  }

  get folders(): string[] {
    return this.#folders.map(([real]) => real);
  }

  /** An editor takes two names for two files, so a folder that it opened through a link keeps that name. */
  uriOf(realPath: string): string {
    const folder = this.#folders.find(([real]) => isInside(real, realPath));
    const path = folder ? join(folder[1], relative(folder[0], realPath)) : realPath;
    return this.open.get(realPath)?.uri ?? pathToFileURL(path).href;
  }
}
