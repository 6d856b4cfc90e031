import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { createProject } from '../../support/project.js';

function send({ child }, message) {
  const body = JSON.stringify({ jsonrpc: '2.0', ...message });
  child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

async function startServer(flags) {
  const project = createProject({ 'tools/a.tool.yml': '1' });
  const server = project.start(['lsp', ...flags]);
  const params = { processId: null, capabilities: {}, rootUri: pathToFileURL(project.root).href };
  send(server, { id: 1, method: 'initialize', params });
  send(server, { method: 'initialized', params: {} });
  await server.waitFor(/definition-invalid/);
  return server;
}

test('it takes the flags that editors pass, prints only the protocol, and exits when told to', async () => {
  const server = await startServer(['--stdio', `--clientProcessId=${process.pid}`]);
  send(server, { id: 2, method: 'shutdown' });
  await server.waitFor(/"id":2/);
  send(server, { method: 'exit' });
  expect((await server.exited)[0]).toBe(0);
  const [before, ...bodies] = server.output().split(/Content-Length: \d+\r\n\r\n/);
  expect([before, ...bodies.map((body) => JSON.parse(body).jsonrpc)]).toEqual(['', '2.0', '2.0', '2.0']);
});

test('it ends when the editor goes away', async () => {
  const server = await startServer([]);
  server.child.stdin.end();
  expect((await server.exited)[0]).toBe(1);
});
