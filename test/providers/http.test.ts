import { inspect } from 'node:util';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { callHttp } from '../../runtime/providers/http.js';
import { buildRequest } from '../../runtime/providers/remote/http-request.js';
import { JSON_TYPE, startService, toolCall } from './support/remote.js';

const TOKEN = 'api-secret+value';
const failure = (code, words = '') => ({ code, message: expect.stringContaining(words) });
const ok = (_, response) => response.writeHead(200, JSON_TYPE).end('{"ok":true}');
const answering = (status, headers, body) =>
  startService((_, response) => response.writeHead(status, headers).end(body));

function call(service, { method = 'GET', url = '${BASE}/items', input, env, ...options } = {}) {
  const provider = { kind: 'http', method, url, headers: { 'X-Custom': '${TOKEN}' } };
  const settings = { env: { BASE: service.origin, TOKEN, ...env }, maxResponseBytes: 10_000 };
  return callHttp(toolCall(input, options), provider, settings);
}

describe('the request', () => {
  test('a GET takes the other arguments in its query', async () => {
    const service = await startService(ok);
    const input = { id: 'a/b?c#d é', tags: ['x', 'y z'], none: null, filter: { a: 1 }, raw: '${TOKEN}' };
    const result = await call(service, { url: '${BASE}/items/{id}.json?v=a,b', input });
    expect(result).toEqual({ content: [{ type: 'text', text: '{"ok":true}' }], structuredContent: { ok: true } });
    expect(service.requests[0]).toMatchObject({
      url: '/items/a%2Fb%3Fc%23d%20%C3%A9.json?v=a,b&tags=x&tags=y%20z&filter=%7B%22a%22%3A1%7D&raw=%24%7BTOKEN%7D',
      headers: { 'x-custom': TOKEN },
      body: '',
    });
  });

  test('a write takes them as its JSON body', async () => {
    const service = await startService(ok);
    await call(service, { method: 'PATCH', url: '${BASE}/items/{id}', input: JSON.parse('{"id":0,"__proto__":1}') });
    expect(service.requests).toMatchObject([
      { method: 'PATCH', url: '/items/0', headers: JSON_TYPE, body: '{"__proto__":1}' },
    ]);
  });

  test('a write whose manifest names a form as its content type sends one', () => {
    const headers = { 'Content-Type': 'application/x-www-form-urlencoded; charset=utf-8' };
    const provider = { kind: 'http', method: 'POST', url: 'https://api.example/{id}', headers };
    expect(buildRequest(provider, { id: 1, to: 'a&b é', tags: [1, 2] }, {}).body).toBe(
      'to=a%26b%20%C3%A9&tags=1&tags=2',
    );
  });

  test.each([
    ...['..', '.', '', '../admin', 'a\\..\\b', '..;', '\ud800', null, ['a']].map((id) => ['/a/{id}/b', { id }]),
    ['/a/{id}./b', { id: '.' }],
    ['/a/{constructor}', {}],
    ['/a?tenant=1', { tenant: 2 }],
  ])('%s refuses %j', async (path, input) => {
    const service = await startService(ok);
    await expect(call(service, { url: `\${BASE}${path}`, input })).rejects.toMatchObject(failure('invalid_argument'));
    expect(service.requests).toEqual([]);
  });

  test('no argument changes the origin, the depth of the path, or the query', () => {
    const piece = fc.constantFrom('.', '..', '/', '\\', '%2e', '%', '?', '#', '@', ':', '\t', ' ', 'a', '${TOKEN}');
    const value = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));
    const provider = { kind: 'http', method: 'GET', url: 'https://api.example/v1/{a}{b}/end' };
    let built = 0;
    const holds = (a, b) => {
      try {
        const { url } = buildRequest(provider, { a, b }, { TOKEN });
        built++;
        return url.href === `https://api.example/v1/${encodeURIComponent(a + b)}/end`;
      } catch (error) {
        return error.code === 'invalid_argument';
      }
    };
    fc.assert(fc.property(value, value, holds), { seed: 1, numRuns: 2000 });
    expect(built).toBeGreaterThan(500);
  });

  test.each([
    [{ url: '${BASE}{id}', input: { id: '0' } }, '{id} outside the path'],
    [{ url: '${BASE}/a?b={id}', input: { id: '0' } }, '{id} outside the path'],
    [{ env: { TOKEN: undefined } }, 'variable TOKEN, which is not set'],
    [{ env: { BASE: TOKEN } }, 'not an http or https address'],
    [{ env: { TOKEN: `${TOKEN}\nmore` } }, 'header "X-Custom"'],
    [{ signal: AbortSignal.abort() }, 'cancelled'],
  ])('nothing is sent for %j', async (options, words) => {
    const service = await startService(ok);
    const error = await call(service, options).catch((thrown) => thrown);
    expect(error).toMatchObject(failure('unavailable', words));
    expect(inspect(error)).not.toContain(TOKEN);
    expect(service.requests).toEqual([]);
  });
});

