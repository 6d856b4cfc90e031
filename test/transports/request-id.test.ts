import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { expect, test } from 'vitest';
import { createClient } from '../../runtime/client/index.js';
import { requestIdFrom } from '../../runtime/shared/request-id.js';
import { gatewayOf, rpc } from '../support/gateway.js';
import { connect, ERAS, textOf } from '../support/mcp.js';
import { toolAt } from '../support/registry.js';

const MADE = /^[\da-f]{24}$/;
const tools = [
  toolAt('id', { execute: (_input, gateway) => gateway.requestId }),
  toolAt('broken', { execute: () => Promise.reject(new Error('No.')) }),
  toolAt('guarded', { checkAccess: () => Promise.reject(new Error('No.')) }),
];
const withId = (id, request = {}) => ({ ...request, headers: { ...request.headers, 'x-request-id': id } });

test('the reply, the handler and the log share one id, and the next request has another', async () => {
  const { gateway, logs } = gatewayOf(tools);
  const call = () => gateway.fetch(new Request('http://localhost/id', { method: 'POST' }));
  const [first, second] = [await call(), await call()];
  const id = first.headers.get('x-request-id');
  expect(id).toMatch(MADE);
  expect([await first.json(), logs[0].requestId]).toEqual([id, id]);
  expect(second.headers.get('x-request-id')).not.toBe(id);
});

test('ids stay whole and distinct when the random digits are renewed', () => {
  const ids = new Set(Array.from({ length: 1000 }, () => requestIdFrom()));
  expect([...ids].filter((id) => MADE.test(id))).toHaveLength(1000);
});

test.each([
  ['7F000001:A2B4_7F000001:22B3_0001', true],
  ['Root=1-67891233-abcdef012345678912345678', true],
  ['x'.repeat(128), true],
  ['x'.repeat(129), false],
  ['', false],
  ['a b', false],
  ['a","level":"error', false],
  ['é', false],
])('the incoming id %j is kept: %s', async (sent, isKept) => {
  const { body } = await gatewayOf(tools).http('id', withId(sent, { body: {} }));
  expect(body).toEqual(isKept ? sent : expect.stringMatching(MADE));
});

test('every refusal has the id in its header, its body and its log lines', async () => {
  const open = gatewayOf(tools);
  const closed = gatewayOf(tools, { authenticate: () => undefined });
  const replies = [
    await open.http('broken', withId('a', { body: {} })),
    await open.http('guarded', withId('a', { body: {} })),
    await open.http('~mcp', withId('a')),
    await open.http('~health', withId('a', { headers: { origin: 'https://other.example' } })),
    await closed.http('id', withId('a', { body: {} })),
  ];
  expect(replies.map(({ status, headers, body }) => [status, headers.get('x-request-id'), body.requestId])).toEqual(
    [500, 404, 405, 403, 401].map((status) => [status, 'a', 'a']),
  );
  expect([...open.logs, ...closed.logs].map(({ event, requestId }) => `${event} ${requestId}`)).toEqual([
    'call a',
    'access_check_failed a',
    'call a',
    'request_refused a',
  ]);
});

test("the client's error names the request", async () => {
  const { gateway, logs } = gatewayOf(tools);
  const client = createClient({ url: 'http://localhost', fetch: gateway.fetch });
  const error = await client.call('broken').catch((thrown) => thrown);
  expect(error.requestId).toMatch(MADE);
  expect(error.requestId).toBe(logs[0].requestId);
});

// A progress token sends a call through the SDK.
test.each(ERAS.flatMap((era) => [{}, { progressToken: 1 }].map((_meta) => [era, _meta])))(
  'an MCP failure carries the id in %s, with the _meta %j',
  async (era, _meta) => {
    const { http } = gatewayOf(tools);
    const call = (name) => {
      const { headers, body } = rpc(era, 'tools/call', { name, _meta });
      return http('~mcp', withId('a', { body, headers: { ...headers, accept: 'application/json' } }));
    };
    expect((await call('broken')).body.result._meta['toolwright/requestId']).toBe('a');
    expect((await call('missing')).body.error.data).toEqual({ requestId: 'a' });
    expect((await call('id')).headers.get('x-request-id')).toBe('a');
  },
);

test('where there are no headers, a success carries the id too', async () => {
  const { gateway, logs } = gatewayOf(tools);
  const server = new McpServer({ name: 'host', version: '1.0.0' });
  gateway.attach(server);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const result = await (await connect(ERAS[0], near)).call('id', {});
  expect(textOf(result)).toMatch(MADE);
  expect([result._meta['toolwright/requestId'], logs[0].requestId]).toEqual([textOf(result), textOf(result)]);
});
