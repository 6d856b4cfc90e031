import { afterAll, describe, expect, test } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, keyWith } from '../support/gateway.js';
import { toolAt } from '../support/registry.js';

const store = await openStore(':memory:');
afterAll(() => store.close());
const tools = [
  toolAt('billing/get'),
  toolAt('billing/refund', { permissions: ['refund'] }),
  toolAt('billing/vip', { checkAccess: ({ name }) => name === 'vip' }),
  toolAt('door/open', { delivery: 'mailbox', provider: { kind: 'device', device: 'lobby' } }),
];
const { http } = gatewayOf(tools, { store, allowedOrigins: ['https://app.example.com'] });
const operator = await keyWith(store, [], { name: 'root', operator: true });
const admin = (path, body, more) => http(`~admin/${path}`, { key: operator.key, body, ...more });
const create = async (fields) => (await admin('keys', { name: 'agent', ...fields })).body;
const latestRecord = async () => (await admin('audit?limit=1')).body.records[0];

describe('who may use the routes', () => {
  const requests = [
    ...[
      'keys',
      `keys/${operator.id}`,
      `keys/${operator.id}/preview`,
      'mounts',
      'devices',
      'devices/lobby',
      'audit',
      'x',
    ].map((path) => [path]),
    ['keys', { name: 'mine', operator: true }],
    [`keys/${operator.id}`, { operator: false }],
    [`keys/${operator.id}/revoke`, {}],
    ['preview', { allow: ['**'] }],
    ['mounts', { path: '/', mounted: false }],
  ];
  const statusesOf = async (send, more) => {
    const before = await latestRecord();
    const answers = await Promise.all(requests.map(([path, body]) => send(`~admin/${path}`, { body, ...more })));
    expect(await latestRecord()).toEqual(before);
    return [...new Set(answers.map(({ status }) => status))];
  };

  test('no scope or permission makes an operator, and an operator gains no tool', async () => {
    const { key } = await keyWith(store, ['**:read,call,admin'], { permissions: ['operator'] });
    expect(await statusesOf(http, { key })).toEqual([403]);
    expect(await statusesOf(http)).toEqual([401]);
    expect((await http('~describe', { key })).body).not.toHaveProperty('operator');
    expect((await http('~describe', { key: operator.key })).body.operator).toBe(true);
    expect((await http('billing/get', { key: operator.key, body: {} })).status).toBe(404);
  });

  test.each([
    ['the local account', { localAccount: {} }],
    [
      "a host's identity",
      { authenticate: () => ({ id: operator.id, name: 'x', scopes: [], permissions: [], operator: true }) },
    ],
  ])("%s is no operator, and an operator's key works beside it", async (_, options) => {
    const other = gatewayOf(tools, { store, ...options });
    expect(await statusesOf(other.http)).toEqual([401]);
    expect((await other.http('~describe')).body).not.toHaveProperty('operator');
    expect((await other.http('~admin/mounts', { key: operator.key })).status).toBe(200);
  });

  test('a gateway without a store has no operator', async () => {
    expect(await statusesOf(gatewayOf(tools).http, { key: operator.key })).toEqual([401]);
  });

  test("another site's page is refused, even from an allowed origin", async () => {
    const from = (origin, site) => ({ key: operator.key, headers: { origin, 'sec-fetch-site': site } });
    expect(await statusesOf(http, from('https://app.example.com', 'cross-site'))).toEqual([403]);
    expect(await statusesOf(http, from('https://app.example.com', 'same-site'))).toEqual([403]);
    expect(await statusesOf(http, { key: operator.key, headers: { origin: 'https://other.example' } })).toEqual([403]);
    expect((await admin('keys', undefined, from('http://localhost', 'same-origin'))).status).toBe(200);
  });

  test('the right ends with the next request', async () => {
    const { key, secret } = await create({ operator: true });
    expect((await admin('keys', undefined, { key: secret })).status).toBe(200);
    await admin(`keys/${key.id}`, { operator: false });
    expect(await statusesOf(http, { key: secret })).toEqual([403]);
  });
});

