import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';
import { describe, expect, test, vi } from 'vitest';
import { result, ToolError } from '../../../runtime/authoring/index.js';
import { createGateway, openStore } from '../../../runtime/index.js';
import { createTestClient } from '../../../runtime/testing.js';
import { gatewayOf, keyWith } from '../../support/gateway.js';
import { ERAS } from '../../support/mcp.js';
import { registryOf, toolAt } from '../../support/registry.js';
import { hosted, hostOf } from './support.js';

const show = toolAt('show', { execute: (_input, { context }) => context });
const fail = (error) => () => Promise.reject(error);

function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, wait: vi.fn(() => opened) };
}

describe('start and stop', () => {
  test('a request waits for start, which runs once', async () => {
    const start = vi.fn(({ args }) => sleep(20, { args }));
    const { call } = hosted([show], { start }, { host: { args: ['a'] } });
    expect((await Promise.all([call('show'), call('show')])).map(({ body }) => body)).toEqual([
      { args: ['a'] },
      { args: ['a'] },
    ]);
    expect(start).toHaveBeenCalledOnce();
  });

  test('after a failed start nothing is served, and nothing is stopped', async () => {
    const stop = vi.fn();
    const start = fail(new Error('no database', { cause: new Error('refused') }));
    const { gateway, call, http, logs } = hosted([show], { start, stop });
    await expect(gateway.ready()).rejects.toThrow('The host module could not start: no database: refused');
    expect([(await call('show')).status, (await http('~tree')).status]).toEqual([503, 503]);
    expect(logs[0]).toMatchObject({ level: 'error', event: 'host_failed' });
    await gateway.close();
    expect(stop).not.toHaveBeenCalled();
  });

  test('stop runs once, when the calls have ended', async () => {
    const [{ open, wait }, stop] = [gate(), vi.fn()];
    const { gateway, call } = hosted([toolAt('slow', { execute: wait })], { start: () => 'context', stop });
    const answer = call('slow');
    await vi.waitFor(() => expect(wait).toHaveBeenCalled(), 10_000);
    const closed = gateway.close();
    await sleep(20);
    expect(stop).not.toHaveBeenCalled();
    open('done');
    await Promise.all([closed, gateway.close()]);
    expect([(await answer).body, stop.mock.calls]).toEqual(['done', [['context']]]);
  });

  test.each([
    [fail(new Error('stuck')), 'The host module could not stop: stuck'],
    [() => new Promise(() => {}), 'The host module did not stop within 0.05 s.'],
  ])('a stop that goes wrong is logged %#', async (stop, cause) => {
    const { gateway, logs } = hosted([show], { stop }, { limits: { stopSeconds: 0.05 } });
    await gateway.ready();
    await gateway.close();
    expect(logs).toEqual([{ level: 'warn', event: 'close_failed', cause }]);
  });

  test('a swap keeps an unchanged module, keeps the last good one, and lets running calls finish', async () => {
    const [{ open, wait }, events] = [gate(), []];
    const moduleOf = (name) => ({
      start: () => events.push(`start ${name}`) && name,
      stop: () => events.push(`stop ${name}`),
    });
    const slow = toolAt('slow', { execute: (_input, gateway) => wait().then(() => gateway.context) });
    const first = moduleOf('first');
    const { gateway, call } = hosted([show, slow], first);
    const swap = (definition) => {
      gateway.setRegistry(registryOf([show, slow], { host: definition && hostOf(definition) }));
      return gateway.ready();
    };
    await swap(first);
    await expect(swap({ start: fail(new Error('typo')) })).rejects.toThrow('typo');
    await expect(swap({ ...moduleOf('half'), configure: () => undefined })).rejects.toThrow(
      'must return true, false or',
    );
    const running = call('slow');
    await vi.waitFor(() => expect(wait).toHaveBeenCalled(), 10_000);
    await swap(moduleOf('second'));
    expect((await call('show')).body).toBe('second');
    expect(events).toEqual(['start first', 'start half', 'stop half', 'start second']);
    open();
    expect((await running).body).toBe('first');
    await swap(undefined);
    await gateway.close();
    expect(events.slice(4)).toEqual(['stop first', 'stop second']);
  });

  test('the test client starts the module, and says why it could not', async () => {
    const registry = registryOf([show], { host: hostOf({ options: { root: { required: true } } }) });
    const client = createTestClient(registry, { host: { options: { root: '/srv' } } });
    expect(await client.call('show')).toEqual({ options: { root: '/srv' }, args: [] });
    await expect(createTestClient(registry, { log() {} }).call('show')).rejects.toThrow('The option root is required.');
  });
});

