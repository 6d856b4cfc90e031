import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, keyWith, listen, requestJson } from '../support/gateway.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { toolAt } from '../support/registry.js';

const store = await openStore(':memory:');
const { key } = await keyWith(store, ['**']);
const echo = toolAt('a/echo', { inputSchema: { type: 'object', properties: {} }, execute: (input) => input });
const { gateway, http, logs } = gatewayOf([echo], {
  store,
  base: 'api/tools/',
  allowedHosts: ['Tools.Example.com'],
  allowedOrigins: ['https://app.example.com/'],
  limits: { maxBodyBytes: 1000 },
});
const origin = await listen(gateway.listener);

describe.each([
  ['fetch', http],
  ['listener', (path, request) => requestJson(`${origin}/${path}`, request)],
])('through %s', (_name, send) => {
  test.each([
    ['GET', 'api/tools/~health', false, 200],
    ['HEAD', 'api/tools/~health', false, 200],
    ['GET', 'api/tools/~tree', false, 401],
    ['POST', 'api/tools/~mcp', false, 401],
    ['POST', 'api/tools/missing', false, 401],
    ['GET', 'api/tools/~mcp', false, 405],
    ['GET', 'api/tools/.well-known/oauth-protected-resource', false, 404],
    ['GET', '~health', true, 404],
    ['GET', 'api/toolsx/~health', true, 404],
    ['GET', 'api/tools/%7Etree/', true, 200],
    ['GET', 'api/tools/a/~tree?depth=0', true, 400],
    ['GET', 'api/tools/~nothing', true, 404],
    ['GET', 'api/tools/~operations', true, 200],
    ['GET', 'api/tools/~operations/dop_0', true, 404],
    ['POST', 'api/tools/~tree', true, 405],
    ['POST', 'api/tools/a/echo', true, 200],
    ['POST', 'api/tools/a', true, 404],
    ['POST', 'api/tools/a__echo', true, 404],
    ['POST', 'api/tools/constructor', true, 404],
    ['POST', 'api/tools/%E0%A4%A', true, 404],
  ])('%s /%s, with a key: %s, gets %i', async (method, path, hasKey, status) => {
    expect((await send(path, { method, key: hasKey && key })).status).toBe(status);
  });

  test.each([
    ['\uFEFF{"city":"Tromsø"}\r\n', { city: 'Tromsø' }],
    ['[]', { code: 'invalid_argument', message: 'The arguments must be an object, not an array.' }],
    ['{"a":', { code: 'invalid_argument', message: expect.stringContaining('not valid JSON') }],
  ])('the body %j', async (body, answer) => {
    expect((await send('api/tools/a/echo', { key, body })).body).toMatchObject(answer);
  });

  test.each(['a/echo', '~mcp'])('a body past the limit is refused at %s, with or without a length', async (path) => {
    const body = JSON.stringify({ text: 'x'.repeat(1000) });
    const refusal = { status: 413, body: { message: expect.stringContaining('limit of 1000 bytes') } };
    expect(await send(`api/tools/${path}`, { key, body })).toMatchObject(refusal);
    const streamed = {
      method: 'POST',
      headers: { authorization: `Bearer ${key}` },
      body: new Blob([body]).stream(),
      duplex: 'half',
    };
    const request = new Request(`${origin}/api/tools/${path}`, streamed);
    expect((await (send === http ? gateway.fetch(request) : fetch(request))).status).toBe(413);
  });
});

test.each([
  [{ host: 'localhost:1234' }, 200],
  [{ host: '[::1]:1234' }, 200],
  [{ host: 'tools.example.com:8443' }, 200],
  [{ host: 'other.example.com' }, 403],
  [{ host: '127.0.0.1.example.com' }, 403],
  [{ host: 'other.example.com@localhost' }, 403],
  [{ host: 'localhost:1234', origin: 'http://localhost:1234' }, 200],
  [{ host: 'localhost:1234', origin: 'https://tools.example.com' }, 200],
  [{ host: 'localhost:1234', origin: 'http://localhost:3000' }, 403],
  [{ origin: 'https://app.example.com' }, 200],
  [{ origin: 'http://app.example.com' }, 403],
  [{ origin: 'null' }, 403],
])('the headers %j get %i', async (headers, status) => {
  const [response] = await once(httpRequest(`${origin}/api/tools/~health`, { headers }).end(), 'response');
  expect([response.statusCode, await text(response)]).toEqual([
    status,
    expect.stringMatching(status === 200 ? /ok/ : /--allow-/),
  ]);
});

test('an allowed origin gets CORS headers, on a preflight and on errors', async () => {
  const headers = { origin: 'https://app.example.com', 'access-control-request-headers': 'authorization' };
  const preflight = await http('api/tools/~mcp', { method: 'OPTIONS', headers });
  expect([preflight.status, preflight.headers.get('access-control-allow-headers')]).toEqual([204, 'authorization']);
  const refused = await http('api/tools/~tree', { headers });
  expect([refused.status, refused.headers.get('access-control-allow-origin')]).toEqual([401, headers.origin]);
});

test.each(ERAS)('a %s client works behind a reverse proxy that sets the public host', async (era) => {
  const proxy = await listen((incoming, outgoing) => {
    const headers = { ...incoming.headers, host: 'tools.example.com' };
    const onward = httpRequest(origin + incoming.url, { method: incoming.method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward);
  });
  const client = await connectHttp(era, `${proxy}/api/tools/~mcp`, { key });
  expect(textOf(await client.call('a__echo', { word: 'private' }))).toBe('{"word":"private"}');
});

test('the log holds no key and no argument', async () => {
  await http('api/tools/a/echo', { key, body: { word: 'private' } });
  await http('api/tools/a/echo', { key: `${key}x`, body: { word: 'private' } });
  expect(logs.slice(-2).map((entry) => entry.outcome)).toEqual(['ok', 'unauthenticated']);
  expect(JSON.stringify(logs)).not.toMatch(new RegExp(`${key}|private`));
});
