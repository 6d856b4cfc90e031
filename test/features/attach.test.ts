// `attach` on the servers of `@modelcontextprotocol/server`. The older SDK is in transports/embedding.test.ts.

import { createMcpHandler, InMemoryTransport, McpServer, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, requestJson, rpc } from '../support/gateway.js';
import { connect, connectHttp, ERAS, textOf } from '../support/mcp.js';
import { objectSchema, toolAt } from '../support/registry.js';

const [LEGACY, MODERN] = ERAS;
const signals = [];
const tools = [
  toolAt('whoami', { execute: (_, { account }) => account.name }),
  toolAt('admin', { permissions: ['administer'] }),
  toolAt('ask', {
    async execute(_, { elicit }) {
      const requestedSchema = objectSchema({ name: { type: 'string' } });
      const first = await elicit('first', { message: 'One?', requestedSchema });
      const second = await elicit('second', { message: 'Two?', requestedSchema });
      return `${first.content.name} ${second.content.name}`;
    },
  }),
  toolAt('routed', {
    inputSchema: objectSchema({ region: { type: 'string', 'x-mcp-header': 'Region' } }),
    headerArguments: [{ keys: ['region'], header: 'Region' }],
  }),
  toolAt('wait', {
    async execute(_, { signal, progress }) {
      signals.push(signal);
      await progress({ progress: 1 });
      await new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', resolve)));
    },
  }),
];
const NAMES = ['ask', 'routed', 'wait', 'whoami', 'tb_help', 'tb_list_nodes'];
const info = { name: 'host', version: '1.0.0' };
// A host that signs its own state, and lets anyone cache its own list.
const options = {
  requestState: { verify: () => Promise.reject(new Error('Not mine.')) },
  cacheHints: { 'tools/list': { cacheScope: 'public', ttlMs: 60_000 } },
};
const ownResult = () => ({ content: [{ type: 'text', text: 'own' }] });
const onElicit = ({ message }) => ({ action: 'accept', content: { name: message } });

const HOSTS = {
  McpServer(gateway) {
    const server = new McpServer(info, options);
    gateway.attach(server);
    server.registerTool('own', {}, ownResult);
    return server;
  },
  Server(gateway) {
    const server = new Server(info, { ...options, capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: [{ name: 'own', inputSchema: { type: 'object' } }] }));
    server.setRequestHandler('tools/call', ({ params }) =>
      params.name === 'own' ? ownResult() : Promise.reject(new Error(`Tool ${params.name} not found`)),
    );
    gateway.attach(server);
    return server;
  },
};

describe.each(Object.entries(HOSTS))('on a %s', (_name, host) => {
  const scopes = [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
  const authenticate = ({ headers }) =>
    headers.has('x-user') && { id: 'a', name: headers.get('x-user'), scopes, permissions: [] };
  const { gateway } = gatewayOf(tools, { authenticate });
  const { fetch } = createMcpHandler(() => host(gateway));
  const asAnn = { 'x-user': 'ann' };
  const overHttp = (era, more) => connectHttp(era, 'http://localhost/', { fetch, ...more });
  const send = ({ headers, body }) =>
    requestJson('http://localhost/', { fetch, body, headers: { ...headers, ...asAnn } });

  test.each(ERAS)('a connected %s client lists, calls, answers questions, gets progress and cancels', async (era) => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    serveStdio(() => host(gatewayOf(tools).gateway), { transport: far });
    const client = await connect(era, near, { onElicit });
    expect(await client.names()).toEqual(['own', ...NAMES]);
    expect(textOf(await client.call('own', {}))).toBe('own');
    expect(textOf(await client.call('whoami', { x: 1 }))).toMatch(/^invalid_argument: `x`/);
    expect(textOf(await client.call('ask', {}))).toBe('One? Two?');
    await expect(client.call('admin', {})).rejects.toThrow('Tool admin not found');

    const controller = new AbortController();
    const waiting = client.call('wait', {}, { signal: controller.signal, onprogress: () => controller.abort() });
    await expect(waiting).rejects.toThrow();
    await vi.waitFor(() => expect(signals.at(-1).aborted).toBe(true));
  });

  test.each(ERAS)('on %s HTTP, each request says who is calling', async (era) => {
    expect(textOf(await (await overHttp(era, { headers: asAnn })).call('whoami', {}))).toBe('ann');
    const stranger = await overHttp(era);
    expect(await stranger.names()).toEqual(['own']);
    await expect(stranger.call('whoami', {})).rejects.toThrow('Tool whoami not found');
  });

  test('on HTTP, a 2026 client answers in rounds, and one that cannot be asked is told why', async () => {
    const ask = async (era, more) => (await overHttp(era, { headers: asAnn, ...more })).call('ask', {});
    expect(textOf(await ask(MODERN, { onElicit }))).toBe('One? Two?');
    await expect(ask(MODERN)).rejects.toMatchObject({ code: -32021 });
    expect(textOf(await ask(LEGACY, { onElicit }))).toMatch(/needs MCP 2026-07-28/);
  });

  test.each(ERAS)("a number in a %s client's answer that the host may have rounded is refused", async (era) => {
    const requestedSchema = objectSchema({ id: { type: 'integer' } });
    const execute = async (_, { elicit }) => (await elicit('which', { message: 'Which?', requestedSchema })).content;
    const [near, far] = InMemoryTransport.createLinkedPair();
    serveStdio(() => host(gatewayOf([toolAt('pick', { execute })]).gateway), { transport: far });
    const client = await connect(era, near, { onElicit: () => ({ action: 'accept', content: { id: 2 ** 60 } }) });
    expect(textOf(await client.call('pick', {}))).toContain('cannot be carried exactly');
  });

  test('a 2025 caller who loses access while it is asked gets no further', async () => {
    const store = await openStore(':memory:');
    onTestFinished(() => store.close());
    const [near, far] = InMemoryTransport.createLinkedPair();
    serveStdio(() => host(gatewayOf(tools, { store, localAccount: {} }).gateway), { transport: far });
    const unmount = (question) => store.setMounted('ask', false).then(() => onElicit(question));
    const client = await connect(LEGACY, near, { onElicit: unmount });
    await expect(client.call('ask', {})).rejects.toThrow('Unknown tool');
  });

  test('the list is private, a forged state is refused, and headers must repeat their arguments', async () => {
    expect((await send(rpc(MODERN, 'tools/list'))).body.result).toMatchObject({ cacheScope: 'private', ttlMs: 0 });
    const forged = await send(rpc(MODERN, 'tools/call', { name: 'ask', requestState: 'x' }, { elicitation: {} }));
    expect(forged.body.error).toMatchObject({ code: -32602, data: { reason: 'invalid_request_state' } });
    const routed = { name: 'routed', arguments: { region: 'eu' } };
    expect((await send(rpc(MODERN, 'tools/call', routed))).body.error.code).toBe(-32020);
    const client = await overHttp(MODERN, { headers: asAnn });
    await client.list();
    expect(textOf(await client.call('routed', routed.arguments))).toBe('routed');
  });
});
