import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { McpServer as LegacyServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { content } from '../../runtime/authoring/index.js';
import { Core } from '../../runtime/core/core.js';
import { features } from '../../runtime/gateway.js';
import { serveOverStdio } from '../../runtime/node/stdio.js';
import { gatewayOf, requestJson, rpc } from '../support/gateway.js';
import { registryOf, toolAt } from '../support/registry.js';

const annotations = { priority: 1 };
const link = { type: 'resource_link', uri: 'file:///a.txt', name: 'a', mimeType: 'text/plain', annotations };
const audio = { type: 'audio', data: 'AA==', mimeType: 'audio/wav' };
const linkAsText = {
  type: 'text',
  text: 'Resource link: {"uri":"file:///a.txt","name":"a","mimeType":"text/plain"}',
  annotations,
};
const audioAsResource = {
  type: 'resource',
  resource: { uri: 'toolwright:audio/1', mimeType: 'audio/wav', blob: 'AA==' },
};
const tools = [toolAt('blocks', { execute: () => content([link, audio]) })];
const { gateway } = gatewayOf(tools);
const info = { name: 'host', version: '1' };

function attached(server) {
  gateway.attach(server);
  return server;
}

async function overHttp(fetch, version, more = {}) {
  const { headers, body } = rpc(version ?? '2025', 'tools/call', { name: 'blocks' });
  if (!version) delete headers['mcp-protocol-version'];
  const reply = await requestJson('http://localhost/~mcp', { fetch, body, headers: { ...headers, ...more } });
  return typeof reply.body === 'string' ? JSON.parse(/^data: (.*)$/m.exec(reply.body)[1]) : reply.body;
}

async function overStdio(protocolVersion, serve) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  await serve(input, output);
  const lines = createInterface(output)[Symbol.asyncIterator]();
  const ask = async (method, params) => {
    input.write(`${JSON.stringify(rpc(protocolVersion, method, params).body)}\n`);
    return JSON.parse((await lines.next()).value);
  };
  await ask('initialize', { protocolVersion, capabilities: {}, clientInfo: info });
  return ask('tools/call', { name: 'blocks' });
}

const attachedOverStdio = (Host) => (version) =>
  overStdio(version, (...streams) => attached(new Host(info)).connect(new StdioServerTransport(...streams)));
const core = new Core({ registry: registryOf(tools), localAccount: {}, log() {} }, features);
const HTTP = {
  HTTP: (version) => overHttp(gateway.fetch, version),
  'HTTP, through the SDK': (version) => overHttp(gateway.fetch, version, { 'content-type': 'application/json; x=y' }),
  'attach, on HTTP': (version) => overHttp(createMcpHandler(() => attached(new McpServer(info))).fetch, version),
};
const STDIO = {
  stdio: (version) => overStdio(version, (...streams) => serveOverStdio(core, ...streams)),
  'attach to the older SDK': attachedOverStdio(LegacyServer),
  'attach to the newer SDK': attachedOverStdio(McpServer),
};

describe.each(Object.entries({ ...HTTP, ...STDIO }))('%s', (_name, call) => {
  test.each([
    ['2024-11-05', [linkAsText, audioAsResource]],
    ['2025-03-26', [linkAsText, audio]],
    ['2025-06-18', [link, audio]],
  ])('sends a %s client only blocks that it knows', async (version, blocks) => {
    expect((await call(version)).result.content).toEqual(blocks);
  });
});

test.each(Object.entries(HTTP))(
  '%s takes a request with no version for 2025-03-26, and keeps links for 2026',
  async (_name, call) => {
    expect((await call(undefined)).result.content).toEqual([linkAsText, audio]);
    expect((await call('2026-07-28')).result.content).toEqual([link, audio]);
  },
);