describe('the response', () => {
  test.each([
    ['application/vnd.api+json', '\ufeff[1]', { type: 'text', text: '[1]' }],
    ['text/plain; charset=ISO-8859-1', Buffer.from('café', 'latin1'), { type: 'text', text: 'café' }],
    ['image/png', Buffer.from([0, 1, 2]), { type: 'image', data: 'AAEC', mimeType: 'image/png' }],
    ['application/json', '', { type: 'text', text: 'HTTP 200' }],
    [
      'application/pdf',
      Buffer.from([0, 1, 2]),
      { type: 'resource', resource: { uri: 'toolwright:acme/tool', mimeType: 'application/pdf', blob: 'AAEC' } },
    ],
  ])('reads %s', async (type, body, block) => {
    expect(await call(await answering(200, { 'content-type': type }, body))).toEqual({ content: [block] });
  });

  test.each([
    [400, 'invalid_argument'],
    [401, 'permission_denied'],
    [404, 'not_found'],
    [409, 'conflict'],
    [418, 'tool_error'],
    [500, 'tool_error'],
    [503, 'result_unknown'],
    [504, 'result_unknown'],
  ])('%i is %s, with the body but not the credential', async (status, code) => {
    const service = await answering(status, JSON_TYPE, `{"error":"bad key ${TOKEN}"}`);
    await expect(call(service)).rejects.toMatchObject(failure(code, `HTTP ${status}: {"error":"bad key \${TOKEN}"}`));
    expect(service.requests).toHaveLength(1);
  });

  test.each([
    [429, 'rate_limited'],
    [503, 'unavailable'],
  ])('%i with Retry-After is %s', async (status, code) => {
    await expect(call(await answering(status, { 'retry-after': '7' }))).rejects.toMatchObject(failure(code, 'in 7 s'));
  });

  test.each([
    ['never ends', (response) => response.write('x'.repeat(20_000)), 'limit of 10000 bytes'],
    [
      'unpacks past the cap',
      (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('x'.repeat(1e6))),
      'limit of 10000 bytes',
    ],
    ['is cut off', (response) => response.write('x', () => response.destroy()), 'dropped the connection'],
    ['is broken JSON', (response) => response.writeHead(200, JSON_TYPE).end('{'), 'JSON that cannot be read'],
  ])('one that %s is result_unknown', async (_, answer, words) => {
    const service = await startService((_, response) => answer(response));
    await expect(call(service)).rejects.toMatchObject(failure('result_unknown', words));
    await service.requests[0].closed;
  });

  test('the timeout covers the body', async () => {
    const service = await startService((_, response) => response.write('x'));
    await expect(call(service, { timeoutMs: 200 })).rejects.toMatchObject(failure('result_unknown', 'within 200 ms'));
  });

  test('a service that is down is unavailable, and a TLS failure proves nothing', async () => {
    const service = await startService(ok);
    const env = { BASE: service.origin.replace('http', 'https') };
    await expect(call(service, { env })).rejects.toMatchObject(failure('result_unknown', 'failed in TLS'));
    await service.stop();
    await expect(call(service)).rejects.toMatchObject(failure('unavailable', 'ECONNREFUSED'));
  });
});

describe('redirects', () => {
  const redirecting = (status, location) =>
    startService((seen, response) =>
      seen.url === '/final' ? ok(seen, response) : response.writeHead(status, { location }).end(),
    );

  test.each([
    [307, 'POST', '{"a":1}'],
    [303, 'GET', ''],
  ])('a %i within the origin keeps the headers', async (status, method, body) => {
    const service = await redirecting(status, '/final');
    await call(service, { method: 'POST', input: { a: 1 } });
    expect(service.requests[1]).toMatchObject({ method, body, headers: { 'x-custom': TOKEN } });
  });

  test('another origin gets no header, and the first gets none back through it', async () => {
    const other = await startService((_, response) =>
      response.writeHead(302, { location: `${home.origin}/final` }).end(),
    );
    const home = await redirecting(302, other.origin);
    expect((await call(home)).structuredContent).toEqual({ ok: true });
    expect([...home.requests, ...other.requests].map(({ headers }) => headers['x-custom'])).toEqual([
      TOKEN,
      undefined,
      undefined,
    ]);
  });

  test.each([
    [307, 'POST', ({ origin }) => origin, 'a POST to another origin'],
    [301, 'POST', () => '/final', 'a POST with HTTP 301'],
    [302, 'GET', ({ origin }) => `${origin}/?key=${encodeURIComponent(TOKEN)}`, 'a credential in the URL'],
    [302, 'GET', ({ port }) => `http://localhost:${port}/`, 'without https'],
    [302, 'GET', () => '/again', 'more than 5 times'],
  ])('a %i for a %s is not followed (%#)', async (status, method, location, words) => {
    const other = await startService(ok);
    const home = await redirecting(status, location(other));
    await expect(call(home, { method })).rejects.toMatchObject(failure('result_unknown', words));
    expect(other.requests).toEqual([]);
  });

  test('a write that was accepted is not retryable because its outcome page is down', async () => {
    const other = await startService(ok);
    const home = await redirecting(303, other.origin);
    await other.stop();
    await expect(call(home, { method: 'POST' })).rejects.toMatchObject({ code: 'result_unknown', retryable: false });
  });
});

test('an integer that a double would round arrives as text, and nothing else changes', async () => {
  const others = '"safe":9007199254740991,"real":0.12345678901234567,"text":"\\" 12345678901234567890"';
  const service = await answering(200, JSON_TYPE, `{"ids":[9007199254740993,-12345678901234567890],${others}}`);
  const ids = ['9007199254740993', '-12345678901234567890'];
  expect((await call(service)).structuredContent).toEqual({ ids, ...JSON.parse(`{${others}}`) });
});

test.each(['image/svg+xml', 'application/csv'])('%s is text', async (type) => {
  const service = await answering(200, { 'content-type': type }, 'a,b');
  expect(await call(service)).toEqual({ content: [{ type: 'text', text: 'a,b' }] });
});
