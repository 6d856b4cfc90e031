// Through the whole gateway, from each official client to a server of each SDK line.
import { once } from 'node:events';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, inputRequired, McpServer, Server } from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { gatewayOf, listen, rpc } from '../support/gateway.js';
import { ERAS, textOf } from '../support/mcp.js';
import { objectSchema, toolAt } from '../support/registry.js';
import { connect, eventually, failure, onCall, STREAM_TYPE, text } from './support/pool.js';
import { JSON_TYPE, startSite } from './support/remote.js';

async function serveModern(create, options = { legacy: 'reject' }) {
  const site = { handler: createMcpHandler(create, options) };
  const listener = getRequestListener((request) => site.handler.fetch(request), { overrideGlobalObjects: false });
  return Object.assign(site, { url: await listen(listener) });
}

const answering = (call) => () => {
  const server = new Server({ name: 'modern', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => call({ ...params, _meta: mcpReq._meta }, mcpReq));
  return server;
};

function inFrontOf({ url }, fields, options) {
  const tool = toolAt('a', { provider: { kind: 'upstream', upstream: 'site', remoteName: 'a' }, ...fields });
  return gatewayOf([tool], { registry: { upstreams: [{ name: 'site', url }] }, ...options });
}

describe.each([
  ['a 2025 server', (call) => startSite({ call })],
  ['a server of both eras', (call) => serveModern(answering(call), {})],
  ['a 2026-only server', (call) => serveModern(answering(call))],
])('%s', (_, start) => {
  test.each(ERAS)('exchanges _meta with a %s client, without the keys of either hop', async (era) => {
    const own = { 'example.com/view': { tab: 2 }, traceparent: `00-${'1'.repeat(32)}-${'2'.repeat(16)}-01` };
    const withheld = { 'toolwright/idempotencyKey': 'k', 'dev.mcp/x': 1, 'example.com/authorization': 'Bearer mine' };
    const site = await start(({ _meta }) => ({ ...text(JSON.stringify(_meta)), _meta: { ...own, ...withheld } }));
    const { call } = await inFrontOf(site).connect(era);
    const result = await call('a', {}, { _meta: { ...own, ...withheld, progressToken: 'mine' } });
    expect(JSON.parse(textOf(result))).toEqual({ ...own, progressToken: 1 });
    const { 'io.modelcontextprotocol/serverInfo': server, ...rest } = result._meta;
    expect([rest, server?.name]).toEqual([own, era === ERAS[1] ? 'acme' : undefined]);
  });

  test.each(ERAS)('has a result off its schema refused and logged, before a %s client throws', async (era) => {
    const site = await start(() => ({ content: [], structuredContent: { count: 'many' } }));
    const gateway = inFrontOf(site, { outputSchema: objectSchema({ count: { type: 'integer' } }) });
    const { list, call } = await gateway.connect(era);
    await list();
    expect(textOf(await call('a', {}))).toBe(
      'internal: The tool ran, but its result does not match its output schema.',
    );
    expect(gateway.logs.at(-1)).toMatchObject({ outcome: 'internal', cause: expect.stringContaining('`count`') });
  });
});

test('a number in a call’s _meta that cannot be carried exactly is refused', async () => {
  const site = await startSite();
  const { headers, body } = rpc(ERAS[0], 'tools/call', { name: 'a', _meta: { order: 'ID' } });
  const reply = await inFrontOf(site).http('~mcp', {
    headers,
    body: JSON.stringify(body).replace('"ID"', '1234567890123456789'),
  });
  expect(textOf(reply.body.result)).toMatch(/^invalid_argument: `_meta.order` is a number that cannot/);
  expect(site.requests).toEqual([]);
});

describe('a 2026-only server', () => {
  test('gets the headers that repeat a name and its marked arguments', async () => {
    const site = await serveModern(() => {
      const server = new McpServer({ name: 'modern', version: '1' });
      const inputSchema = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
      server.registerTool('a', { inputSchema }, ({ region }) => text(region));
      return server;
    });
    const inputSchema = objectSchema({ region: { type: 'string' } });
    const { http } = inFrontOf(site, { inputSchema, headerArguments: [{ keys: ['region'], header: 'Region' }] });
    for (const region of ['eu', ' Zürich\n']) expect((await http('a', { body: { region } })).body).toBe(region);
  });

  test('reports progress, and hears of a cancellation', async () => {
    let wasCancelled = false;
    const site = await serveModern(
      answering(async ({ _meta: { progressToken } }, { notify, signal }) => {
        await notify({ method: 'notifications/progress', params: { progressToken, progress: 1 } });
        await once(signal, 'abort');
        wasCancelled = true;
        return text('');
      }),
    );
    const controller = new AbortController();
    const outcome = connect(site).call('a', { signal: controller.signal, progress: async () => controller.abort() });
    await expect(outcome).rejects.toMatchObject(failure('result_unknown', 'cancelled'));
    await eventually(() => expect(wasCancelled).toBe(true));
  });

  test('gets a call again with the state that it put it off with', async () => {
    const putOff = (_, { requestState }) =>
      requestState() ? text(requestState()) : inputRequired({ requestState: 's1' });
    expect(await connect(await serveModern(answering(putOff))).call()).toEqual(text('s1'));
  });

  test('that replaces an older one is found without a failed call', async () => {
    const create = answering(() => text('ok'));
    const site = await serveModern(create, {});
    const { call } = connect(site);
    await call();
    site.handler = createMcpHandler(create, { legacy: 'reject' });
    expect(await call()).toEqual(text('ok'));
  });
});

describe('a result as other languages write it', () => {
  const writing = (result, type = JSON_TYPE) =>
    startSite({
      intercept: onCall((response, { id }) => {
        const message = `{"jsonrpc":"2.0","id":${id},"error":null,"result":${result}}`;
        return response.writeHead(200, type).end(type === JSON_TYPE ? message : `data: ${message}\r\n\r\n`);
      }),
    });

  test.each(ERAS)('reaches a %s client without its null and malformed options', async (era) => {
    const resource = { uri: 'file:///a', text: 'A' };
    const content = [
      { type: 'text', text: 'a', annotations: null, _meta: null },
      { type: 'text', text: 'b', annotations: { audience: null, priority: 1 }, _meta: { kept: null } },
      { type: 'text', text: 'c', annotations: { lastModified: 'yesterday' }, _meta: [] },
      { type: 'resource', resource: { ...resource, blob: null, mimeType: null, _meta: null } },
      { type: 'resource_link', uri: 'file:///a', name: 'a', title: null, size: null, icons: null },
    ];
    const site = await writing(JSON.stringify({ content, structuredContent: null, isError: null, _meta: null }));
    expect((await (await inFrontOf(site).connect(era)).call('a', {})).content).toEqual([
      { type: 'text', text: 'a' },
      { type: 'text', text: 'b', annotations: { priority: 1 }, _meta: { kept: null } },
      { type: 'text', text: 'c' },
      { type: 'resource', resource },
      { type: 'resource_link', uri: 'file:///a', name: 'a' },
    ]);
  });

  test.each([JSON_TYPE, STREAM_TYPE])('keeps every digit of a 64-bit id in %j', async (type) => {
    const site = await writing(
      '{"structuredContent":{"id":1234567890123456789,"wei":1000000000000000000,"share":0.5}}',
      type,
    );
    expect((await inFrontOf(site).http('a', { body: {} })).body).toEqual({
      id: '1234567890123456789',
      wei: 1e18,
      share: 0.5,
    });
  });

  test.each([
    ['{"content":[],"structuredContent":[1,2]}', { status: 'fulfilled', value: text('[1,2]') }],
    ['{"content":[{"type":"text","text":null}]}', { reason: failure('result_unknown', 'not valid MCP') }],
    ['{"content":[{"type":"hologram"}]}', { reason: failure('result_unknown', 'not valid MCP') }],
  ])('is never emptied in silence: %s', async (result, outcome) => {
    expect(await Promise.allSettled([connect(await writing(result)).call()])).toMatchObject([outcome]);
  });
});
