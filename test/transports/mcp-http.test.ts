import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { content, ToolError } from '../../runtime/authoring/index.js';
import { serveWithSdk } from '../../runtime/transports/mcp-http-sdk.js';
import { gatewayOf, listen, requestJson, rpc } from '../support/gateway.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { objectSchema, toolAt } from '../support/registry.js';

vi.mock('../../runtime/transports/mcp-http-sdk.js', { spy: true });

const [LEGACY, MODERN] = ERAS;
const waiting = [];
const { gateway, http, logs } = gatewayOf([
  toolAt('math/add', {
    title: 'Add',
    inputSchema: objectSchema({ a: { type: 'number' }, b: { type: 'number', default: 1 } }, 'a'),
    outputSchema: objectSchema({ sum: { type: 'number' } }, 'sum'),
    execute: ({ a, b }) => ({ sum: a + b, secret: 'x' }),
  }),
  toolAt('picture', { execute: () => content([{ type: 'image', data: 'iVBORw0KGgo=', mimeType: 'image/png' }]) }),
  toolAt('refuse', { execute: () => Promise.reject(new ToolError('Not today.')) }),
  toolAt('ask', { execute: (_, { elicit }) => elicit('q', { message: 'Well?', requestedSchema: objectSchema({}) }) }),
  toolAt('steps', {
    async execute(_, { progress }) {
      for (const step of [1, 2]) await progress({ progress: step, total: 2 });
      return 'done';
    },
  }),
  toolAt('wait', {
    execute: (_, { signal }) =>
      new Promise((_resolve, reject) => {
        waiting.push(signal);
        signal.addEventListener('abort', () => reject(signal.reason));
      }),
  }),
  ...['routed', 'hidden'].map((path) =>
    toolAt(path, {
      inputSchema: objectSchema({ region: { type: 'string', 'x-mcp-header': 'Region' } }),
      headerArguments: [{ keys: ['region'], header: 'Region' }],
      permissions: path === 'hidden' ? ['never given'] : [],
    }),
  ),
]);
const url = `${await listen(gateway.listener)}/~mcp`;

/** Sends a message as it is, and again so that only the SDK can answer. Both must get the same answer. */
async function sendBothWays({ headers, body }) {
  serveWithSdk.mockClear();
  const direct = await http('~mcp', { headers, body });
  const tookShortCut = serveWithSdk.mock.calls.length === 0;
  serveWithSdk.mockClear();
  // The short cut takes only the usual spellings of the content type.
  const bySdk = await http('~mcp', { headers: { ...headers, 'content-type': 'application/json; x=y' }, body });
  expect(serveWithSdk).toHaveBeenCalledOnce();
  expect([direct.status, direct.body]).toEqual([bySdk.status, bySdk.body]);
  return { ...direct, tookShortCut };
}

describe.each(ERAS)('a %s client', (era) => {
  test('lists and calls', async () => {
    const client = await connectHttp(era, url);
    expect((await client.list()).find((tool) => tool.name === 'math__add')).toMatchObject({
      title: 'Add',
      annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    });
    expect(await client.call('math__add', { a: 2 })).toMatchObject({
      content: [{ type: 'text', text: '{"sum":3}' }],
      structuredContent: { sum: 3 },
    });
    expect(textOf(await client.call('routed', { region: 'Zürich' }))).toBe('routed');
    expect(await client.call('math__add', {})).toMatchObject({
      isError: true,
      content: [{ type: 'text', text: 'invalid_argument: `a` is required (a number).' }],
    });
    await expect(client.call('nothing', {})).rejects.toMatchObject({ code: -32602 });
  });

  test('may send null for no arguments', async () => {
    const { body } = await http('~mcp', rpc(era, 'tools/call', { name: 'routed', arguments: null }));
    expect(textOf(body.result)).toBe('routed');
  });

  test('gets progress before the result', async () => {
    const updates = [];
    const client = await connectHttp(era, url);
    expect(textOf(await client.call('steps', {}, { onprogress: (update) => updates.push(update) }))).toBe('done');
    expect(updates).toEqual([
      { progress: 1, total: 2 },
      { progress: 2, total: 2 },
    ]);
  });

  test.each([{}, { progressToken: 1 }])('cancels by closing the request, with _meta %j', async (_meta) => {
    waiting.length = 0;
    logs.length = 0;
    const controller = new AbortController();
    const request = requestJson(url, { ...rpc(era, 'tools/call', { name: 'wait', _meta }), signal: controller.signal });
    await vi.waitFor(() => expect(waiting).toHaveLength(1), 10_000);
    controller.abort();
    await expect(request).rejects.toThrow();
    await vi.waitFor(() => expect(logs.at(-1)).toMatchObject({ path: 'wait', outcome: 'cancelled' }), 10_000);
    expect(waiting[0].aborted).toBe(true);
  });

  test.each([
    ['tools/list', {}],
    ['tools/call', { name: 'math__add', arguments: { a: 1 } }],
    ['tools/call', { name: 'math__add', arguments: { a: 'one' } }],
    ['tools/call', { name: 'picture' }],
    ['tools/call', { name: 'refuse' }],
    ['tools/call', { name: 'ask' }],
    ['tools/call', { name: 'tb_help' }],
    ['tools/call', { name: 'nothing' }],
  ])('gets the same answer to %s %j with and without the SDK', async (method, params) => {
    const direct = await sendBothWays(rpc(era, method, params));
    expect(direct.tookShortCut).toBe(true);
    expect(JSON.stringify(direct.body)).not.toBe(JSON.stringify((await http('~mcp', rpc(era, 'other'))).body));
  });

  test.each(['application/json', 'text/event-stream', '*/*', undefined])('may send Accept: %s', async (accept) => {
    for (const method of ['tools/list', era === LEGACY ? 'ping' : 'server/discover']) {
      const { headers, body } = rpc(era, method);
      const { accept: _, ...others } = headers;
      const reply = await http('~mcp', { body, headers: { ...others, ...(accept && { accept }) } });
      expect([reply.status, reply.body.id, reply.body.error]).toEqual([200, 1, undefined]);
    }
  });

  test('gets JSON, without progress, if it accepts nothing else', async () => {
    const { headers, body } = rpc(era, 'tools/call', { name: 'steps', _meta: { progressToken: 'p' } });
    const reply = await http('~mcp', { body, headers: { ...headers, accept: 'application/json' } });
    expect(textOf(reply.body.result)).toBe('done');
  });
});

