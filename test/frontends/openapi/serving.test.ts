import { beforeAll, describe, expect, test } from 'vitest';
import { JSON_TYPE, startService } from '../../providers/support/remote.js';
import { LEAN, typecheck } from '../../support/compile.js';
import { ERAS } from '../../support/mcp.js';
import { createProject } from '../../support/project.js';
import { serveProject } from '../../support/serve.js';
import { document } from './pets.js';
import { apiFiles } from './support.js';

const swagger = `
swagger: 2.0
basePath: /old
paths:
  /search:
    post:
      operationId: search
      consumes: [application/x-www-form-urlencoded]
      parameters:
        - { name: ids, in: query, type: array, items: { type: integer }, collectionFormat: pipes }
        - { name: words, in: formData, type: array, items: { type: string }, required: true }
        - { name: level, in: formData, type: string, enum: [1.0, 2.0] }
    put:
      operationId: save
      parameters: [{ name: it, in: body, schema: { $ref: '#/definitions/Note' } }]
definitions:
  Note: { properties: { text: { type: string, x-nullable: true } } }
`;

let service;
let served;
let project;
let answer;

beforeAll(async () => {
  service = await startService((_, response) => response.writeHead(...answer.slice(0, 2)).end(answer[2]));
  const source = { reads: 'openapi', include: ['**'], permission: [], baseUrl: service.origin };
  const sources = [
    { ...source, path: 'api/main.json', headers: { 'X-Token': '${TOKEN}' }, query: { tenant: 'acme' } },
    { ...source, path: 'old.yaml', mount: 'old' },
  ];
  project = createProject({ ...LEAN, ...apiFiles(document, {}, { sources }), 'old.yaml': swagger });
  served = await serveProject(project, { env: { TOKEN: 'the-secret-token', OTHER: 'another-secret' } });
});

async function send(path, body) {
  answer = [204];
  expect((await served.http(path, { body })).body).toEqual({ status: 204, headers: {} });
  return service.requests.at(-1);
}

describe('requests', () => {
  test('parameters are renamed for a model, and sent as the document says', async () => {
    const input = { top: 5, filter_a: 'x', tags: ['a', 'b'], where: { n: 1 }, 'X-Trace': ['c', 'd'], theme: 'dark' };
    expect(await send('pets/list', input)).toMatchObject({
      url: '/v2/pets?tenant=acme&%24top=5&filter%5Ba%5D=x&tags=a,b&where=%7B%22n%22%3A1%7D&version=2026',
      headers: { 'x-trace': 'c,d', cookie: 'theme=dark', 'x-token': 'the-secret-token' },
    });
  });

  test.each(['api_key', 'tenant', 'x-token', 'Authorization', 'Host', 'Cookie'])('%s is no argument', async (key) => {
    expect((await served.http('pets/list', { body: { [key]: 'mine' } })).status).toBe(400);
  });

  test.each([
    ['pets/add', { name: 'Rex' }, 'POST /v2/pets?tenant=acme {"name":"Rex"}'],
    ['pets/move', { id: 'a/b', body_id: 'c', dry: true }, 'PATCH /v2/pets/a%2Fb?tenant=acme&dry=true {"id":"c"}'],
    ['pets/remove', { id: '1', body: ['old'] }, 'DELETE /v2/pets/1?tenant=acme ["old"]'],
    ['pets/draw', { id: '1', body: 'UE5H' }, 'PUT /v2/pets/1?tenant=acme PNG'],
    ['old/search', { ids: [1, 2], words: ['a', 'b'], level: '1.0' }, 'POST /old/search?ids=1%7C2 words=a,b&level=1.0'],
    ['old/save', { text: null }, 'PUT /old/search {"text":null}'],
  ])('%s', async (path, input, expected) => {
    const { method, url, body } = await send(path, input);
    expect(`${method} ${url} ${body}`).toBe(expected);
  });

  test('a file goes in a multipart body', async () => {
    const { headers, body } = await send('pets/upload', {
      id: '1',
      file: { base64: 'YSxi', filename: 'a.csv' },
      note: 'n',
    });
    const form = await new Response(body, { headers }).formData();
    expect([form.get('file').name, form.get('file').type, await form.get('file').text(), form.get('note')]).toEqual([
      'a.csv',
      'text/csv',
      'a,b',
      'n',
    ]);
  });

  test("the document's text reads no variable", async () => {
    const { url, headers } = await send('process.exit_3/OTHER', { OTHER: 'x', UNSET: 'y' });
    expect(url).toBe('/v2/%24x/a%20b?fixed=$%7BOTHER%7D&tenant=acme&%24%7BUNSET%7D=y');
    expect(JSON.stringify(headers)).not.toContain('another-secret');
  });
});

describe.each(ERAS)('results, for a client of %s', (era) => {
  let client;
  beforeAll(async () => {
    ({ client } = await served.connect(era));
    // A client checks results against the schemas that it has listed.
    await client.listTools();
  });

  test('a page comes with its headers, and with what the document does not mention', async () => {
    answer = [
      200,
      { ...JSON_TYPE, link: '</pets?page=2>', 'x-next': '2', 'set-cookie': 'a=b' },
      '[{"id":1,"new":{"a":1}}]',
    ];
    expect((await client.callTool({ name: 'pets__list', arguments: {} })).structuredContent).toEqual({
      status: 200,
      headers: { link: '</pets?page=2>', 'x-next': '2' },
      body: [{ id: 1, new: { a: 1 } }],
    });
  });

  test.each([
    [JSON_TYPE, '{"id":"seven"}', { id: 'seven' }],
    [JSON_TYPE, '{"id":', '{"id":'],
    [{ 'content-type': 'text/html' }, '<p>Done', '<p>Done'],
  ])('a write that answers %j %s has still succeeded', async (headers, body, unexpectedBody) => {
    answer = [201, headers, body];
    const result = await client.callTool({ name: 'pets__add', arguments: { name: 'Rex' } });
    expect(result.isError).toBeFalsy();
    expect(result.structuredContent).toEqual({ status: 201, headers: {}, unexpectedBody });
  });
});

test('a file is asked for by its type, and comes back as content', async () => {
  answer = [200, { 'content-type': 'image/png' }, 'PNG'];
  const { body } = await served.http('pets/photo', { body: { id: '1' } });
  expect(body.content[1]).toEqual({ type: 'image', data: 'UE5H', mimeType: 'image/png' });
  expect(service.requests.at(-1).headers.accept).toMatch(/^image\/png/);
});

test('the generated types describe arguments and results', async () => {
  project.write({
    'use.ts': `import type { PetsAddInput, PetsListOutput } from './generated/types.js';
      export const name = (result: PetsListOutput): string | undefined => result.body?.[0]?.name;
      // @ts-expect-error The id is read-only.
      export const input: PetsAddInput = { name: 'Rex', id: 1 };`,
  });
  expect(await typecheck(project, ['generated', 'use.ts'])).toBe('');
});
