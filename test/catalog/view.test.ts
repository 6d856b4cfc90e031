import { describe, expect, test, vi } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, keyWith, rpc } from '../support/gateway.js';
import { ERAS, textOf } from '../support/mcp.js';
import { objectSchema, registryOf, toolAt } from '../support/registry.js';

const store = await openStore(':memory:');
const visible = [
  toolAt('billing', { description: 'A summary of the account.' }),
  toolAt('billing/invoice/send', { description: 'Emails an invoice to the customer.' }),
  toolAt('billing/refund', {
    description: 'Pays back an invoice.',
    inputSchema: objectSchema({ chargeId: { type: 'string' } }),
  }),
  toolAt('mine', { checkAccess: async (account) => account.hasPermission('own') }),
];
const hidden = [
  toolAt('billing/invoice/void', { description: 'Voids an invoice. Invoice, invoice.', permissions: ['own', 'void'] }),
  toolAt('billing/secret', { description: 'A denied invoice.' }),
  toolAt('billing/refused', { checkAccess: () => false }),
  toolAt('billing/truthy', { checkAccess: () => 'yes' }),
  toolAt('billing/throws', { checkAccess: () => Promise.reject(new Error('down')) }),
  toolAt('billing/hangs', { timeoutMs: 5, checkAccess: () => new Promise(() => {}) }),
  toolAt('billing/old/export'),
  toolAt('doors/open', { provider: { kind: 'device', device: 'lobby' } }),
];
const nodes = [
  { path: 'billing/invoice', description: 'Invoices.' },
  { path: 'doors', description: 'The doors.' },
];
await store.setMounted('billing/old', false);
const { key } = await keyWith(store, ['billing/**', 'mine', '!billing/sec*'], { permissions: ['own'] });
const registry = { search: true, nodes };
const whole = gatewayOf([...visible, ...hidden], { store, registry });

test.each(ERAS)('%s lists what the key allows, in order', async (era) => {
  const expected = [...visible.map((tool) => tool.wireName), 'tb_help', 'tb_list_nodes', 'tb_search'];
  expect(await (await whole.connect(era, { key })).names()).toEqual(expected);
});

test.each(['full', 'compact'])(
  'with a %s listing, hidden tools and missing ones get the same answers',
  async (listing) => {
    const full = gatewayOf([...visible, ...hidden], { store, registry: { ...registry, listing } });
    const bare = gatewayOf(visible, { store, registry: { ...registry, listing, nodes: nodes.slice(0, 1) } });
    const control = (name, input) => ['~mcp', rpc(ERAS[1], 'tools/call', { name, arguments: input })];
    const paths = ['', 'billing', 'billing/invoice', 'billing/old', 'doors', ...hidden.map((tool) => tool.path)];
    const requests = [
      ['~describe'],
      ['~search', { body: { query: 'invoice doors' } }],
      ['~mcp', rpc(ERAS[0], 'tools/list')],
      control('tb_search', { query: 'invoice', limit: 2 }),
      control('tb_device_operations', { action: 'list' }),
      ...hidden.map(({ wireName }) => control(wireName, { wrong: true })),
      ...paths.flatMap((path) => [
        [path, { body: { wrong: true } }],
        [path, { body: '{' }],
        [`${path}/~help`],
        [`${path}/~tree`],
        ...['tb_help', 'tb_list_nodes', 'tb_call'].map((name) => control(name, { path })),
      ]),
    ];
    for (const [path, request] of requests) {
      const [left, right] = [await full.http(path, { ...request, key }), await bare.http(path, { ...request, key })];
      expect([left.status, left.body], path).toEqual([right.status, right.body]);
      expect(left.status).toBeLessThan(500);
      expect(left.status).not.toBe(401);
    }
  },
);

test('the tree nests, counts and stops at a depth', async () => {
  const tool = (path) => ({
    kind: 'tool',
    path,
    description: expect.any(String),
    wireName: path.replace('/', '__'),
    callable: true,
  });
  expect((await whole.http('~tree?depth=2', { key })).body).toEqual({
    kind: 'node',
    path: '',
    tools: 4,
    children: [
      {
        ...tool('billing'),
        tools: 2,
        children: [
          { kind: 'node', path: 'billing/invoice', description: 'Invoices.', tools: 1 },
          tool('billing/refund'),
        ],
      },
      tool('mine'),
    ],
  });
});

test('help gives the path, wire name, schemas, hints and delivery, over MCP and HTTP', async () => {
  const { body } = await whole.http('billing/refund/~help', { key });
  const { path, wireName, inputSchema, annotations, delivery } = visible[2];
  expect(body).toMatchObject({ path, wireName, inputSchema, annotations, delivery });
  const client = await whole.connect(ERAS[0], { key });
  expect((await client.call('tb_help', { path: '/billing/refund/' })).structuredContent).toEqual(body);
  expect(textOf(await client.call('tb_list_nodes', { depth: 0 }))).toBe(
    'invalid_argument: `depth` must be at least 1.',
  );
});

