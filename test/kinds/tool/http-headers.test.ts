import { expect, test } from 'vitest';
import { startService } from '../../providers/support/remote.js';
import { compileFiles } from '../../support/compile.js';
import { serveProject } from '../../support/serve.js';

const manifest = (headers, more = '') => `id: save
description: Saves a page.
defaultConfiguration: { enabled: true }
permission: []
http:
  method: PUT
  url: \${BASE}/pages
  headers: ${headers}
inputSchema:
  type: object
  properties: { etag: { type: string }, text: { type: string }${more} }
`;

test('an argument that a header names is sent there, as text and nowhere else', async () => {
  const service = await startService((_, response) => response.end());
  const headers = `{ If-Match: '"{etag}"', X-Options: '{"a":1}', Authorization: 'Bearer \${TOKEN}' }`;
  const { project, problems } = await compileFiles({ 'tools/save.tool.yml': manifest(headers) });
  expect(problems()).toEqual([]);
  const { http } = await serveProject(project, { env: { BASE: service.origin, TOKEN: '{etag}' } });
  const sent = async (body) => {
    expect((await http('save', { body })).status).toBe(200);
    return service.requests.at(-1);
  };
  expect(await sent({ etag: '${TOKEN}', text: 'a' })).toMatchObject({
    headers: { 'if-match': '"${TOKEN}"', 'x-options': '{"a":1}', authorization: 'Bearer {etag}' },
    body: '{"text":"a"}',
  });
  expect((await sent({ text: 'a' })).headers).not.toHaveProperty('if-match');
  for (const etag of ['a\r\nX-Admin: 1', ' a', 'é']) {
    expect((await http('save', { body: { etag } })).body).toMatchObject({
      code: 'invalid_argument',
      message: expect.stringContaining('goes in the header If-Match'),
    });
  }
  expect(service.requests).toHaveLength(2);
});

test('a placeholder that names no argument, and a value that would be rounded, are reported', async () => {
  const id = ', id: { type: integer, default: 1234567890123456789, maximum: 9223372036854775807 }';
  const { problems } = await compileFiles({ 'tools/save.tool.yml': manifest(`{ If-Match: '{etga}' }`, id) });
  expect(problems()).toMatchObject([
    { code: 'placeholder-unknown', at: "'{etga}'", hint: 'Did you mean `etag`?' },
    { code: 'number-inexact', at: '1234567890123456789' },
  ]);
});
