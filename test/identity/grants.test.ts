import { join } from 'node:path';
import { inspect } from 'node:util';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openStore, runDevice } from '../../runtime/index.js';
import { promptAt, resourceAt } from '../support/content.js';
import { gatewayOf, keyWith, listen, rpc } from '../support/gateway.js';
import { startIssuer } from '../support/issuer.js';
import { ERAS } from '../support/mcp.js';
import { temporaryDirectory } from '../support/project.js';
import { registryOf, toolAt } from '../support/registry.js';

const issuer = await startIssuer();
const tools = [
  toolAt('billing/get', { permissions: ['read invoices'] }),
  toolAt('billing/refund'),
  toolAt('billing/purge'),
  toolAt('billing/guarded', { checkAccess: () => false }),
  toolAt('hr/salaries'),
];
const serve = (grants, registry, options) => gatewayOf(tools, { ...issuer.options({ grants }, registry), ...options });

async function listed({ http }, claims) {
  const { body } = await http('~mcp', { ...rpc(ERAS[1], 'tools/list'), key: await issuer.sign(claims) });
  return body.result.tools.map(({ name }) => name.replace('__', '/')).filter((name) => !name.startsWith('tb_'));
}

afterEach(() => vi.useRealTimers());

describe('what a token sees', () => {
  const gateway = serve([
    { scope: 'read', allow: ['billing/get'], permissions: ['read invoices'] },
    { claims: { groups: ['finance', 'board'] }, allow: ['billing/**'], deny: ['billing/purge'] },
    { scope: 'a b', allow: ['billing/purge'] },
    { claims: { 'realm_access.roles': 'hr', email_verified: true }, allow: ['/hr/**'] },
    { claims: { 'https://acme.example/level': 3 }, allow: ['hr/*'] },
  ]);

  test.each([
    [{}, []],
    [{ scope: 'openid read' }, ['billing/get']],
    [{ scp: ['read'] }, ['billing/get']],
    [{ scope: 'read:all reader' }, []],
    [{ scope: 'a' }, []],
    [{ scope: 'b a' }, ['billing/purge']],
    [{ groups: 'finance' }, ['billing/refund']],
    [{ groups: 'finance-interns' }, []],
    [{ groups: ['x', 'board'], scope: 'read a b' }, ['billing/get', 'billing/refund']],
    [{ realm_access: { roles: ['hr'] }, email_verified: true }, ['hr/salaries']],
    [{ realm_access: { roles: ['hr'] }, email_verified: 'false' }, []],
    [{ 'https://acme.example/level': 3 }, ['hr/salaries']],
    [{ scopes: [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }], permissions: ['read invoices'] }, []],
  ])('%j sees %j', async (claims, paths) => {
    expect(await listed(gateway, claims)).toEqual(paths);
  });

  test('changed grants and mounts apply to a token that was already accepted', async () => {
    const store = await openStore(':memory:');
    const { http, gateway } = serve([{ allow: ['**'] }], {}, { store });
    const key = await issuer.sign();
    const status = async (path) => (await http(path, { key, body: {} })).status;
    expect([await status('hr/salaries'), await status('billing/refund')]).toEqual([200, 200]);
    await store.setMounted('hr', false);
    expect([await status('hr/salaries'), await status('billing/refund')]).toEqual([404, 200]);
    gateway.setRegistry(registryOf(tools, issuer.options({ grants: [{ allow: ['hr/**'] }] }).registry));
    expect(await status('billing/refund')).toBe(404);
  });

  test.each(ERAS)('with %s, a call does not go on if its token expired while the user was asked', async (era) => {
    const ran = vi.fn();
    const requestedSchema = { type: 'object', properties: {} };
    const execute = (_input, { elicit }) => elicit('sure', { message: 'Sure?', requestedSchema }).then(ran);
    const { connect } = gatewayOf([toolAt('ask', { execute })], issuer.options());
    const onElicit = vi.fn(() => {
      vi.setSystemTime(Date.now() + 60_000);
      return { action: 'accept', content: {} };
    });
    const key = await issuer.sign({ exp: Math.floor(Date.now() / 1000) + 60 });
    const { call, client } = await connect(era, { key, onElicit });
    const refused = new Promise((resolve) => {
      client.onerror = resolve;
    });
    expect(String(await Promise.race([refused, call('ask', {}).catch(String)]))).toMatch(/expired|401/);
    expect([onElicit.mock.calls.length, ran.mock.calls.length]).toEqual([1, 0]);
  });

  test('a handler is given nothing that holds the token', async () => {
    const execute = (...given) => inspect(given, { depth: null, showHidden: true, getters: true });
    const { http, logs } = gatewayOf([toolAt('dump', { execute })], issuer.options());
    const key = await issuer.sign();
    const { body } = await http('dump', { key, body: {} });
    expect(JSON.stringify(body)).toContain('#ada');
    expect(JSON.stringify([body, logs])).not.toContain(key.split('.')[2]);
  });
});

