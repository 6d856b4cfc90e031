// Times the language server's answer to an edit, beside a clean `check`.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-languageserver/node';
import { TOOLWRIGHT } from './contenders.js';
import { runNode, startNode } from './processes.js';
import { toolwrightCli, toolwrightProject } from './projects.js';
import { interleave } from './rounds.js';
import { nameOf, toolwrightSource } from './tools.js';

const EDITS_A_ROUND = 5;

export async function measureEditor(bench) {
  const size = Math.max(...bench.sizes);
  const project = toolwrightProject(join(bench.root, `editor-${size}`), size);
  bench.say(`lsp, ${size} tools`);
  const [clean] = await interleave(bench.rounds, [() => checkClean(project, size)]);
  bench.record('check', size, TOOLWRIGHT.name, clean);
  bench.record('lsp', size, TOOLWRIGHT.name, await editUnsaved(project, size, bench.rounds));
}

async function checkClean(project, size) {
  project.clean();
  const run = await runNode([toolwrightCli, 'check'], project.root);
  assert.match(run.output, new RegExp(`^${size.toLocaleString('en-US')} tools?\\. .* 0 errors`, 'm'));
  return run;
}

/** Each edit moves a bound in another tool and removes its `enabled`, so both its schema and its findings change. */
async function editUnsaved({ root }, size, rounds) {
  const server = startNode([toolwrightCli, 'lsp'], root, {}, { isPiped: true });
  const connection = createMessageConnection(server.child.stdout, server.child.stdin);
  const ended = server.exited.then(() => Promise.reject(server.failure('ended early')));
  const ask = (method, params) => Promise.race([connection.sendRequest(method, params), ended]);
  connection.listen();
  await ask('initialize', { processId: null, capabilities: {}, rootUri: pathToFileURL(root).href });
  await connection.sendNotification('initialized', {});
  assert.equal((await ask('workspace/symbol', { query: '' })).length, size);

  const findingsOn = (textDocument) =>
    new Promise((resolve) => {
      connection.onNotification('textDocument/publishDiagnostics', ({ uri, version, diagnostics }) => {
        if (uri === textDocument.uri && version === textDocument.version) resolve(diagnostics);
      });
    });
  let edits = 0;
  const edit = async () => {
    const [index, maximum] = [edits % size, 1_000_000 + edits++];
    const uri = pathToFileURL(join(root, `tools/${nameOf(index)}.ts`)).href;
    const opened = { uri, languageId: 'typescript', version: 1, text: toolwrightSource(index) };
    await connection.sendNotification('textDocument/didOpen', { textDocument: opened });
    const [{ location }] = await ask('workspace/symbol', { query: nameOf(index) });

    const textDocument = { uri, version: 2 };
    const text = toolwrightSource(index, maximum).replace('enabled: true,', '');
    const answer = findingsOn(textDocument);
    const start = performance.now();
    await connection.sendNotification('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
    const findings = await Promise.race([answer, ended]);
    const milliseconds = performance.now() - start;

    assert.ok(findings.some(({ code }) => code === 'enabled-missing'));
    const hover = await ask('textDocument/hover', { textDocument, position: location.range.start });
    assert.ok(hover.contents.value.includes(`"maximum": ${maximum}`));
    await connection.sendNotification('textDocument/didClose', { textDocument });
    return { milliseconds, megabytes: server.megabytes() };
  };
  const [result] = await interleave(rounds * EDITS_A_ROUND, [edit]);
  await server.stop();
  return result;
}
