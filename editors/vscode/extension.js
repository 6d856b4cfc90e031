const { existsSync } = require('node:fs');
const { resolve } = require('node:path');
const { window, workspace } = require('vscode');
const { LanguageClient, TransportKind } = require('vscode-languageclient/node');

const BIN = 'lib/generator/cli/main.js';

let client;

/** It starts the project's own Toolwright, so that the editor and the pipeline agree. Without one, it does nothing. */
exports.activate = async () => {
  const configured = workspace.getConfiguration('toolwright').get('path');
  const module = (workspace.workspaceFolders ?? [])
    .map(({ uri }) => resolve(uri.fsPath, configured || 'node_modules/toolwright', BIN))
    .find(existsSync);
  if (!module) {
    if (configured) window.showErrorMessage('The setting toolwright.path does not lead to the toolwright package.');
    return;
  }
  client = new LanguageClient(
    'toolwright',
    'Toolwright',
    { module, args: ['lsp'], transport: TransportKind.stdio },
    { documentSelector: [{ scheme: 'file', pattern: '**/*.{ts,tsx,mts,cts,js,mjs,cjs,json,yml,yaml,php}' }] },
  );
  await client.start();
};

exports.deactivate = () => client?.stop();