describe('step-up', () => {
  const grants = [
    { scope: 'read', allow: ['billing/**:read', 'billing/get'], permissions: ['read invoices'] },
    { scope: 'board', claims: { groups: 'board' }, allow: ['billing/**'] },
    { scope: 'write', allow: ['billing/**'], deny: ['billing/purge'] },
    { scope: 'hr', allow: ['hr/**'] },
  ];
  const gateway = serve(grants);
  const ways = {
    'plain HTTP': (path, key) => gateway.http(path, { key, body: {} }),
    ...Object.fromEntries(
      ERAS.map((era) => [
        era,
        (path, key) => gateway.http('~mcp', { ...rpc(era, 'tools/call', { name: path.replace('/', '__') }), key }),
      ]),
    ),
  };
  const compact = serve(grants, { listing: 'compact' });
  ways.tb_call = (path, key) =>
    compact.http('~mcp', { ...rpc(ERAS[1], 'tools/call', { name: 'tb_call', arguments: { path } }), key });

  test('MCP lists what a step-up could call, for each caller apart', async () => {
    expect(await listed(gateway, { scope: 'read' })).toEqual(['billing/get', 'billing/refund']);
    expect(await listed(gateway, { scope: 'read', groups: 'board' })).toContain('billing/purge');
    expect(await listed(gateway, {})).toEqual([]);
  });

  test('prompts and resources step up too, and none of their code runs before', async () => {
    const code = vi.fn(() => 'text');
    const { http } = serve(grants, {
      prompts: [promptAt('billing/letter', { render: code })],
      resources: [resourceAt('billing/invoice', 'invoice://{id}', { read: code, list: code })],
    });
    const key = await issuer.sign({ scope: 'read' });
    const ask = (method, params) => http('~mcp', { ...rpc(ERAS[0], method, params), key });
    expect((await ask('prompts/list')).body.result.prompts).toHaveLength(1);
    expect((await ask('resources/templates/list')).body.result.resourceTemplates).toHaveLength(1);
    expect((await ask('resources/list')).body.result.resources).toEqual([]);
    for (const { status, headers } of [
      await ask('prompts/get', { name: 'billing__letter' }),
      await ask('resources/read', { uri: 'invoice://7' }),
      await http('~read', { key, body: { uri: 'invoice://7' } }),
    ]) {
      expect([status, headers.get('www-authenticate')]).toEqual([403, expect.stringContaining('scope="read write"')]);
    }
    expect(code).not.toHaveBeenCalled();
  });

  test('the challenge keeps the scopes that bring the claims', async () => {
    const { http } = gatewayOf(tools, issuer.options({ grants, scopes: ['groups', 'read'] }));
    const key = await issuer.sign({ scope: 'groups read', groups: 'board' });
    const { headers } = await http('billing/purge', { key, body: {} });
    expect(headers.get('www-authenticate')).toContain('scope="groups read board"');
  });

  test('a batch, which has no status of its own for each call, is refused in words', async () => {
    const { body, headers } = rpc('2025-03-26', 'tools/call', { name: 'billing__refund' });
    const reply = await gateway.http('~mcp', { body: [body], headers, key: await issuer.sign({ scope: 'read' }) });
    expect(JSON.stringify(reply.body)).toContain('permission_denied: To call');
  });

  describe.each(Object.entries(ways))('over %s', (_name, call) => {
    test('it names the scopes that are held, and those of a grant that this caller can meet', async () => {
      const { status, headers } = await call('billing/refund', await issuer.sign({ scope: 'openid read' }));
      expect([status, headers.get('www-authenticate')]).toEqual([
        403,
        expect.stringMatching(/^Bearer error="insufficient_scope", scope="read write", resource_metadata="https:/),
      ]);
      const stepped = await call('billing/refund', await issuer.sign({ scope: 'read write' }));
      expect([stepped.status, JSON.stringify(stepped.body)]).toEqual([200, expect.stringContaining('billing/refund')]);
      expect(stepped.body.result?.isError ?? stepped.body.error).toBeUndefined();
    });

    test('a hidden tool is answered as a missing one, and a denied one gets no challenge', async () => {
      const key = await issuer.sign({ scope: 'read' });
      const answer = async (path) => {
        const { status, headers, body } = await call(path, key);
        const text = JSON.stringify(body).replaceAll(path, 'PATH').replaceAll(path.replace('/', '__'), 'NAME');
        return [status, headers.get('www-authenticate'), text];
      };
      const missing = await answer('no/such');
      expect([await answer('hr/salaries'), await answer('billing/guarded')]).toEqual([missing, missing]);
      expect((await answer('billing/purge'))[1]).toBeNull();
    });
  });
});

describe('operations', () => {
  const later = (path) => toolAt(path, { delivery: 'mailbox', provider: { kind: 'device', device: 'door' } });
  const commands = [later('open'), later('close')];

  async function start(auth, tools = commands) {
    const store = await openStore(':memory:');
    const served = gatewayOf(tools, { ...issuer.options(auth), store });
    const queue = async (path, key) =>
      (await served.http(path, { key, body: { '~delivery': 'mailbox' } })).body.operation.operationId;
    return { ...served, store, queue, read: (id, key) => served.http(`~operations/${id}`, { key }) };
  }

  test("they outlive a token, and are no other subject's or key's", async () => {
    const { store, queue, read } = await start();
    const first = await issuer.sign({ exp: Math.floor(Date.now() / 1000) + 20 });
    const stored = await keyWith(store, ['**']);
    const [own, ofKey] = [await queue('open', first), await queue('open', stored.key)];
    vi.setSystemTime(Date.now() + 21_000);
    const readers = [first, await issuer.sign(), await issuer.sign({ sub: 'bo' }), stored.key];
    expect(await Promise.all(readers.map(async (key) => (await read(own, key)).status))).toEqual([401, 200, 404, 404]);
    expect((await read(ofKey, await issuer.sign({ sub: stored.id }))).status).toBe(404);
  });

  test('a token of the same subject reaches only those whose tool it may call', async () => {
    const grants = [
      { allow: ['close', 'lock', 'open:read'] },
      { scope: 'open', allow: ['open'], permissions: ['lock doors'] },
    ];
    const { http, queue, read } = await start({ grants }, [
      ...commands,
      { ...later('lock'), permissions: ['lock doors'] },
    ]);
    const [wide, narrow] = [await issuer.sign({ scope: 'open' }), await issuer.sign({ client_id: 'other' })];
    const ids = [await queue('open', wide), await queue('lock', wide), await queue('close', wide)];
    const paths = async (key) => (await http('~operations', { key })).body.operations.map(({ path }) => path);
    expect([await paths(wide), await paths(narrow)]).toEqual([['close', 'lock', 'open'], ['close']]);
    expect(await Promise.all(ids.map(async (id) => (await read(id, narrow)).status))).toEqual([404, 404, 200]);
    expect((await http(`~operations/${ids[0]}/cancel`, { key: narrow, body: {} })).status).toBe(404);
    expect((await http(`~operations/${ids[0]}/cancel`, { key: wide, body: {} })).status).toBe(200);
  });

  test('a queued call meets the grants as they are when its device comes', async () => {
    const { gateway, store, queue, read } = await start();
    const key = await issuer.sign();
    const ids = [await queue('open', key), await queue('close', key)];
    gateway.setRegistry(registryOf(commands, issuer.options({ grants: [{ allow: ['**'], deny: ['open'] }] }).registry));
    const ran = [];
    const stop = new AbortController();
    const load = (path) => async () => ({ execute: () => ran.push(path) });
    const running = runDevice({
      device: {
        contract: 1,
        id: 'door',
        commands: commands.map(({ path }) => ({ path, timeoutMs: 30_000, load: load(path) })),
      },
      url: await listen(gateway.listener),
      key: (await keyWith(store, [], { device: 'door' })).key,
      journal: join(temporaryDirectory(), 'journal'),
      signal: stop.signal,
      log() {},
    });
    onTestFinished(() => {
      stop.abort();
      return running;
    });
    const { key: admin } = await keyWith(store, ['**:admin']);
    const states = () => Promise.all(ids.map(async (id) => (await read(id, admin)).body.state));
    await vi.waitFor(async () => expect(await states()).toEqual(['rejected', 'succeeded']), 30_000);
    expect(ran).toEqual(['close']);
  });

  test('a token is never a device or an operator', async () => {
    const { http } = await start();
    const key = await issuer.sign({ device: 'door', operator: true, scope: 'admin' });
    expect((await http('~device/poll', { key, body: { device: 'door' } })).status).toBe(401);
    expect((await http('~admin/keys', { key })).status).toBe(401);
    expect((await http('~describe', { key })).body).not.toHaveProperty('operator');
  });
});
