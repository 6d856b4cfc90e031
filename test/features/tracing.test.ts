import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { join } from 'node:path';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { context, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-node';
import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { openStore, runDevice } from '../../runtime/index.js';
import { damaged, forAll, odd, PATIENCE } from '../fuzz/requests.js';
import { promptAt, resourceAt } from '../support/content.js';
import { gatewayOf, keyWith, listen, rpc } from '../support/gateway.js';
import { connect, ERAS } from '../support/mcp.js';
import { temporaryDirectory } from '../support/project.js';
import { objectSchema, toolAt } from '../support/registry.js';

const exporter = new InMemorySpanExporter();
beforeAll(() => new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register());
beforeEach(() => exporter.reset());
afterAll(() => {
  for (const api of [trace, context, propagation]) api.disable();
});

const [TRACE, PARENT] = ['1'.repeat(32), '2'.repeat(16)];
const traceparent = `00-${TRACE}-${PARENT}-01`;
const spans = () => exporter.getFinishedSpans();
const idOf = (span) => span.spanContext().spanId;
/** The names of the caller's trace from the top down, where each span is the child of the one before. */
function lineage(parent = PARENT) {
  const child = spans().find((span) => span.parentSpanContext?.spanId === parent);
  return child ? [`${SpanKind[child.kind]} ${child.name}`, ...lineage(idOf(child))] : [];
}

const ownSpan = () => trace.getTracer('handler').startSpan('work').end();
const inputSchema = objectSchema({ card: { type: 'string' } });
const tools = [
  toolAt('shop/pay', { inputSchema, execute: ownSpan }),
  toolAt('broken', { inputSchema, execute: ({ card }) => Promise.reject(new Error(`No ${card}.`)) }),
];
const served = gatewayOf(tools, {
  registry: { resources: [resourceAt('page', 'pages://{slug}')], prompts: [promptAt('ask')] },
});
const send = (era, method, params, more) => {
  const { headers, body } = rpc(era, method, params);
  return served.http('~mcp', { body, headers: { ...headers, ...more } });
};

test(
  'a call is served whatever its trace context and its request id hold, and keeps only valid ones',
  PATIENCE,
  async () => {
    const text = fc.oneof(damaged(traceparent), fc.string(), fc.constant('a=b,'.repeat(3000)));
    await forAll(1 / 64, fc.tuple(text, fc.oneof(text, odd)), async ([header, member]) => {
      exporter.reset();
      const _meta = { traceparent: member, tracestate: member, baggage: member };
      const headers = { traceparent: header, tracestate: header, baggage: header, 'x-request-id': header };
      const reply = await send(ERAS[0], 'tools/call', { name: 'shop__pay', _meta }, headers);
      expect(reply.body.result.content).toEqual([]);
      expect(reply.headers.get('x-request-id')).toMatch(/^[\w.:=+/-]{1,128}$/);
      expect(spans().map((span) => trace.isSpanContextValid(span.spanContext()))).toEqual([true, true]);
    });
  },
);

// A progress token sends a call through the SDK.
test.each(ERAS.flatMap((era) => [{}, { progressToken: 1 }].map((meta) => [era, meta])))(
  "a %s call with %j is the child of the caller's span, and the parent of the handler's",
  async (era, meta) => {
    const ofProxy = `00-${'3'.repeat(32)}-${'4'.repeat(16)}-01`;
    await send(era, 'tools/call', { name: 'shop__pay', _meta: { ...meta, traceparent } }, { traceparent: ofProxy });
    expect(lineage()).toEqual(['SERVER tools/call shop__pay', 'INTERNAL work']);
    const [, span, ...others] = spans();
    expect(others).toEqual([]);
    expect(span.links.map((link) => link.context.spanId)).toEqual(['4'.repeat(16)]);
    expect(span.attributes).toEqual({
      'mcp.method.name': 'tools/call',
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'shop__pay',
      'jsonrpc.request.id': '1',
      'mcp.protocol.version': era,
      'network.transport': 'tcp',
      'toolwright.request.id': 'test',
      'toolwright.path': 'shop/pay',
      'toolwright.via': 'mcp',
      'toolwright.outcome': 'ok',
    });
  },
);

test.each([
  ['tools/list', {}, 'tools/list', {}],
  ['prompts/get', { name: 'ask' }, 'prompts/get ask', { 'gen_ai.prompt.name': 'ask' }],
  ['resources/read', { uri: 'pages://a' }, 'resources/read', { 'mcp.resource.uri': 'pages://a' }],
  ['tools/call', { name: 'tb_help' }, 'tools/call tb_help', {}],
  ['tools/call', { name: 'made_up' }, 'tools/call', { 'rpc.response.status_code': '-32602' }],
])('%s with %j is the span "%s"', async (method, params, name, attributes) => {
  await send(ERAS[0], method, { ...params, _meta: { traceparent } });
  expect(lineage()).toEqual([`SERVER ${name}`]);
  expect(spans()).toMatchObject([{ attributes, status: { code: SpanStatusCode.UNSET } }]);
  expect(JSON.stringify(spans()[0].attributes)).not.toContain('made_up');
});

test('plain HTTP takes its parent from the headers, and `attach` from `_meta`', async () => {
  await served.http('shop/pay', { body: {}, headers: { traceparent } });
  expect(lineage()).toEqual(['SERVER tools/call shop__pay', 'INTERNAL work']);
  exporter.reset();
  const server = new McpServer({ name: 'host', version: '1.0.0' });
  served.gateway.attach(server);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  await (await connect(ERAS[0], near)).call('shop__pay', {}, { _meta: { traceparent } });
  expect(lineage()).toEqual(['SERVER tools/call shop__pay', 'INTERNAL work']);
});

test("a host's own span for the request is the parent, in place of the headers", async () => {
  await trace.getTracer('host').startActiveSpan('POST', async (span) => {
    await served.http('broken', { body: {}, headers: { traceparent } });
    expect(lineage(idOf(span))).toEqual(['SERVER tools/call broken']);
  });
});

test.each([7, { a: 1 }, '00-nonsense'])('the traceparent %j starts a new trace', async (sent) => {
  const { body } = await send(ERAS[0], 'tools/call', { name: 'shop__pay', _meta: { traceparent: sent } });
  expect([body.result.isError, spans().length, spans()[1].parentSpanContext]).toEqual([undefined, 2, undefined]);
});

test('a failure has a type, and neither arguments nor a message', async () => {
  await send(ERAS[1], 'tools/call', { name: 'broken', arguments: { card: '4242' } });
  await served.http('broken', { body: { card: '4242' } });
  expect(spans().map(({ status, attributes }) => [status, attributes['error.type']])).toEqual([
    [{ code: SpanStatusCode.ERROR }, 'tool_error'],
    [{ code: SpanStatusCode.ERROR }, 'internal'],
  ]);
  expect(JSON.stringify(spans().map(({ attributes, events }) => [attributes, events]))).not.toContain('4242');
});

test("an upstream's span continues the trace", async () => {
  const upstreams = [{ name: 'shop', url: `${await listen(served.gateway.listener)}/~mcp` }];
  const provider = { kind: 'upstream', upstream: 'shop', remoteName: 'shop__pay' };
  const { http } = gatewayOf([toolAt('far', { provider })], { registry: { upstreams } });
  await http('~mcp', rpc(ERAS[1], 'tools/call', { name: 'far', _meta: { traceparent } }));
  expect(lineage()).toEqual([
    'SERVER tools/call far',
    'CLIENT tools/call shop__pay',
    'SERVER tools/call shop__pay',
    'INTERNAL work',
  ]);
});

test('a web API gets the context with no baggage, unless `fetch` is instrumented', async () => {
  const url = await listen(({ headers }, response) => response.end(`${headers.traceparent} ${headers.baggage}`));
  const { http } = gatewayOf([toolAt('api', { provider: { kind: 'http', method: 'GET', url } })]);
  const call = async () => (await http('api', { body: {}, headers: { traceparent, baggage: 'user=ada' } })).body;
  expect(await call()).toBe(`00-${TRACE}-${idOf(spans()[0])}-01 undefined`);
  expect(lineage()).toEqual(['SERVER tools/call api', 'CLIENT GET']);

  const instrument = ({ request }) => request.addHeader('traceparent', 'theirs');
  subscribe('undici:request:create', instrument);
  onTestFinished(() => void unsubscribe('undici:request:create', instrument));
  expect(await call()).toBe('theirs undefined');
});

test('a device that comes later continues the trace, and knows the id of the request', async () => {
  const store = await openStore(':memory:');
  const tool = toolAt('door', { delivery: 'mailbox', provider: { kind: 'device', device: 'lobby' } });
  const { gateway, http } = gatewayOf([tool], { store, localAccount: {} });
  await http('door', { body: { '~delivery': 'mailbox' }, headers: { traceparent } });

  const [stop, logs] = [new AbortController(), []];
  const execute = vi.fn((_input, { requestId }) => ownSpan() ?? requestId);
  const running = runDevice({
    device: {
      contract: 1,
      id: 'lobby',
      commands: [{ path: 'door', timeoutMs: 30_000, load: async () => ({ execute }) }],
    },
    url: await listen(gateway.listener),
    key: (await keyWith(store, [], { device: 'lobby' })).key,
    journal: join(temporaryDirectory(), 'journal'),
    signal: stop.signal,
    log: (entry) => logs.push(entry),
  });
  await expect.poll(() => logs.find(({ event }) => event === 'operation')?.requestId, { timeout: 30_000 }).toBe('test');
  stop.abort();
  await running;
  expect(execute).toHaveReturnedWith('test');
  expect(lineage()).toEqual([
    'SERVER tools/call door',
    'CLIENT tools/call door',
    'CONSUMER execute_tool door',
    'INTERNAL work',
  ]);
});