test('a key is created, used, changed and revoked, and each change is on record', async () => {
  const grant = { allow: ['billing/**'], deny: ['billing/vip'], rate: '100/min', expires: '1d' };
  const { key, secret, warnings } = await create(grant);
  expect(key).toMatchObject({ state: 'active', allow: ['billing/**:read,call'], rate: '100/min', operator: false });
  expect([warnings, key.lastUsedAt]).toEqual([[], undefined]);
  const call = async () => (await http('billing/get', { key: secret, body: {} })).status;
  expect(await call()).toBe(200);
  const { lastUsedAt } = (await admin(`keys/${key.id}`)).body.key;
  expect(Math.abs(Date.parse(lastUsedAt) - Date.now())).toBeLessThan(60_000);

  const changed = await admin(`keys/${key.id}`, { allow: ['billing'], rate: null, expires: null });
  expect(changed.body).toEqual({
    key: { ...key, allow: ['billing:read,call'], rate: undefined, expiresAt: undefined, lastUsedAt },
    warnings: [expect.stringMatching(/^allow 'billing' matches no tool.*'billing\/\*\*'/)],
  });
  expect(await call()).toBe(404);

  for (const _ of [1, 2]) expect((await admin(`keys/${key.id}/revoke`, '')).body.key.state).toBe('revoked');
  expect(await call()).toBe(401);
  expect((await admin(`keys/${key.id}`, { allow: ['**'] })).status).toBe(409);

  const first = (await admin('audit?limit=2')).body;
  const second = (await admin(`audit?limit=1&cursor=${first.nextCursor}`)).body;
  const by = { target: key.id, actor: { via: 'route', keyId: operator.id, name: 'root' } };
  expect([...first.records, ...second.records]).toMatchObject([
    { ...by, action: 'key.revoke' },
    { ...by, action: 'key.update', changes: { allow: ['billing:read,call'], rate: null, expiresAt: null } },
    { ...by, action: 'key.create', changes: { name: 'agent', rate: '100/min', expiresAt: key.expiresAt } },
  ]);
  expect(JSON.stringify([(await admin('keys')).body, (await admin('audit')).body])).not.toContain(secret.slice(4));
});

test('of two changes to different lists at once, one is refused, and neither is lost in silence', async () => {
  const { key } = await create({ allow: ['billing/get'] });
  const changes = [{ deny: ['billing/vip'] }, { allow: ['billing/**'] }];
  const answers = await Promise.all(changes.map((change) => admin(`keys/${key.id}`, change)));
  expect(answers.map(({ status }) => status)).toEqual([200, 409]);
  expect((await admin(`keys/${key.id}`)).body.key).toEqual(answers[0].body.key);
  expect((await latestRecord()).changes.allow).toEqual(['billing/get:read,call']);
  expect((await admin(`keys/${key.id}`, changes[1])).body.key).toMatchObject({
    allow: ['billing/**:read,call'],
    deny: answers[0].body.key.deny,
  });
});

test("a preview agrees with the key's own tree", async () => {
  const grant = { allow: ['billing/**', 'door/**:read'] };
  const { key, secret } = await create(grant);
  const leaves = (node) => (node.kind === 'node' ? node.children.flatMap(leaves) : [[node.path, node.callable]]);
  const pairs = ({ body }) => body.entries.map(({ path, callable }) => [path, callable]);
  const seen = leaves((await http('~tree', { key: secret })).body);
  expect(seen).toEqual([
    ['billing/get', true],
    ['door/open', false],
  ]);
  expect(pairs(await admin(`keys/${key.id}/preview`))).toEqual(seen);

  const before = await latestRecord();
  expect((await admin('preview', { allow: ['billing/**'], permissions: ['refund'] })).body.entries).toMatchObject([
    { path: 'billing/get', hasOwnCheck: false },
    { path: 'billing/refund' },
    { path: 'billing/vip', hasOwnCheck: true },
  ]);
  expect(await latestRecord()).toEqual(before);
  await store.revokeKey(key.id);
  expect(pairs(await admin(`keys/${key.id}/preview`))).toEqual([]);
});

