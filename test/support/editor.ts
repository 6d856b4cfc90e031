import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PassThrough } from 'node:stream';
import { fileURLToPath, pathToFileURL } from 'node:url';
import {
  createConnection,
  createMessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { serveEditor } from '../../generator/commands/lsp/server.js';
import { check } from '../../generator/index.js';
import { afterFile } from './clean-up.js';

const MARKDOWN = { textDocument: { hover: { contentFormat: ['markdown'] } } };

/** An editor that has `root` open, and talks the protocol to a server in this process. Names are relative to `root`. */
export async function openEditor(root, { folders = ['.'], capabilities = MARKDOWN } = {}) {
  const [toServer, toEditor] = [new PassThrough(), new PassThrough()];
  serveEditor(createConnection(new StreamMessageReader(toServer), new StreamMessageWriter(toEditor)));
  const connection = createMessageConnection(new StreamMessageReader(toEditor), new StreamMessageWriter(toServer));
  const uriOf = (name) => pathToFileURL(join(root, name)).href;
  const nameOf = (uri) => relative(root, fileURLToPath(uri));
  const [texts, published, faults] = [new Map(), new Map(), []];
  const textOf = (name) => texts.get(name) ?? readFileSync(join(root, name), 'utf8').replace(/^\ufeff/, '');
  const documentOf = (name) => TextDocument.create(uriOf(name), '', 0, textOf(name));
  const excerpt = ({ uri, range }) => `${nameOf(uri)}: ${documentOf(nameOf(uri)).getText(range)}`;
  const at = (name, text) => {
    if (!textOf(name).includes(text)) throw new Error(`No ${text} in ${name}`);
    return { textDocument: { uri: uriOf(name) }, position: documentOf(name).positionAt(textOf(name).indexOf(text)) };
  };
  let version = 0;

  connection.onNotification('textDocument/publishDiagnostics', ({ uri, diagnostics }) => {
    published.set(uri, diagnostics);
  });
  connection.onNotification('window/logMessage', ({ message }) => void faults.push(message));
  connection.listen();
  const workspaceFolders = folders.map((name) => ({ name, uri: uriOf(name) }));
  await connection.sendRequest('initialize', { processId: null, rootUri: null, capabilities, workspaceFolders });
  await connection.sendNotification('initialized', {});
  afterFile(() => connection.sendRequest('shutdown'));

  const editor = {
    connection,
    uriOf,
    textOf,
    faults,
    /** Opens the file if need be, and replaces its text without saving. */
    type(name, text = textOf(name)) {
      const textDocument = { uri: uriOf(name), version: ++version };
      const isOpen = texts.has(name);
      texts.set(name, text);
      return isOpen
        ? connection.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ text }] })
        : connection.sendNotification('textDocument/didOpen', {
            textDocument: { ...textDocument, languageId: '', text },
          });
    },
    replace: (name, before, after) =>
      at(name, before) &&
      editor.type(
        name,
        textOf(name).replace(before, () => after),
      ),
    close(name) {
      texts.delete(name);
      return connection.sendNotification('textDocument/didClose', { textDocument: { uri: uriOf(name) } });
    },
    async symbols(query = '') {
      const symbols = await connection.sendRequest('workspace/symbol', { query });
      return symbols.map(({ name, location }) => `${name} at ${excerpt(location)}`);
    },
    /** All that the editor shows. A request is answered only after the findings on earlier edits have been sent. */
    async diagnostics() {
      await connection.sendRequest('workspace/symbol', { query: '\0' });
      return [...published.keys()].sort().flatMap((uri) => published.get(uri).map((each) => ({ uri, ...each })));
    },
    /** Each diagnostic's code, file and underlined text. */
    problems: async () => (await editor.diagnostics()).map((each) => `${each.code} at ${excerpt(each)}`),
    /** The diagnostics in the terms of `check`. */
    async findings() {
      const placeOf = ({ uri, range: { start, end } }) =>
        [nameOf(uri), start.line + 1, start.character + 1, end.line + 1, end.character + 1].join(':');
      return (await editor.diagnostics())
        .map(({ code, severity, message, relatedInformation, ...location }) => {
          const related = relatedInformation.map((other) => `${placeOf(other.location)} ${other.message}`);
          return [placeOf(location), ['error', 'warning'][severity - 1], code, message, ...related].join(' ');
        })
        .sort();
    },
    hover: async (name, text) => (await connection.sendRequest('textDocument/hover', at(name, text)))?.contents.value,
    definitions: async (name, text) =>
      (await connection.sendRequest('textDocument/definition', at(name, text))).map(excerpt),
    fixes: (name, range = { start: { line: 0, character: 0 }, end: { line: 1e6, character: 0 } }) =>
      connection.sendRequest('textDocument/codeAction', {
        textDocument: { uri: uriOf(name) },
        range,
        context: { diagnostics: [] },
      }),
    async apply({ edit }) {
      for (const [uri, edits] of Object.entries(edit.changes))
        await editor.type(nameOf(uri), TextDocument.applyEdits(documentOf(nameOf(uri)), edits));
    },
  };
  return editor;
}

/** What `check` finds on the disk, in the form of an editor's `findings()`. */
export async function checkFindings(root) {
  const placeOf = ({ file, line, column, endLine, endColumn }) =>
    file ? [file, line, column, endLine, endColumn].join(':') : 'toolwright.config.yml:1:1:1:1';
  return (await check({ root })).diagnostics
    .map(({ code, severity, message, hint, related, ...place }) => {
      const others = related.map((other) => `${placeOf(other)} ${other.message}`);
      return [placeOf(place), severity, code, `${message}\n${hint}`, ...others].join(' ');
    })
    .sort();
}
