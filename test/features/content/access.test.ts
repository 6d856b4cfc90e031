import { describe, expect, test } from 'vitest';
import { defineHost, result, ToolError } from '../../../runtime/authoring/index.js';
import { createTestClient } from '../../../runtime/testing.js';
import { promptAt, resourceAt } from '../../support/content.js';
import { gatewayOf, rpc } from '../../support/gateway.js';
import { ERAS } from '../../support/mcp.js';
import { registryOf, toolAt } from '../../support/registry.js';

const topic = [{ name: 'topic', required: false, choices: ['hidden'] }];
const open = {
  resources: [resourceAt('open/page', 'open://{slug}')],
  prompts: [promptAt('open/ask', { arguments: topic })],
};
const withSecrets = (fields) => ({
  resources: [
    ...open.resources,
    resourceAt('secret/file', 'secret://file', fields),
    resourceAt('secret/page', 'secret://pages/{slug}', { list: () => [{ uri: 'secret://pages/a' }], ...fields }),
  ],
  prompts: [...open.prompts, promptAt('secret/ask', { arguments: topic, ...fields })],
});
const allow = { effect: 'allow', glob: '**', actions: ['read', 'call'] };
const identity = (...scopes) => ({ id: 'ci', name: 'CI', scopes: [allow, ...scopes], permissions: [] });
const serve = (registry, ...scopes) =>
  gatewayOf([toolAt('open/tool')], {
    registry: { search: true, ...registry },
    authenticate: () => identity(...scopes),
  });
const hostOf = (definition) => ({ options: {}, load: async () => ({ default: defineHost(definition) }) });

const REQUESTS = [
  ...ERAS.flatMap((era) => [
    ...['resources/list', 'resources/templates/list', 'prompts/list'].map((method) => rpc(era, method)),
    ...['secret://file', 'secret://pages/a'].map((uri) => rpc(era, 'resources/read', { uri })),
    rpc(era, 'prompts/get', { name: 'secret__ask' }),
    rpc(era, 'completion/complete', {
      ref: { type: 'ref/prompt', name: 'secret__ask' },
      argument: { name: 'topic', value: '' },
    }),
    rpc(era, 'completion/complete', {
      ref: { type: 'ref/resource', uri: 'secret://pages/{slug}' },
      argument: { name: 'x', value: '' },
    }),
  ]).map((request) => ['~mcp', request]),
  ...['~tree', '~describe', '~resources', 'secret/~help', 'secret/ask/~help'].map((route) => [route]),
  ['~search', { body: { query: 'secret entry' } }],
  ['~read', { body: { uri: 'secret://file' } }],
  ...['page/~read', 'ask/~get', 'ask/~complete'].map((route) => [`secret/${route}`, { body: { wrong: 1 } }]),
];
const answersOf = ({ http }) =>
  Promise.all(
    REQUESTS.map(async ([route, request]) => {
      const { status, body } = await http(route, request);
      return [route, status, JSON.stringify(body, (key, value) => (/requestId$/.test(key) ? undefined : value))];
    }),
  );

describe('a hidden entry gets the answers of an absent one', () => {
  test.each([
    ['a scope', () => serve(withSecrets(), { effect: 'deny', glob: 'secret/**', actions: ['read'] })],
    ['a permission', () => serve(withSecrets({ permissions: ['see secrets'] }))],
    ['checkAccess', () => serve(withSecrets({ checkAccess: () => false }))],
    [
      'configure',
      () => serve({ ...withSecrets(), host: hostOf({ configure: ({ path }) => !path.startsWith('secret') }) }),
    ],
  ])('when %s hides it', async (_how, make) => {
    expect(await answersOf(make())).toEqual(await answersOf(serve(open)));
  });

  test('and a visible one does not', async () => {
    const [shown, absent] = await Promise.all([answersOf(serve(withSecrets())), answersOf(serve(open))]);
    expect(shown.filter((answer, at) => answer[2] === absent[at][2])).toEqual([]);
  });
});

