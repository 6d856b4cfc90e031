import { beforeAll, describe, expect, test } from 'vitest';
import { JSON_TYPE, startService } from '../../providers/support/remote.js';
import { LEAN } from '../../support/compile.js';
import { ERAS } from '../../support/mcp.js';
import { createProject } from '../../support/project.js';
import { serveProject } from '../../support/serve.js';
import { apiFiles, json, text } from './support.js';

const KEY = 'the-secret-key';
const long = { type: 'integer', format: 'int64' };
const responses = { 200: json({ properties: { id: long } }) };
const inPath = (name, schema, more) => ({ name, in: 'path', required: true, schema, ...more });
const reading = (operationId, ...parameters) => ({ get: { operationId, parameters, responses } });
const paths = {
  '/notes': { post: { operationId: 'add', responses } },
  '/notes/{id}': reading('get', inPath('id', long), { name: 'also', in: 'query', schema: { items: long } }),
  '/files/{path}': reading('file', inPath('path', text, { 'x-multi-segment': true })),
  '/v1/{+name}:run': reading('job', inPath('name', text)),
  '/shadow': reading('shadow', { name: 'X_Tenant', in: 'header', schema: text }),
  '/xml': { put: { operationId: 'xml', requestBody: { content: { 'text/xml; charset=ISO-8859-1': {} } } } },
};

let service;
let served;
let answer;

beforeAll(async () => {
  service = await startService((request, response) => answer(response, request));
  const source = { baseUrl: service.origin, query: { appid: '${API_KEY}' }, headers: { 'X-Tenant': 'acme' } };
  served = await serveProject(createProject({ ...LEAN, ...apiFiles({ paths }, source) }), { env: { API_KEY: KEY } });
});

function call(path, body, content = '{}', headers = JSON_TYPE) {
  answer = (response) => response.writeHead(200, headers).end(content);
  return served.http(path, { body });
}

const lastUrl = () => service.requests.at(-1).url.replace(/appid=[\w-]+&?/, '');

test('a 64-bit id from a result can be sent back', async () => {
  const { id } = (await call('add', {}, '{"id":9007199254740993}')).body.body;
  await call('get', { id, also: [1, id] });
  expect(lastUrl()).toBe('/notes/9007199254740993?also=1&also=9007199254740993');
  expect((await call('get', { id: '1x' })).status).toBe(400);
});

test('a path argument keeps its slashes where the document says so', async () => {
  await call('file', { path: 'a b/%2F?/c' });
  expect(lastUrl()).toBe('/files/a%20b/%252F%3F/c?');
  await call('job', { name: 'projects/1' });
  expect(lastUrl()).toBe('/v1/projects/1:run?');
});

test.each(['a/../b', 'a/./b', 'a/.', '/a', 'a//b', '..', ''])('the path %j is refused', async (path) => {
  expect((await call('file', { path })).status).toBe(400);
});

test('no argument sets a configured header under another spelling', async () => {
  expect((await call('shadow', { X_Tenant: 'other' })).status).toBe(400);
});

test('a text body is labelled with the encoding that it has', async () => {
  await call('xml', { body: 'é' });
  expect(service.requests.at(-1)).toMatchObject({ body: 'é', headers: { 'content-type': 'text/xml; charset=utf-8' } });
});

test('a key is taken out of any body, whatever name it is sent under', async () => {
  expect((await call('add', {}, `{"next":"?appid=${KEY}"}`)).body.body).toEqual({ next: '?appid=${API_KEY}' });
  const { unexpectedBody } = (await call('add', {}, KEY, { 'content-type': 'application/octet-stream' })).body;
  expect(atob(unexpectedBody.base64)).toBe('${API_KEY}');
});

test('bytes that are not valid text arrive unchanged', async () => {
  const { body } = await call('add', {}, Buffer.from('"é"', 'latin1'));
  expect(body.unexpectedBody).toEqual({ contentType: 'application/json', base64: btoa('"é"') });
});

const badGzip = (response) => response.writeHead(201, { 'content-encoding': 'gzip' }).end('plain');
const cutShort = (response) => response.writeHead(201, { 'content-length': 9 }).write('{', () => response.destroy());
const seeOther = (response, { method }) => response.writeHead(method === 'POST' ? 303 : 404, { location: '/a' }).end();

describe.each(ERAS)('for a client of %s', (era) => {
  test.each([
    ['is not the gzip that it claims', badGzip, 201],
    ['is cut short', cutShort, 201],
    ['points at a page that fails', seeOther, 303],
  ])('a write whose answer %s has still succeeded', async (_, respond, status) => {
    const { client } = await served.connect(era);
    await client.listTools();
    answer = respond;
    const result = await client.callTool({ name: 'add', arguments: {} });
    expect(result.isError).toBeFalsy();
    expect(result.structuredContent).toMatchObject({ status, unexpectedBody: { notRead: expect.any(String) } });
  });
});

test('a read whose body is lost is an error', async () => {
  answer = badGzip;
  expect((await served.http('get', { body: { id: 1 } })).body.code).toBe('result_unknown');
});