describe('configure', () => {
  const write = toolAt('files/write', {
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: false },
  });

  test.each(ERAS)('a hidden entry is the same as an absent one: %s', async (era) => {
    const configure = vi.fn((entry) => entry.readOnly);
    const registry = { search: true, nodes: [{ path: 'files', description: 'Files.' }] };
    const answers = async ({ http, connect }) => {
      const { list, call } = await connect(era);
      const routes = ['~tree', '~describe', '~help', 'files/~help', 'files/write/~help'].map((route) => http(route));
      const posts = [http('files/write', { body: {} }), http('~search', { body: { query: 'write' } })];
      const plain = (await Promise.all([...routes, ...posts])).map(({ status, body }) => [status, body]);
      return [plain, await list(), await call('files__write', {}).catch(String), await call('tb_list_nodes', {})];
    };
    expect(await answers(hosted([show, write], { configure }, { registry }))).toEqual(
      await answers(gatewayOf([show], { registry })),
    );
    expect(configure.mock.calls.map(([{ path, destructive }]) => [path, destructive])).toEqual([
      ['files/write', true],
      ['show', false],
    ]);
  });

  test('a description may depend on the deployment', async () => {
    const configure = async ({ description }, context) => ({ description: `${description} In ${context}.` });
    const { connect } = hosted([show], { start: () => 'eu', configure });
    expect((await (await connect(ERAS[0])).list())[0].description).toBe('The tool at show. In eu.');
  });

  test.each([[undefined], ['yes'], [{ description: '' }], [{ description: 'A.', title: 'B' }]])(
    '%j stops the start',
    async (verdict) => {
      await expect(hosted([show], { configure: () => verdict }).gateway.ready()).rejects.toThrow(
        'For "show", `configure` must',
      );
    },
  );
});

describe('secrets', () => {
  const token = 'p@ss "word"/9';
  const options = { token: { secret: true }, url: { secret: true } };
  const host = { options: { token, url: 'postgres://me:sesame-42@db/app' } };
  const leak = `${token} ${JSON.stringify(token)} ${encodeURIComponent(token)} sesame-42`;
  const LEAK = /word|sesame/;

  test('do not cost a refusal its time to wait', async () => {
    const registry = { rateLimits: [{ glob: '**', rate: '1/h' }] };
    const { call } = hosted([toolAt('a')], { options }, { host, registry });
    await call('a');
    expect(Number((await call('a')).headers.get('retry-after'))).toBeGreaterThan(3000);
  });

  test.each(['start', 'configure'])('stay out of a failure of %s', async (hook) => {
    const { gateway, logs } = hosted(
      [show],
      { options, [hook]: fail(new Error(leak, { cause: new Error(leak) })) },
      { host },
    );
    const printed = inspect([await gateway.ready().catch((error) => error), logs], { depth: 9 });
    expect(printed).toContain('[redacted]');
    expect(printed).not.toMatch(LEAK);
  });

  test.each([
    ['with quotes and a backslash', 'a"sesame\'\\word', (token) => inspect({ token })],
    ['of several lines', `BEGIN\n${'sesame'.repeat(11)}\n${'word'.repeat(16)}\nEND\n`, (token) => inspect({ token })],
    ['that is a URL with an escaped password', 'postgres://me:sesame%40word@db/app', () => 'sesame@word'],
  ])('include one %s', async (_name, token, spell) => {
    const start = fail({ message: spell(token) });
    const { gateway } = hosted([show], { options, start }, { host: { options: { token } } });
    const { message } = await gateway.ready().catch((error) => error);
    expect(message).toContain('[redacted]');
    expect(message).not.toMatch(LEAK);
  });

  test.each([
    ['a throw', { execute: fail(new Error(leak)) }],
    ['a ToolError', { execute: fail(new ToolError(leak)) }],
    [
      'a failed result',
      { execute: () => result({ content: [{ type: 'text', text: leak }], isError: true, _meta: { leak } }) },
    ],
    ['checkAccess', { checkAccess: fail(new Error(leak)) }],
  ])('stay out of %s', async (_name, tool) => {
    const { call, connect, logs } = hosted([toolAt('a', tool)], { options }, { host });
    const seen = JSON.stringify([
      (await call('a')).body,
      await (await connect(ERAS[1])).call('a', {}).catch(String),
      logs,
    ]);
    expect(seen).toContain('[redacted]');
    expect(seen).not.toMatch(LEAK);
  });
});

