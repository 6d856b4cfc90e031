import { expect, test } from 'vitest';
import { Core } from '../../runtime/core/core.js';
import { jsonRoute } from '../../runtime/core/json-route.js';
import { features } from '../../runtime/gateway.js';
import { GatewayError } from '../../runtime/shared/errors.js';
import { toFetch } from '../../runtime/transports/fetch-adapter.js';
import { createRouter } from '../../runtime/transports/router.js';
import { requestJson, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { registryOf, toolAt } from '../support/registry.js';

const noteAt = (path) => ({
  kind: 'note',
  path,
  wireName: path,
  description: 'A memo.',
  permissions: [],
  timeoutMs: 100,
});

/** A second kind of entry, with its own provider, route and MCP method, and a step for some tools. */
const notesFeature = (core) => ({
  entries: () => [noteAt('memos/open'), noteAt('memos/secret')],
  steps: [
    { stage: 'provider', isFor: ({ kind }) => kind === 'note', run: async ({ path }) => ({ result: { text: path } }) },
    {
      stage: 'limits',
      isFor: ({ path }) => path === 'limited',
      run: () => Promise.reject(new GatewayError('rate_limited', 'Not now.')),
    },
  ],
  routes: [
    jsonRoute('GET', /^~notes\/(.+)$/, async ({ signal }, view, path) => {
      return (await core.chain.call(view, 'note', path, { via: 'http', signal, answers: '' })).result;
    }),
  ],
  mcp: async () => ({
    name: 'prompts',
    methods: {
      'prompts/list': {
        hasCacheHints: true,
        async answer(view) {
          const notes = (await view.visible('callable')).filter(({ kind }) => kind === 'note');
          return { prompts: notes.map(({ wireName }) => ({ name: wireName })) };
        },
      },
    },
  }),
});

const logs = [];
const scopes = [
  { effect: 'allow', glob: '**', actions: ['read', 'call'] },
  { effect: 'deny', glob: 'memos/secret', actions: ['read'] },
];
const options = {
  registry: registryOf([toolAt('free'), toolAt('limited')], { search: true }),
  authenticate: () => ({ id: 'ci', name: 'CI', scopes, permissions: [] }),
  log: (line) => logs.push(line),
};
const fetch = toFetch(createRouter(new Core(options, (core) => [...features(core), notesFeature(core)])));
const http = (path, request) => requestJson(`http://localhost/${path}`, { ...request, fetch });

test('a new kind of entry gets scopes, the log, the tree and search from the core', async () => {
  expect((await http('~notes/memos/open')).body).toEqual({ text: 'memos/open' });
  expect(logs.at(-1)).toMatchObject({ event: 'call', key: 'ci', path: 'memos/open', outcome: 'ok' });
  expect((await http('~notes/memos/secret')).status).toBe(404);
  const open = { kind: 'note', path: 'memos/open' };
  expect((await http('memos/~tree')).body.children).toMatchObject([open]);
  expect((await http('~search', { body: { query: 'memo' } })).body.results).toMatchObject([open]);
});

test.each(ERAS)('a %s client lists each kind by its own method', async (era) => {
  expect((await http('~mcp', rpc(era, 'prompts/list'))).body.result.prompts).toEqual([{ name: 'memos/open' }]);
  const { tools } = (await http('~mcp', rpc(era, 'tools/list'))).body.result;
  expect(tools.map(({ name }) => name)).toEqual(['free', 'limited', 'tb_help', 'tb_list_nodes', 'tb_search']);
});

test("an entry is not reached through another kind's route", async () => {
  expect((await http('memos/open', { body: {} })).status).toBe(404);
  expect((await http('~notes/free')).status).toBe(404);
});

test('a step runs only for the entries that it is for', async () => {
  expect((await http('limited', { body: {} })).status).toBe(429);
  expect((await http('free', { body: {} })).body).toBe('free');
});
