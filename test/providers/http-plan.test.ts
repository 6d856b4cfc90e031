import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { buildRequest } from '../../runtime/providers/remote/http-request.js';
import { compileFiles, MANIFEST } from '../support/compile.js';
import { createProject } from '../support/project.js';
import { serveProject } from '../support/serve.js';
import { JSON_TYPE, startService } from './support/remote.js';

const ORIGIN = 'https://api.example';
const VALUES = ['blue', ['blue', 'black'], { R: 1, G: 2 }];
const build = (plan, input, env = {}) =>
  buildRequest({ kind: 'http', method: 'GET', url: ORIGIN, ...plan }, input, env);

describe('styles', () => {
  test.each([
    ['path', 'simple', false, '/blue /blue,black /R,1,G,2'],
    ['path', 'simple', true, '/blue /blue,black /R=1,G=2'],
    ['path', 'label', false, '/.blue /.blue,black /.R,1,G,2'],
    ['path', 'label', true, '/.blue /.blue.black /.R=1.G=2'],
    ['path', 'matrix', false, '/;c=blue /;c=blue,black /;c=R,1,G,2'],
    ['path', 'matrix', true, '/;c=blue /;c=blue;c=black /;R=1;G=2'],
    ['query', 'form', false, '/?c=blue /?c=blue,black /?c=R,1,G,2'],
    ['query', 'form', true, '/?c=blue /?c=blue&c=black /?R=1&G=2'],
    ['query', 'spaceDelimited', false, '/?c=blue /?c=blue%20black /?c=R%201%20G%202'],
    ['query', 'pipeDelimited', false, '/?c=blue /?c=blue%7Cblack /?c=R%7C1%7CG%7C2'],
    ['query', 'deepObject', true, '/?c=blue /?c%5B0%5D=blue&c%5B1%5D=black /?c%5BR%5D=1&c%5BG%5D=2'],
    ['query', 'json', false, '/?c=%22blue%22 /?c=%5B%22blue%22%2C%22black%22%5D /?c=%7B%22R%22%3A1%2C%22G%22%3A2%7D'],
  ])('%s, %s, explode %s', (location, style, explode, expected) => {
    const url = location === 'path' ? `${ORIGIN}/{color}` : ORIGIN;
    const parameters = { color: { in: location, name: 'c', style, explode } };
    const sent = VALUES.map((color) => build({ url, parameters }, { color }).url.href.slice(ORIGIN.length));
    expect(sent.join(' ')).toBe(expected);
  });

  test('headers and cookies join those that the tool sets', () => {
    const parameters = {
      tags: { in: 'header', name: 'X-Tags', style: 'simple' },
      theme: { in: 'cookie', style: 'form', explode: true },
    };
    const { headers } = build({ parameters, headers: { Cookie: 'sid=1' } }, { tags: ['a', 'b'], theme: 'x; sid=2' });
    expect(Object.fromEntries(headers)).toMatchObject({ 'x-tags': 'a,b', cookie: 'sid=1; theme=x%3B%20sid%3D2' });
  });

  test.each([
    [{ in: 'query', style: 'pipeDelimited' }, ['a|b'], 'holds "|"'],
    [{ in: 'header', style: 'simple' }, ['a,b'], 'holds ","'],
    [{ in: 'header', style: 'simple' }, ['a\r\nHost: b'], 'printable ASCII'],
    [{ in: 'query', style: 'form', explode: true }, { key: 'mine' }, 'the value that the tool sets'],
    [{ in: 'query', style: 'form', explode: true }, { $top: 1e9 }, 'for the argument "top"'],
    [{ in: 'cookie', style: 'form', explode: true }, { sid: 'mine' }, 'the value that the tool sets'],
  ])('%j refuses %j', (parameter, it, words) => {
    const parameters = { it: parameter, top: { in: 'query', name: '$top' } };
    expect(() => build({ parameters, query: { key: 'k' }, headers: { Cookie: 'sid=1' } }, { it })).toThrow(words);
  });

  test('no style lets an argument leave its segment', () => {
    const piece = fc.constantFrom('.', '..', '/', '\\', '%2e', '?', '#', ';', ',', '\t', 'a', '${TOKEN}');
    const word = fc.array(piece, { maxLength: 3 }).map((pieces) => pieces.join(''));
    const value = fc.oneof(word, fc.array(word, { maxLength: 3 }), fc.dictionary(word, word, { maxKeys: 2 }));
    const style = fc.constantFrom('simple', 'label', 'matrix', 'tabDelimited', 'json');
    let built = 0;
    const holds = (it, style, explode) => {
      try {
        const plan = { url: `${ORIGIN}/v1/{it}/end`, parameters: { it: { in: 'path', style, explode } } };
        const { href } = build(plan, { it }, { TOKEN: 'secret' }).url;
        built++;
        return /^https:\/\/api\.example\/v1\/[^/?#]+\/end$/.test(href) && !href.includes('secret');
      } catch (error) {
        return error.code === 'invalid_argument';
      }
    };
    fc.assert(fc.property(value, style, fc.boolean(), holds), { seed: 18, numRuns: 1000 });
    expect(built).toBeGreaterThan(400);
  });
});

describe('bodies', () => {
  const post = (body, input) => build({ method: 'POST', body }, input);

  test('a multipart body is read back by another parser', async () => {
    const fields = { photo: { file: true, contentType: 'image/png' } };
    const photo = [{ base64: 'AP8=', filename: 'a"\r\n.png' }, 'AQ=='];
    const request = post(
      { format: 'multipart', contentType: 'multipart/form-data', fields },
      { photo, note: 'one\ntwo', meta: { a: 1 }, none: null },
    );
    const form = await new Response(request.body, { headers: request.headers }).formData();
    expect([...form.keys()]).toEqual(['photo', 'photo', 'note', 'meta']);
    expect([form.get('note'), form.get('meta')]).toEqual(['one\ntwo', '{"a":1}']);
    expect(form.get('photo')).toMatchObject({ type: 'image/png', name: 'a"\r\n.png' });
    expect([...new Uint8Array(await form.get('photo').arrayBuffer())]).toEqual([0, 255]);
  });

  test('one argument may be the whole body, and the others then go in the query', () => {
    const raw = { format: 'base64', contentType: 'image/png', argument: 'data' };
    expect(post(raw, { data: 'AP8=', name: 'a' })).toMatchObject({
      body: Buffer.from([0, 255]),
      url: { search: '?name=a' },
    });
    expect(post(raw, {}).body).toBeUndefined();
    expect(() => post(raw, { data: 'not base64!' })).toThrow('base64');
    expect(post({ format: 'json', contentType: 'application/json', argument: 'a' }, { a: [1] }).body).toBe('[1]');
    const form = { format: 'form', contentType: 'a/b', argument: 'a', fields: { m: { style: 'deepObject' } } };
    expect(post(form, { a: { m: { k: [1] }, n: 2 } }).body).toBe('m%5Bk%5D%5B0%5D=1&n=2');
  });
});

describe('a manifest', () => {
  const inputSchema = {
    type: 'object',
    properties: Object.fromEntries(['id', 'newId', 'top', 'why'].map((key) => [key, { type: 'string' }])),
    required: ['id'],
  };
  const manifest = (id, http, more) => ({ ...MANIFEST, id, inputSchema, http, ...more });
  let service;
  let served;
  let answer;
  const call = async (path, body) => (await served.http(path, { body })).body;

  beforeAll(async () => {
    service = await startService((_, response) => response.writeHead(...answer.slice(0, 2)).end(answer[2]));
    const http = { method: 'GET', url: `${service.origin}/a/{id}`, query: { key: '${KEY}' } };
    const parameters = { newId: { in: 'body', name: 'id' }, top: { in: 'query', name: '$top' } };
    const body = { type: 'array', items: { type: 'integer' } };
    const outputSchema = { type: 'object', properties: { status: {}, headers: {}, body, unexpectedBody: {} } };
    const project = createProject({
      'tools/a.tool.json': [
        manifest('remove', { ...http, method: 'DELETE', parameters, body: {} }),
        manifest('start', { ...http, method: 'POST', body: false }),
        manifest('page', { ...http, responseHeaders: ['Link'] }),
        manifest('typed', { ...http, responseHeaders: [] }, { outputSchema }),
      ],
    });
    served = await serveProject(project, { env: { KEY: 'long+secret&key' } });
  });

  test('sends a body on DELETE, a query on a write, and one name in both path and body', async () => {
    answer = [204];
    await call('remove', { id: '1', newId: '2', top: '3', why: 'old' });
    await call('start', { id: '1', why: 'now' });
    expect(service.requests.slice(-2)).toMatchObject([
      { method: 'DELETE', url: '/a/1?key=long%2Bsecret%26key&%24top=3', body: '{"id":"2","why":"old"}' },
      { method: 'POST', url: '/a/1?key=long%2Bsecret%26key&why=now', body: '' },
    ]);
  });

  test('passes on the headers that it names, without its secrets', async () => {
    answer = [
      200,
      { ...JSON_TYPE, link: '</a?key=long%2Bsecret%26key&page=2>', etag: '"1"' },
      '["/a?key=long%2Bsecret%26key"]',
    ];
    expect(await call('page', { id: '1' })).toEqual({
      status: 200,
      headers: { link: '</a?key=${KEY}&page=2>' },
      body: ['/a?key=${KEY}'],
    });
    answer = [200, { 'content-type': 'application/pdf' }, 'PDF'];
    expect((await call('page', { id: '1' })).content).toMatchObject([
      { text: '{"status":200,"headers":{}}' },
      { resource: { blob: 'UERG', mimeType: 'application/pdf' } },
    ]);
  });

  test.each([
    [[200, JSON_TYPE, '[1]'], { body: [1] }],
    [[200, JSON_TYPE, '["a"]'], { unexpectedBody: ['a'] }],
    [[200, JSON_TYPE, '[1'], { unexpectedBody: '[1' }],
    [[200, { 'content-type': 'image/png' }, 'PDF'], { unexpectedBody: { contentType: 'image/png', base64: 'UERG' } }],
    [[304], {}],
  ])('with an output schema, turns %j into a result', async (given, expected) => {
    answer = given;
    expect(await call('typed', { id: '1' })).toEqual({ status: given[0], headers: {}, ...expected });
  });

  test('is refused where its request could not be sent as written', async () => {
    const cases = [
      [{ parameters: { wyh: { in: 'query' } } }, '"wyh"', 'names no argument'],
      [{ parameters: { why: { in: 'path' } } }, '"why"', 'no place for it'],
      [{ parameters: { why: { in: 'header', name: 'Host' } } }, '"Host"', 'no argument may set'],
      [{ parameters: { why: { in: 'header', name: 'x-k' } }, headers: { 'X-K': '1' } }, '"x-k"', '`headers` sets'],
      [{ parameters: { why: { in: 'query', name: 'k' } }, query: { k: '1' } }, '"k"', 'the tool itself sets'],
      [{ parameters: { why: { in: 'query', style: 'label' } } }, '"label"', 'cannot be used here'],
      [{ parameters: { why: { in: 'body', name: 'top' } } }, '"why"', 'and so is the argument'],
      [{ parameters: { why: { in: 'body' } }, body: false }, '"body"', 'no body with members'],
      [{ method: 'GET', body: {} }, '{}', 'cannot have a body'],
      [{ body: { contentType: 'image/png' } }, '{', 'is one value'],
      [{ body: { fields: { why: { file: true } } } }, '{', 'has no effect'],
      [{ responseHeaders: ['Set-Cookie'] }, '"Set-Cookie"', 'cannot be passed on'],
    ];
    const files = cases.map(([http], index) => [
      `tools/${index}.tool.json`,
      JSON.stringify(manifest(`t${index}`, { method: 'POST', url: `${ORIGIN}/{id}`, ...http }), null, 2),
    ]);
    const { problems } = await compileFiles(Object.fromEntries(files));
    for (const [index, [, at, words]] of cases.entries()) {
      expect(problems(files[index][0])).toMatchObject([{ at, message: expect.stringContaining(words) }]);
    }
  });
});
