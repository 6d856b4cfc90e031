import { resolve } from 'node:path';
import type { Location, Position, TextDocumentPositionParams } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { Compilation } from '../../compile.js';
import type { Position as Place } from '../../diagnostics/diagnostic.js';
import { remember } from '../../helpers.js';
import type { Span } from '../../model/places.js';
import type { Workspace } from '../../source/workspace.js';
import { type EditorFiles, pathOfUri, realPathOf } from './editor-files.js';

/**
 * One check of one project, and the translation of its places into the editor's. Both count UTF-16 code units, so only
 * the names of files and a byte order mark can differ.
 */
export class Snapshot {
  readonly #realPaths = new Map<string, string>();
  readonly #documents = new Map<string, TextDocument>();

  constructor(
    readonly compilation: Compilation,
    readonly workspace: Workspace,
    private readonly files: EditorFiles,
  ) {}

  locateSpan({ file, start, end }: Span): Location {
    const document = this.#documentOf(file);
    return this.#locate(file, document.positionAt(start), document.positionAt(end));
  }

  locatePlace({ file, line, column, endLine, endColumn }: Place): Location {
    const start = { line: line - 1, character: column - 1 };
    return this.#locate(resolve(this.compilation.root, file), start, { line: endLine - 1, character: endColumn - 1 });
  }

  textOf({ file, start, end }: Span): string {
    return this.#documentOf(file).getText().slice(start, end);
  }

  /** A test of whether a span touches the cursor. */
  touches({ textDocument, position }: TextDocumentPositionParams): (span: Span) => boolean {
    const path = pathOfUri(textDocument.uri);
    return ({ file, start, end }) => {
      if (this.#realPathOf(file) !== path) return false;
      const offset = this.#documentOf(file).offsetAt(this.#shift(path, position, -1));
      return start <= offset && offset <= end;
    };
  }

  #locate(file: string, start: Position, end: Position): Location {
    const path = this.#realPathOf(file);
    return {
      uri: this.files.uriOf(path),
      range: { start: this.#shift(path, start, 1), end: this.#shift(path, end, 1) },
    };
  }

  #shift(path: string, position: Position, by: number): Position {
    const isShifted = position.line === 0 && this.files.open.get(path)?.countsMark;
    return isShifted ? { line: 0, character: Math.max(0, position.character + by) } : position;
  }

  #realPathOf(file: string): string {
    return remember(this.#realPaths, file, () => realPathOf(file));
  }

  #documentOf(file: string): TextDocument {
    return remember(this.#documents, file, () => TextDocument.create(file, '', 0, this.workspace.read(file) ?? ''));
  }
}
