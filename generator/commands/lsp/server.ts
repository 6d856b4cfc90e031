import {
  CodeActionKind,
  type Connection,
  createConnection,
  type DidChangeWorkspaceFoldersParams,
  type InitializeResult,
  MarkupKind,
  MessageType,
  ShowMessageNotification,
  TextDocumentSyncKind,
  TextDocuments,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { messageOf } from '../../../runtime/shared/errors.js';
import { distinct } from '../../helpers.js';
import { readPackageFile } from '../../package-files.js';
import { hoverAt } from './hover.js';
import { definitionsAt, symbolsMatching } from './navigation.js';
import { quickFixes } from './quick-fixes.js';
import { Session } from './session.js';
import type { Snapshot } from './snapshot.js';

const CAPABILITIES: InitializeResult['capabilities'] = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  hoverProvider: true,
  definitionProvider: true,
  workspaceSymbolProvider: true,
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

/** The process ends when the editor says so, or closes the input. */
export function serveOnStdio(): void {
  serveEditor(createConnection(process.stdin, process.stdout));
}

export function serveEditor(connection: Connection): void {
  const documents = new TextDocuments(TextDocument);
  const shown = new Set<string>();
  const session = new Session(documents, {
    publish: (params) => connection.sendDiagnostics(params),
    onError(error) {
      const message = `Toolwright's findings may be incomplete: ${messageOf(error)}`;
      connection.console.error((error instanceof Error && error.stack) || message);
      // The same fault may come back with every keystroke.
      if (shown.has(message)) return;
      shown.add(message);
      void connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Error, message });
    },
  });
  let folders: string[] = [];
  let hoverFormat: MarkupKind = MarkupKind.PlainText;

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    folders = workspaceFolders?.map(({ uri }) => uri) ?? (rootUri ? [rootUri] : []);
    if (capabilities.textDocument?.hover?.contentFormat?.includes('markdown')) hoverFormat = MarkupKind.Markdown;
    const { name, version } = JSON.parse(readPackageFile('package.json'));
    return { capabilities: CAPABILITIES, serverInfo: { name, version } };
  });
  connection.onInitialized(() => session.setFolders(folders));
  connection.onNotification('workspace/didChangeWorkspaceFolders', ({ event }: DidChangeWorkspaceFoldersParams) => {
    const kept = folders.filter((uri) => !event.removed.some((folder) => folder.uri === uri));
    folders = [...kept, ...event.added.map(({ uri }) => uri)];
    session.setFolders(folders);
  });
  connection.onShutdown(() => session.close());

  documents.onDidOpen(({ document }) => session.lookForProject(document.uri));
  documents.onDidSave(({ document }) => session.lookForProject(document.uri));
  documents.onDidChangeContent(() => session.schedule());
  documents.onDidClose(() => session.schedule());

  const askEach = async <Answer>(ask: (snapshot: Snapshot) => Answer[]): Promise<Answer[]> =>
    // Two projects that share a source say the same about it.
    distinct((await session.snapshots()).flatMap(ask));
  connection.onCodeAction(({ textDocument, range, context }) =>
    context.only?.includes(CodeActionKind.QuickFix) === false
      ? []
      : askEach((snapshot) => quickFixes(snapshot, textDocument.uri, range)),
  );
  connection.onHover(async (at) => (await askEach((snapshot) => hoverAt(snapshot, at, hoverFormat)))[0] ?? null);
  connection.onDefinition((at) => askEach((snapshot) => definitionsAt(snapshot, at)));
  connection.onWorkspaceSymbol(({ query }) => askEach((snapshot) => symbolsMatching(snapshot, query)));

  documents.listen(connection);
  connection.listen();
}
