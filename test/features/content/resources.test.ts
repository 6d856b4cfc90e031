import { describe, expect, test } from 'vitest';
import { content, ToolError } from '../../../runtime/authoring/index.js';
import { resourceAt } from '../../support/content.js';
import { gatewayOf, rpc } from '../../support/gateway.js';
import { ERAS } from '../../support/mcp.js';

const echo = (variables) => variables;
const resources = [
  resourceAt('docs/readme', 'docs://readme', { read: () => '# Hello', mimeType: 'text/markdown', title: 'Read me' }),
  resourceAt('docs/logo', 'docs://logo', { read: () => Uint8Array.of(0, 255), mimeType: 'image/png' }),
  resourceAt('docs/page', 'docs://pages/{slug}', {
    read: ({ slug }) => (slug === 'gone' ? undefined : `Page ${slug}`),
    list: () => [{ uri: 'docs://pages/intro', title: 'Intro' }],
    complete: { slug: (prefix) => Array.from({ length: 150 }, (_, at) => `${prefix}${at}`) },
  }),
  resourceAt('docs/search', 'docs://search/{+where}{?q,lang}', { read: echo }),
  resourceAt('docs/parts', 'docs://parts', {
    read: () => content([{ type: 'resource', resource: { uri: 'docs://parts/1', text: 'One' } }]),
    _meta: { ui: { prefersBorder: true } },
  }),
  resourceAt('bad/refusing', 'bad://refusing', { read: () => Promise.reject(new ToolError('Not today.')) }),
  resourceAt('bad/broken', 'bad://broken', { read: () => Promise.reject(new Error('password=1')) }),
  resourceAt('bad/slow', 'bad://slow', { read: () => new Promise(() => {}), timeoutMs: 20 }),
  resourceAt('bad/large', 'bad://large', { read: () => 'é'.repeat(501) }),
];
const { connect, http, logs } = gatewayOf([], { registry: { resources }, limits: { maxResponseBytes: 1000 } });

describe.each(ERAS)('a %s client', async (era) => {
  const { client } = await connect(era);
  const read = async (uri) => (await client.readResource({ uri })).contents;
  const errorOf = async (uri) => (await http('~mcp', rpc(era, 'resources/read', { uri }))).body.error;

  test('is told of the capabilities that the registry has', () => {
    expect(client.getServerCapabilities()).toMatchObject({ resources: {}, completions: {} });
    expect(client.getServerCapabilities().prompts).toBeUndefined();
  });

  test('lists resources, with those that a template lists, and templates', async () => {
    const listed = (await client.listResources()).resources.filter(({ uri }) => uri.startsWith('docs:'));
    expect(listed).toMatchObject([
      { uri: 'docs://logo', name: 'docs__logo' },
      { uri: 'docs://pages/intro', name: 'docs://pages/intro', title: 'Intro' },
      { uri: 'docs://parts' },
      { uri: 'docs://readme', title: 'Read me', mimeType: 'text/markdown' },
    ]);
    const { resourceTemplates } = await client.listResourceTemplates();
    expect(resourceTemplates.map(({ uriTemplate }) => uriTemplate)).toEqual([
      'docs://pages/{slug}',
      'docs://search/{+where}{?q,lang}',
    ]);
  });

  test('reads text, bytes, data and blocks', async () => {
    expect(await read('docs://readme')).toEqual([{ uri: 'docs://readme', mimeType: 'text/markdown', text: '# Hello' }]);
    expect(await read('docs://logo')).toEqual([{ uri: 'docs://logo', mimeType: 'image/png', blob: 'AP8=' }]);
    expect(await read('docs://search/a')).toMatchObject([{ mimeType: 'application/json', text: '{"where":"a"}' }]);
    expect(await read('docs://parts')).toEqual([
      { uri: 'docs://parts/1', text: 'One', _meta: { ui: { prefersBorder: true } } },
    ]);
    expect(logs.at(-1)).toMatchObject({ event: 'call', path: 'docs/parts', via: 'mcp', outcome: 'ok' });
  });

  test('has variables decoded once, and query variables in any order', async () => {
    expect((await read('docs://pages/a%2520b%20%C3%A9'))[0].text).toBe('Page a%20b é');
    const [{ text }] = await read('docs://search/a/b?lang=en&q=1+1%3D2');
    expect(JSON.parse(text)).toEqual({ where: 'a/b', lang: 'en', q: '1+1=2' });
  });

  test.each([
    'docs://nothing',
    'docs://pages/gone',
    'docs://pages/%E0',
    'docs://search/a?x=1',
    'docs://search/a?q=1&q=2',
  ])("gets its era's code for the missing %s", async (uri) => {
    const code = era < '2026' ? -32002 : -32602;
    expect(await errorOf(uri)).toEqual({ code, message: `Resource not found: ${uri}`, data: { uri } });
    expect(logs.at(-1).outcome).toBe('not_found');
  });

  test.each([
    ['refusing', 'tool_error: Not today.'],
    ['broken', 'internal: The resource failed. The cause is in the log.'],
    ['slow', 'timeout: The resource did not finish within its limit of 20 ms.'],
    ['large', 'tool_error: The resource is larger than the limit of 1000 bytes.'],
  ])('is told why the %s resource failed', async (name, message) => {
    expect(await errorOf(`bad://${name}`)).toMatchObject({ code: -32603, message });
  });

  test('completes a variable, with at most 100 values', async () => {
    const ref = { type: 'ref/resource', uri: 'docs://pages/{slug}' };
    const { completion } = await client.complete({ ref, argument: { name: 'slug', value: 'in' } });
    expect(completion).toEqual({
      values: Array.from({ length: 100 }, (_, at) => `in${at}`),
      total: 150,
      hasMore: true,
    });
    await expect(client.complete({ ref, argument: { name: 'other', value: '' } })).rejects.toThrow(
      'no argument "other"',
    );
  });
});