test.each([
  ['invoice', ['billing/invoice/send', 'billing/refund']],
  ['refnd', ['billing/refund']],
  ['charge', ['billing/refund']],
  ['constructor __proto__', []],
])('a search for %j is ranked', async (query, paths) => {
  const { body } = await whole.http('~search', { key, body: { query } });
  expect(body.results.map((result) => result.path)).toEqual(paths);
});

test('without `search`, there is none, and ~describe says so', async () => {
  const { http, connect } = gatewayOf(visible);
  expect((await http('~describe')).body).toMatchObject({ name: 'acme', search: false, listing: 'full', tools: 3 });
  expect((await whole.http('~describe', { key })).body).toMatchObject({ search: true, tools: 4 });
  expect((await http('~search', { body: { query: 'a' } })).status).toBe(404);
  await expect((await connect(ERAS[0])).call('tb_search', { query: 'a' })).rejects.toMatchObject({ code: -32602 });
});

test.each(ERAS)('a compact listing reaches every tool through tb_call in %s', async (era) => {
  const { connect, logs } = gatewayOf(visible, { registry: { listing: 'compact' } });
  const client = await connect(era);
  expect(await client.names()).toEqual(['tb_help', 'tb_list_nodes', 'tb_call']);
  expect(textOf(await client.call('tb_call', { path: 'billing/refund', arguments: { chargeId: null } }))).toBe(
    'billing/refund',
  );
  expect(textOf(await client.call('tb_call', { path: 'billing/refund', arguments: { chargeId: 1 } }))).toMatch(
    /^invalid_argument: `chargeId`/,
  );
  expect(logs.map(({ path, outcome }) => `${path} ${outcome}`)).toEqual([
    'billing/refund ok',
    'billing/refund invalid_argument',
  ]);
});

test('a key that may only read sees a tool on plain HTTP alone', async () => {
  const reader = await keyWith(store, ['billing/refund:read', 'billing:call']);
  expect((await whole.http('billing/refund/~help', reader)).body.callable).toBe(false);
  expect((await whole.http('billing/refund', { ...reader, body: {} })).status).toBe(403);
  expect((await whole.http('billing', { ...reader, body: {} })).status).toBe(404);
  const client = await whole.connect(ERAS[1], reader);
  expect(textOf(await client.call('tb_help', { path: 'billing/refund' }))).toMatch(/^not_found/);
});

test('checkAccess is asked on every request, and a call asks only its own, once', async () => {
  const [first, second] = [vi.fn(() => true), vi.fn(() => true)];
  const guarded = [toolAt('a', { checkAccess: first }), toolAt('b', { checkAccess: second })];
  const client = await gatewayOf(guarded).connect(ERAS[0]);
  await client.call('a', {});
  expect([first.mock.calls.length, second.mock.calls.length]).toEqual([1, 0]);
  expect(await client.names()).toContain('b');
  second.mockReturnValue(false);
  expect(await client.names()).not.toContain('b');
});

describe('takes effect on the next request:', () => {
  test('setRegistry', async () => {
    const { gateway, connect } = gatewayOf([toolAt('old')]);
    const client = await connect(ERAS[1]);
    expect(await client.names()).toContain('old');
    gateway.setRegistry(registryOf([toolAt('new')]));
    expect(() => gateway.setRegistry(registryOf([], { contract: 9 }))).toThrow(/contract 9/);
    expect(await client.names()).toEqual(['new', 'tb_help', 'tb_list_nodes']);
    await expect(client.call('old', {})).rejects.toMatchObject({ code: -32602 });
  });

  test('an expiry', async () => {
    const brief = await keyWith(store, ['**']);
    expect((await whole.http('~describe', brief)).status).toBe(200);
    await store.updateKey(brief.id, { expiresAt: Date.now() - 1000 });
    const refused = await whole.http('~describe', brief);
    expect([refused.status, refused.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
  });

  test.each([{}, { localAccount: {} }])('a store that cannot be read, which denies (%j)', async (options) => {
    const failing = await openStore(':memory:');
    const caller = await keyWith(failing, ['**']);
    const { http } = gatewayOf(visible, { store: failing, ...options });
    expect((await http('billing', { ...caller, body: {} })).status).toBe(200);
    await failing.close();
    expect(await http('billing', { ...caller, body: {} })).toMatchObject({
      status: 503,
      body: { code: 'unavailable' },
    });
  });
});