test('a mount takes effect, and only a real change is recorded', async () => {
  const { secret } = await create({ allow: ['**'] });
  const set = async (path, mounted) => (await admin('mounts', { path, mounted })).body;
  expect(await set('/billing/', false)).toEqual({
    path: 'billing',
    changed: true,
    unmounted: ['billing'],
    warnings: [],
  });
  const record = await latestRecord();
  expect(record).toMatchObject({ action: 'unmount', target: 'billing' });
  expect((await http('billing/get', { key: secret, body: {} })).status).toBe(404);
  expect((await set('billing', false)).changed).toBe(false);
  expect((await set('billing/get', true)).warnings).toEqual([expect.stringContaining('billing is unmounted')]);
  expect(await latestRecord()).toEqual(record);
  await set('billing', true);
  expect((await admin('mounts')).body).toEqual({ unmounted: [] });
});

test("devices show with their queues, page by page, and without anybody's arguments", async () => {
  const [caller, device] = [await create({ allow: ['**'] }), await create({ device: 'lobby' })];
  await create({ device: 'spare' });
  const ids = [];
  while (ids.length < 52)
    ids.push(
      (await http('door/open', { key: caller.secret, body: { '~delivery': 'mailbox' } })).body.operation.operationId,
    );
  const poll = { protocol: 1, device: 'lobby', token: 'a'.repeat(32), concurrency: 1, wait: false };
  await http('~device/poll', { key: device.secret, body: { ...poll, earlierTokens: [], holding: [], cancelling: [] } });

  expect((await admin('devices')).body.devices).toMatchObject([
    { id: 'lobby', online: true, queued: 51, claimed: 1, tools: ['door/open'], keys: [device.key.id] },
    { id: 'spare', online: false, queued: 0, tools: [] },
  ]);
  const first = (await admin('devices/lobby')).body;
  const second = (await admin(`devices/lobby?cursor=${first.nextCursor}`)).body;
  expect([...first.operations, ...second.operations].map(({ operationId }) => operationId)).toEqual(ids);
  expect(second.nextCursor).toBeUndefined();
  expect(first.operations[0]).toEqual({
    ...{ operationId: ids[0], path: 'door/open', state: 'claimed', createdAt: expect.any(String) },
    owner: { id: caller.key.id, name: 'agent' },
  });
});

test.each([
  ['keys', { name: 'a', denny: ['x'] }, 400, '"denny" is not a field'],
  ['keys', '{"name":"a","__proto__":{"operator":true}}', 400, '"__proto__" is not a field'],
  ['keys', { name: 'a', allow: 'billing/**' }, 400, '`allow` must be a list of texts'],
  ['keys', { name: 'a', operator: 'false' }, 400, '`operator` must be true or false'],
  ['keys', { name: 'a', rate: '100' }, 400, "rate '100' is not a rate"],
  ['keys', { name: 'a', deny: ['billing/'] }, 400, "deny 'billing/': A glob does not end in a slash"],
  ['keys', { name: 'a', expires: '2001-01-01' }, 400, 'not in the future'],
  ['keys', { name: ' ' }, 400, 'A key needs a name'],
  ['keys', [], 400, 'must be a JSON object'],
  ['keys', '{', 400, 'not valid JSON'],
  [`keys/${operator.id}`, {}, 400, 'Nothing to change'],
  ['keys/key_%00/revoke', {}, 404, 'No key has that id'],
  [`keys/${operator.id}/revoke`, undefined, 405, 'only POST'],
  ['mounts', { path: '', mounted: false }, 400, 'is not a path'],
  ['mounts', { path: 'billing' }, 400, 'Give both'],
  ['devices/%00', undefined, 404, 'no such device'],
  ['audit?limit=0', undefined, 400, '`limit` must be'],
  ['audit?cursor=99999999999999999999', undefined, 400, 'cursor is not valid'],
  ['audit', {}, 405, 'only GET'],
  ['', undefined, 404, 'has keys, mounts, devices and audit'],
])('%s %j is refused with %i, and changes nothing', async (path, body, status, message) => {
  const before = await latestRecord();
  expect(await admin(path, body)).toMatchObject({ status, body: { message: expect.stringContaining(message) } });
  expect(await latestRecord()).toEqual(before);
});