test.each([
  ['resources/list', {}],
  ['resources/templates/list', {}],
  ['resources/read', { uri: 'docs://readme' }],
])('%s says that its answer is for this caller alone', async (method, params) => {
  expect((await http('~mcp', rpc(ERAS[1], method, params))).body.result).toMatchObject({
    ttlMs: 0,
    cacheScope: 'private',
  });
});

test('pages hold each resource once, across fixed resources and a long list', async () => {
  const many = Array.from({ length: 700 }, (_, at) => resourceAt(`r/${at}`, `r://${at}`));
  const list = () => Array.from({ length: 600 }, (_, at) => ({ uri: `t://${at}` }));
  const paged = gatewayOf([], { registry: { resources: [...many, resourceAt('r/5a', 't://{id}', { list })] } });
  const pages = [];
  let cursor;
  do {
    const { result } = (await paged.http('~mcp', rpc(ERAS[0], 'resources/list', { cursor }))).body;
    pages.push(result.resources.map(({ uri }) => uri));
    cursor = result.nextCursor;
  } while (cursor);
  expect(pages.map(({ length }) => length)).toEqual([500, 500, 300]);
  expect(new Set(pages.flat()).size).toBe(1300);
  const { error } = (await paged.http('~mcp', rpc(ERAS[0], 'resources/list', { cursor: 'x' }))).body;
  expect(error).toMatchObject({ code: -32602, message: expect.stringContaining('cursor') });
});

test('a listed URI that its template cannot read is a fault of the project', async () => {
  const wrong = gatewayOf([], {
    registry: { resources: [resourceAt('t', 't://{id}', { list: () => [{ uri: 'u://1' }] })] },
  });
  expect((await wrong.http('~resources')).status).toBe(500);
  expect(wrong.logs.at(-1).cause).toContain('"u://1", which does not fit t://{id}');
});

test('plain HTTP reads by URI or by path, and the URI that it gives reads the same', async () => {
  const variables = { where: 'a b/c?', q: '50% & more' };
  const { contents } = (await http('docs/search/~read', { body: variables })).body;
  expect(contents).toMatchObject([{ uri: 'docs://search/a%20b/c%3F?q=50%25%20%26%20more' }]);
  expect(JSON.parse(contents[0].text)).toEqual(variables);
  expect((await http('~read', { body: { uri: contents[0].uri } })).body).toEqual({ contents });
  expect((await http('docs/page/~read', { body: {} })).status).toBe(400);
  expect((await http('docs/page/~read', { body: { slug: 'gone' } })).status).toBe(404);
  expect((await http('~read', { body: {} })).status).toBe(400);
  expect((await http('docs/page/~complete', { body: { argument: 'slug' } })).body.total).toBe(150);
});

test("the answers given for one resource's questions are not taken for another's", async () => {
  const read = (_, gateway) => gateway.roots('folders');
  const asking = gatewayOf([], {
    registry: { resources: ['a', 'b'].map((name) => resourceAt(name, `${name}://one`, { read })) },
  });
  const round = async (params) =>
    (await asking.http('~mcp', rpc(ERAS[1], 'resources/read', params, { roots: {} }))).body;
  const { requestState } = (await round({ uri: 'a://one' })).result;
  const answered = { requestState, inputResponses: { folders: { roots: [] } } };
  expect((await round({ uri: 'b://one', ...answered })).error.data.reason).toBe('invalid_request_state');
  expect((await round({ uri: 'a://one', ...answered })).result.contents[0].text).toBe('[]');
});

test('a fixed URI is also read by its normal form, unless another resource has that', async () => {
  const uris = ['file://readme', 'MyApp://one', 'https://a.example', 'https://a.example/'];
  const own = gatewayOf([], {
    registry: { resources: uris.map((uri, at) => resourceAt(`r${at}`, uri, { read: () => uri })) },
  });
  const textAt = async (uri) => (await own.http('~read', { body: { uri } })).body.contents[0].text;
  const normal = ['file://readme/', 'myapp://one', 'https://a.example', 'https://a.example/'];
  expect(await Promise.all(normal.map(textAt))).toEqual(uris);
});