test('a key that may only read sees the help, and not the content', async () => {
  const { http } = serve(withSecrets(), { effect: 'deny', glob: 'secret/**', actions: ['call'] });
  expect((await http('secret/page/~help')).body).toMatchObject({
    kind: 'resource',
    uri: 'secret://pages/{slug}',
    isTemplate: true,
    callable: false,
    inputSchema: { required: ['slug'] },
  });
  expect((await http('~read', { body: { uri: 'secret://file' } })).status).toBe(403);
  expect((await http('secret/ask/~complete', { body: { argument: 'topic' } })).status).toBe(403);
  expect((await http('~mcp', rpc(ERAS[0], 'resources/read', { uri: 'secret://file' }))).body.error.code).toBe(-32002);
});

test('the tree counts each kind apart, search finds an argument, and the control tools show only tools', async () => {
  const { http, connect } = serve(withSecrets());
  const counts = { tools: 1, resources: 3, prompts: 2 };
  expect((await http('~tree?depth=1')).body).toMatchObject({ ...counts, children: [{}, { tools: 0, resources: 2 }] });
  expect((await http('~describe')).body).toMatchObject(counts);
  const { results } = (await http('~search', { body: { query: 'topic' } })).body;
  expect(results.map(({ kind }) => kind)).toEqual(['prompt', 'prompt']);
  const { structuredContent } = await (await connect(ERAS[0])).call('tb_list_nodes', {});
  expect(JSON.stringify(structuredContent)).not.toMatch(/resource|prompt|secret/);
});

test('middleware sees reads, prompts, lists and completions, and may change or replace their results', async () => {
  const seen = [];
  const middleware = async ({ kind, path, action, input }, next) => {
    seen.push([kind, path, action]);
    if (input.slug === 'refused') throw new ToolError('Refused.');
    if (input.slug === 'cached') return Uint8Array.of(0);
    if (input.topic) return 'Replaced.';
    return result({ ...(await next()), _meta: { changed: true } });
  };
  const { http } = serve({ ...withSecrets(), host: hostOf({ middleware: [middleware] }) });
  const read = async (slug) => (await http('open/page/~read', { body: { slug } })).body;
  const get = async (body) => (await http('open/ask/~get', { body })).body.messages[0].content.text;
  expect((await read('a')).contents).toMatchObject([{ uri: 'open://a', text: 'open/page' }]);
  expect((await read('cached')).contents).toMatchObject([{ uri: 'open://cached', blob: 'AA==' }]);
  expect(await read('refused')).toMatchObject({ code: 'tool_error', message: 'Refused.' });
  expect([await get({}), await get({ topic: 'hidden' })]).toEqual(['open/ask', 'Replaced.']);
  expect((await http('~resources')).body.resources).toHaveLength(2);
  expect((await http('open/ask/~complete', { body: { argument: 'topic' } })).body.values).toEqual(['hidden']);
  expect(seen.slice(-3)).toEqual([
    ['prompt', 'open/ask', undefined],
    ['resource', 'secret/page', 'list'],
    ['prompt', 'open/ask', 'complete'],
  ]);
});

test("reads count against the key's limit of running calls", async () => {
  const resources = [resourceAt('slow', 'slow://one', { read: () => new Promise(() => {}), timeoutMs: 100 })];
  const { http } = gatewayOf([], { registry: { resources }, limits: { maxConcurrentCalls: 1 } });
  const replies = await Promise.all([1, 2].map(() => http('slow/~read', { body: {} })));
  expect(replies.map(({ status }) => status).sort()).toEqual([429, 504]);
});

test('the test client reads and gets, with every permission', async () => {
  const client = createTestClient(registryOf([], withSecrets({ permissions: ['see secrets'] })));
  expect((await client.read('secret/page', { slug: 'a' })).contents[0].uri).toBe('secret://pages/a');
  expect((await client.readUri('secret://file')).contents[0].text).toBe('secret/file');
  expect((await client.getPrompt('secret/ask')).messages[0].content.text).toBe('secret/ask');
  await expect(client.read('secret/ask')).rejects.toMatchObject({ code: 'not_found' });
  await client.close();
});