test('the list is private to its caller', async () => {
  expect((await http('~mcp', rpc(MODERN, 'tools/list'))).body.result).toMatchObject({
    cacheScope: 'private',
    ttlMs: 0,
  });
});

test.each(['GET', 'DELETE'])('%s gets 405', async (method) => {
  const { status, headers } = await requestJson(url, { method });
  expect([status, headers.get('allow')]).toEqual([405, 'POST']);
});

test.each([
  ['{', -32700],
  ['', -32700],
  ['null', -32600],
  ['[]', -32600],
  ['{"jsonrpc":"1.0","id":1,"method":"tools/list"}', -32600],
  ['{"jsonrpc":"2.0","id":{},"method":"tools/list"}', -32600],
])('the body %j is refused', async (body, code) => {
  expect(await http('~mcp', { body })).toMatchObject({ status: 400, body: { error: { code } } });
});

test.each([
  ['eu', 'eu', 200],
  ['eu', '=?base64?ZXU=?=', 200],
  [undefined, undefined, 200],
  ['eu', 'us', 400],
  ['eu', undefined, 400],
  [undefined, 'eu', 400],
  ['eu', '=?base64?ZXU?=', 400],
])('the argument %j with the header %j gets %i', async (region, header, status) => {
  const send = (name) => {
    const { headers, body } = rpc(MODERN, 'tools/call', { name, arguments: { region } });
    return http('~mcp', { body, headers: { ...headers, ...(header && { 'mcp-param-region': header }) } });
  };
  const reply = await send('routed');
  expect([reply.status, reply.body.error?.code]).toEqual([status, status === 400 ? -32020 : undefined]);
  expect((await send('hidden')).body.error).toEqual({
    code: -32602,
    data: { requestId: 'test' },
    message: 'Unknown tool: hidden',
  });
});

test('a message with any one part replaced gets the same answer with and without the SDK, and no server error', async () => {
  const places = [
    'jsonrpc',
    'id',
    'method',
    'params',
    'extra',
    ...['name', 'arguments', '_meta', 'cursor', 'requestState'].map((key) => `params.${key}`),
  ];
  const meta = (name) => `params._meta.io.modelcontextprotocol/${name}`;
  places.push(...['protocolVersion', 'clientInfo', 'clientCapabilities'].map(meta));
  const values = fc.oneof(fc.constant(undefined), fc.jsonValue({ maxDepth: 2 }));
  const cases = [
    fc.constantFrom(...ERAS),
    fc.constantFrom('tools/list', 'tools/call'),
    fc.constantFrom(...places),
    values,
  ];
  const agrees = fc.asyncProperty(...cases, async (era, method, place, value) => {
    const { headers, body } = rpc(
      era,
      method,
      method === 'tools/call' ? { name: 'math__add', arguments: { a: 1 } } : {},
    );
    const keys = place.split(/(?<!io)\./);
    const parent = keys
      .slice(0, -1)
      .reduce((holder, key) => Object.assign(holder, { [key]: holder[key] ?? {} })[key], body);
    parent[keys.at(-1)] = value;
    const direct = await sendBothWays({ headers, body });
    expect(direct.status).toBeLessThan(500);
  });
  await fc.assert(agrees, { seed: 3, numRuns: 400 });
});
