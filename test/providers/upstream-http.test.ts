import { once } from 'node:events';
import { inspect } from 'node:util';
import { InMemoryEventStore } from '@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js';
import { McpError } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { connect, eventually, failure, onCall, STREAM_TYPE, TOKEN, text } from './support/pool.js';
import { JSON_TYPE, startService, startSite, toolCall } from './support/remote.js';

describe.each([
  ['streams', {}],
  ['plain JSON', { enableJsonResponse: true }],
])('with answers as %s', (_, transport) => {
  test('connects on first use, shares one session, and ends it on close', async () => {
    const site = await startSite({ transport });
    const { pool, call } = connect(site);
    expect(site.requests).toEqual([]);
    const names = Array.from({ length: 12 }, (_, index) => `tool.${index}`);
    expect(await Promise.all(names.map((name) => call(name)))).toEqual(names.map((name) => text(`ran ${name}`)));
    expect(site.sessions.size).toBe(1);
    await pool.close();
    expect(site.sessions.size).toBe(0);
    expect(new Set(site.requests.map(({ method }) => method))).toEqual(new Set(['POST', 'DELETE']));
    expect(new Set(site.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([`Bearer ${TOKEN}`]));
    expect(site.sent('notifications/cancelled')).toEqual([]);
  });

  test('passes blocks, structured content and errors through', async () => {
    const success = {
      content: [
        { type: 'image', data: 'AAEC', mimeType: 'image/png', annotations: { priority: 1 } },
        { type: 'resource_link', uri: 'file:///a', name: 'a' },
      ],
      structuredContent: { success: false },
    };
    const results = { success, error: { ...text(`Bad token ${TOKEN}`), isError: true } };
    const site = await startSite({ transport, call: ({ name }) => results[name] });
    const { call } = connect(site);
    expect(await call('success', { input: { a: [1] } })).toEqual(success);
    expect(site.runs[0].arguments).toEqual({ a: [1] });
    expect(await call('error')).toEqual({ ...text('Bad token ${TOKEN}'), isError: true });
  });

  test('caps a response, and keeps the session', async () => {
    const site = await startSite({ transport, call: ({ name }) => text(name === 'huge' ? 'x'.repeat(200_000) : 'ok') });
    const { call } = connect(site);
    await expect(call('huge')).rejects.toMatchObject(failure('result_unknown', 'limit of 100000 bytes'));
    expect(await call()).toEqual(text('ok'));
    expect(site.sent('initialize')).toHaveLength(1);
  });

  test('passes a cancellation on, and frees the socket', async () => {
    let wasCancelled = false;
    const site = await startSite({
      transport,
      call: async (_, { signal }) => {
        await once(signal, 'abort');
        wasCancelled = true;
      },
    });
    const controller = new AbortController();
    const outcome = connect(site).call('slow', { signal: controller.signal });
    await eventually(() => expect(site.runs).toHaveLength(1));
    controller.abort();
    await expect(outcome).rejects.toMatchObject(failure('result_unknown', 'cancelled'));
    await site.sent('tools/call')[0].closed;
    await eventually(() => expect(wasCancelled).toBe(true));
  });
});

test('gives each call its own progress', async () => {
  const site = await startSite({
    call: async ({ name, _meta }, { sendNotification }) => {
      const params = { progressToken: _meta.progressToken, progress: 1, message: name };
      await sendNotification({ method: 'notifications/progress', params });
      return text(name);
    },
  });
  const { call } = connect(site);
  const seen = { a: [], b: [] };
  await Promise.all(['a', 'b'].map((name) => call(name, { progress: async (update) => seen[name].push(update) })));
  expect(seen).toEqual({ a: [{ progress: 1, message: 'a' }], b: [{ progress: 1, message: 'b' }] });
});

test('reads results as PHP writes them, and keeps __proto__ as data', async () => {
  const results = ['{"content":[],"structuredContent":[],"isError":null}', '{"structuredContent":{"__proto__":1}}'];
  const answer = (response, { id }) =>
    response.writeHead(200, JSON_TYPE).end(`{"jsonrpc":"2.0","id":${id},"result":${results.shift()}}`);
  const { call } = connect(await startSite({ intercept: onCall(answer) }));
  expect(await call()).toEqual({ content: [], structuredContent: {} });
  expect(JSON.stringify((await call()).structuredContent)).toBe('{"__proto__":1}');
});

describe('a call that was turned away unread', () => {
  test('runs once in a new session, while a call in the old one finishes', async () => {
    let finish = (_result) => {};
    const slow = new Promise((resolve) => {
      finish = resolve;
    });
    const site = await startSite({ call: ({ name }) => (name === 'slow' ? slow : text(name)) });
    const { call } = connect(site);
    const pending = call('slow');
    await eventually(() => expect(site.runs).toHaveLength(1));
    site.sessions.clear();
    expect(await Promise.all([call('a'), call('b')])).toEqual([text('a'), text('b')]);
    finish(text('done'));
    expect(await pending).toEqual(text('done'));
    expect(site.runs.map(({ name }) => name).sort()).toEqual(['a', 'b', 'slow']);
    expect(site.sent('initialize')).toHaveLength(2);
  });

  test.each([
    [400, {}, '{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"No valid session ID provided"}}'],
    [503, { 'retry-after': '0' }, ''],
    [429, { 'retry-after': '0' }, ''],
  ])('is sent again after a %i', async (status, headers, body) => {
    let refusals = 0;
    const site = await startSite({
      intercept: onCall((response) => refusals++ === 0 && response.writeHead(status, headers).end(body)),
    });
    expect(await connect(site).call()).toEqual(text('ran ping'));
    expect([site.sent('tools/call').length, site.runs.length]).toEqual([2, 1]);
  });

  test.each([
    [404, {}, 'unavailable', 2],
    [503, { 'retry-after': '3600' }, 'unavailable', 1],
    [429, { 'retry-after': '3600' }, 'rate_limited', 1],
    [503, { 'retry-after': '0' }, 'unavailable', 6],
    [401, {}, 'unavailable', 1],
  ])('gives up on a lasting %i %j', async (status, headers, code, attempts) => {
    const site = await startSite({ intercept: onCall((response) => response.writeHead(status, headers).end()) });
    await expect(connect(site).call()).rejects.toMatchObject({ code, retryable: true });
    expect(site.sent('tools/call')).toHaveLength(attempts);
  });
});

test.each([
  ['a reset', (response) => response.destroy(), 'dropped the connection'],
  ['a stream that ends', (response) => response.writeHead(200, STREAM_TYPE).end(': hello\n\n'), 'dropped'],
  ['a stream that breaks', (r) => r.writeHead(200, STREAM_TYPE).write('data: {', () => r.destroy()), 'dropped'],
  [
    'a stream that cannot be resumed',
    (r) => r.writeHead(200, STREAM_TYPE).end('id: 1\nretry: 1\ndata:\n\n'),
    'dropped',
  ],
  ['a 500', (response) => response.writeHead(500).end(`Bad ${encodeURIComponent(TOKEN)}`), 'HTTP 500: Bad ${TOKEN}'],
  ['a bare 503', (response) => response.writeHead(503).end(), 'HTTP 503'],
  ['a web page', (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'), 'text/html'],
  ['an answer to nothing', (response) => response.writeHead(200, JSON_TYPE).end('[]'), 'no answer'],
  ['broken JSON', (response) => response.writeHead(200, JSON_TYPE).end(TOKEN), 'not valid MCP'],
])('%s during a call is result_unknown, and the call is not repeated', async (_, answer, words) => {
  const intercept = (message, response, { method }) =>
    method === 'GET' ? response.writeHead(404).end() : onCall(answer)(message, response);
  const site = await startSite({ intercept });
  const error = await connect(site)
    .call()
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ ...failure('result_unknown', words), retryable: false });
  expect(inspect(error)).not.toContain('site-secre');
  expect(site.sent('tools/call')).toHaveLength(1);
});

test('an overrun is result_unknown, and the upstream is told to stop', async () => {
  const site = await startSite({ call: ({ name }) => (name === 'slow' ? new Promise(() => {}) : text('ok')) });
  const { call } = connect(site);
  await call();
  await expect(call('slow', { timeoutMs: 200 })).rejects.toMatchObject(failure('result_unknown', 'within 200 ms'));
  await eventually(() => expect(site.sent('notifications/cancelled')).toHaveLength(1));
});

test('a stream that the server leaves open after its answer is closed', async () => {
  const answer = (response, { id }) =>
    response
      .writeHead(200, STREAM_TYPE)
      .write(`data: ${JSON.stringify({ jsonrpc: '2.0', id, result: text('a') })}\n\n`);
  const site = await startSite({ intercept: onCall(answer) });
  expect(await connect(site).call()).toEqual(text('a'));
  await site.sent('tools/call')[0].closed;
});

test('a stream that the server closes on purpose is resumed', async () => {
  const site = await startSite({
    transport: { eventStore: new InMemoryEventStore(), retryInterval: 10 },
    call: async (_, { closeSSEStream }) => {
      closeSSEStream();
      await eventually(() => expect(site.requests.at(-1).headers['last-event-id']).toBeDefined());
      return text('later');
    },
  });
  expect(await connect(site).call()).toEqual(text('later'));
  expect(site.runs).toHaveLength(1);
});

test.each([-32602, -32000, -32001])('the upstream’s own error %i is a tool_error', async (code) => {
  const site = await startSite({ call: () => Promise.reject(new McpError(code, 'No such tool')) });
  await expect(connect(site).call()).rejects.toMatchObject(failure('tool_error', ': No such tool.'));
});

test('a dead upstream is unavailable, for its own tools only, until it is back', async () => {
  const [site, other] = [await startSite(), await startSite()];
  await site.stop();
  const { pool, call } = connect(site, [{ name: 'other', url: other.url }]);
  await expect(call()).rejects.toMatchObject(failure('unavailable', '"site" cannot be reached (ECONNREFUSED)'));
  const provider = { kind: 'upstream', upstream: 'other', remoteName: 'a' };
  expect(await pool.call(toolCall(), provider)).toEqual(text('ran a'));
  await expect(pool.call(toolCall(), { ...provider, upstream: undefined })).rejects.toMatchObject(
    failure('unavailable', 'No upstream is configured'),
  );
  await startSite({ port: site.port });
  expect(await call()).toEqual(text('ran ping'));
});

test('a handshake that breaks, or a call cancelled beforehand, is unavailable', async () => {
  const broken = await startSite({ intercept: (_, response) => response.destroy() });
  await expect(connect(broken).call()).rejects.toMatchObject(failure('unavailable'));
  const site = await startSite();
  await expect(connect(site).call('a', { signal: AbortSignal.abort() })).rejects.toMatchObject(failure('unavailable'));
  expect(site.requests).toEqual([]);
});

test('follows a redirect within the origin, and none out of it', async () => {
  const site = await startSite({
    intercept: (_, response, { url }) => url === '/old' && response.writeHead(308, { location: '/mcp' }).end(),
  });
  const front = await startService((_, response) => response.writeHead(307, { location: site.url }).end());
  await expect(connect({ url: front.origin }).call()).rejects.toMatchObject(failure('unavailable', 'redirects'));
  expect(site.requests).toEqual([]);
  expect(await connect({ url: `${site.origin}/old` }).call()).toEqual(text('ran ping'));
});

test('no block of an error holds a credential', async () => {
  const blocks = (secret) => [
    { type: 'resource', resource: { uri: 'log:last', text: `Authorization: ${secret}` } },
    { type: 'resource_link', uri: `https://site.example/log?token=${secret}`, name: 'log' },
  ];
  const site = await startSite({ call: () => ({ content: blocks(TOKEN), isError: true }) });
  expect(await connect(site).call()).toEqual({ content: blocks('${TOKEN}'), isError: true });
});