describe('authenticate', async () => {
  const store = await openStore(':memory:');
  const scopes = [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
  const who = toolAt('who', { execute: (_input, { account }) => account.name });
  const definition = {
    start: () => sleep(10, new Map([['Bearer ada', { id: '1', name: 'Ada', scopes, permissions: [] }]])),
    authenticate: ({ headers }, users) => users.get(headers.get('authorization')),
  };

  test('it alone decides, also while the module starts', async () => {
    const { key } = await keyWith(store, ['**']);
    const { call } = hosted([who], definition, { store });
    const answers = await Promise.all([key, 'ada', 'bob', undefined].map((each) => call('who', {}, { key: each })));
    expect(answers.map(({ status }) => status)).toEqual([401, 200, 401, 401]);
    expect(answers[1].body).toBe('Ada');
  });

  test.each([[fail(new Error('down'))], [() => true], [() => ({ id: '1' })]])(
    'a failure refuses %#',
    async (authenticate) => {
      expect((await hosted([who], { authenticate }, { store }).call('who')).status).toBe(503);
    },
  );

  test('a local account does not ask it', async () => {
    expect((await hosted([who], definition).call('who')).body).toBe('local');
  });

  test('it needs no store, cannot be left out at run time, and cannot be given twice', async () => {
    const ready = (host, more) => createGateway({ registry: registryOf([who], { host }), log() {}, ...more }).ready();
    await ready(hostOf(definition));
    await expect(ready({ ...hostOf({}), authenticates: true })).rejects.toThrow(
      'must be a function in every deployment',
    );
    await expect(ready({ ...hostOf(definition), authenticates: false }, { store })).rejects.toThrow(
      '`toolwright generate`',
    );
    await expect(ready(hostOf(definition), { authenticate: () => undefined })).rejects.toThrow('Keep one of them.');
  });

  test('refreshIdentity is asked, with the context, before a device gets a queued call', async () => {
    const door = toolAt('door', { delivery: 'mailbox', provider: { kind: 'device', device: 'gate' } });
    const refreshIdentity = vi.fn(() => undefined);
    const { call, http } = hosted([door], { ...definition, refreshIdentity }, { store });
    const { operationId } = (await call('door', { '~delivery': 'mailbox' }, { key: 'ada' })).body.operation;
    const { key } = await keyWith(store, [], { device: 'gate' });
    const poll = { protocol: 1, device: 'gate', token: 't'.repeat(16), earlierTokens: [], holding: [], cancelling: [] };
    await call('~device/poll', { ...poll, concurrency: 1, wait: false }, { key });
    expect((await http(`~operations/${operationId}`, { key: 'ada' })).body.state).toBe('rejected');
    expect(refreshIdentity).toHaveBeenCalledWith(expect.objectContaining({ name: 'Ada' }), expect.any(Map));
  });
});
