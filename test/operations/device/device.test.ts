import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, expect, it, onTestFinished } from 'vitest';
import { runDevice } from '../../../runtime/index.js';
import { openStore } from '../../../runtime/store/open.js';
import type { Store } from '../../../runtime/store/store.js';
import { createFleet, createKey, type Fleet, httpCaller } from './fleet.js';
import { startProxy } from './proxy.js';

const PATIENTLY = { timeout: 60_000 };

const command = (id, fields) => ({
  id,
  description: 'Does as it is told.',
  defaultConfiguration: { enabled: true },
  permission: [],
  inputSchema: { type: 'object', properties: { name: { type: 'string' }, act: { type: 'string' } } },
  ...{ device: 'lobby', delivery: 'both', handler: '../obey.ts', ...fields },
});

const files = {
  'tools/door.tool.json': [command('door/obey'), command('door/hasty', { timeoutMs: 1500 })],
  'obey.ts': `
    import { existsSync } from 'node:fs';
    import { setTimeout as sleep } from 'node:timers/promises';
    import { type ClientGateway, ToolError } from 'toolwright';
    import { record } from './record.js';
    export default async function obey(input: { name?: string; act?: string }, gateway: ClientGateway) {
      const { name = '', act } = input;
      record(name);
      if (act === 'refuse') throw new ToolError('The door is jammed.');
      if (act === 'crash') throw new Error('secret detail');
      if (act === 'shapeless') throw Object.create(null);
      if (act === 'stray') {
        setTimeout(() => { throw new Error('from a timer'); });
        void Promise.reject(new Error('from a promise'));
        await sleep(20);
      }
      if (act === 'ask') await gateway.elicit('sure', { message: 'Sure?', requestedSchema: { type: 'object' } });
      if (act === 'listen') await sleep(600_000, undefined, { signal: gateway.signal });
      if (act === 'wait') while (!existsSync(name + '.go')) await sleep(10);
      if (act === 'flood') return 'x'.repeat(5_000_000);
      return { input, caller: gateway.account.name };
    }`,
};

let fleet: Fleet;
let store: Store;
let gateway: ReturnType<Fleet['startGateway']>;
let url: string;
let caller: ReturnType<typeof httpCaller>;
let deviceKey: string;
let devices = [];
beforeAll(async () => {
  fleet = await createFleet(files, ['lobby']);
  store = await openStore(join(fleet.root, 'store.db'));
  gateway = fleet.startGateway('store.db');
  url = await gateway.listening();
  caller = httpCaller(url, await createKey(store, { name: 'agent' }));
  deviceKey = await createKey(store, { device: 'lobby' });
});
afterEach(async () => {
  await Promise.all(devices.map((device) => device.stop()));
  devices = [];
});
afterAll(() => store.close());

function launch({ at = url, key = deviceKey, flags = [] } = {}) {
  devices.push(fleet.startDevice('lobby', at, key, ...flags));
  return devices.at(-1);
}

async function connect(options) {
  const device = launch(options);
  await device.waitFor(/"connected"/);
  return device;
}

const runsOf = (name) => fleet.executions().filter((execution) => execution === name).length;
const hasStarted = (name) => expect.poll(() => runsOf(name), PATIENTLY).toBe(1);
const release = (name) => fleet.write({ [`${name}.go`]: '' });

async function proxyToGateway(shouldLose) {
  const proxy = await startProxy([Number(new URL(url).port)], shouldLose);
  onTestFinished(proxy.close);
  return `http://127.0.0.1:${proxy.port}`;
}

it('drains its mailbox in order under `toolwright device`, and goes offline when it is stopped', async () => {
  expect((await caller.post('door/obey')).body.code).toBe('unavailable');
  expect(JSON.stringify(await caller.get('door/obey/~help'))).toContain('"online":false');
  const names = ['first', 'second', 'third'];
  const ids = [];
  for (const name of names) ids.push(await caller.enqueue('door/obey', { name }));

  const env = { TOOLWRIGHT_URL: url, TOOLWRIGHT_KEY: deviceKey };
  const device = fleet.start(['device', 'lobby', '--concurrency', '1'], { env });
  await caller.reaches(ids[2], { state: 'succeeded', result: { input: { name: 'third' }, caller: 'agent' } });
  expect(fleet.executions()).toEqual(names);
  expect(JSON.stringify(await caller.get('door/obey/~help'))).toContain('"online":true');
  expect(await device.stop()).toBe(0);
  expect(JSON.stringify(await caller.get('door/obey/~help'))).toContain('"online":false');
  expect(existsSync(join(fleet.root, '.toolwright/devices/lobby.journal'))).toBe(true);
  expect(device.output()).not.toContain(deviceKey);
});

it('fails only the call whose handler throws, asks, or returns too much', async () => {
  const device = await connect();
  const answerTo = async (act) => (await caller.post('door/obey', { act, '~delivery': 'fallback' })).body;
  expect(await answerTo('refuse')).toEqual({
    code: 'tool_error',
    message: 'The door is jammed.',
    retryable: false,
    requestId: expect.any(String),
  });
  expect(await answerTo('crash')).toMatchObject({ code: 'internal', message: expect.not.stringContaining('secret') });
  await device.waitFor(/secret detail/);
  expect((await answerTo('shapeless')).code).toBe('internal');
  expect((await answerTo('stray')).result.input).toEqual({ act: 'stray' });
  await device.waitFor(/"stray_error".*from a promise[\s\S]*"stray_error".*from a timer/);
  expect((await answerTo('ask')).message).toMatch(/cannot ask questions/);
  expect((await answerTo('flood')).message).toMatch(/The command ran, but the gateway refused its result.*limit/);
  expect((await answerTo('work')).result.input).toEqual({ act: 'work' });
});

it('does not queue arguments that are invalid', async () => {
  const before = await caller.get('~operations');
  expect((await caller.post('door/obey', { name: 7, '~delivery': 'mailbox' })).body.code).toBe('invalid_argument');
  expect(await caller.get('~operations')).toEqual(before);
});

it('shows a cancellation and an overrun through the signal, and delivers a late result', async () => {
  await connect();
  const cancelled = await caller.enqueue('door/obey', { name: 'cancelled', act: 'listen' });
  await hasStarted('cancelled');
  await caller.post(`~operations/${cancelled}/cancel`);
  await caller.reaches(cancelled, { state: 'cancelled', mayHaveRun: true });

  const overrun = await caller.enqueue('door/hasty', { act: 'listen' });
  const { body } = await caller.post('door/hasty', { name: 'late', act: 'wait' });
  expect(body).toMatchObject({ code: 'result_unknown', retryable: false });
  await caller.reaches(overrun, { state: 'failed', error: { code: 'timeout' } });
  await caller.reaches(body.operationId, { state: 'result_unknown' });
  release('late');
  await caller.reaches(body.operationId, { state: 'succeeded', result: { input: { name: 'late' } } });
});

it('after a crash, sends a finished result again and does not rerun a started command', async () => {
  const proxy = await startProxy([Number(new URL(url).port)]);
  const device = await connect({ at: `http://127.0.0.1:${proxy.port}` });
  const started = await caller.enqueue('door/obey', { name: 'started', act: 'wait' });
  const finished = await caller.enqueue('door/obey', { name: 'finished', act: 'wait' });
  await Promise.all([hasStarted('started'), hasStarted('finished')]);
  proxy.close();
  release('finished');
  await device.waitFor(/report_delayed/);
  await device.stop('SIGKILL');

  await connect();
  await caller.reaches(finished, { state: 'succeeded', result: { input: { name: 'finished' } } });
  await caller.reaches(started, { state: 'result_unknown', mayHaveRun: true });
  expect([runsOf('started'), runsOf('finished')]).toEqual([1, 1]);
});

it('runs a command once although the claim and the acknowledgement are lost', async () => {
  const losses = ['"startWithinMs"', '"settled"'];
  const shouldLose = (chunk) => losses.length > 0 && chunk.includes(losses[0]) && losses.shift();
  const device = await connect({ at: await proxyToGateway(shouldLose) });
  expect((await caller.post('door/obey', { name: 'lossy' })).status).toBe(200);
  await device.waitFor(/report_delayed/);
  expect([losses, runsOf('lossy')]).toEqual([[], 1]);
});

it('does not start a realtime call that reaches it late', async () => {
  const device = await connect();
  await sleep(300);
  device.child.kill('SIGSTOP');
  const { body } = await caller.post('door/hasty', { name: 'stale' }).finally(() => sleep(50));
  device.child.kill('SIGCONT');
  // It is `unavailable` if the device was frozen before it had opened its poll.
  if (body.code !== 'unavailable') await caller.reaches(body.operationId, { state: 'expired', mayHaveRun: false });
  expect(runsOf('stale')).toBe(0);
});

it('finishes what it runs on SIGTERM, and takes nothing new', async () => {
  const device = await connect();
  const running = await caller.enqueue('door/obey', { name: 'running', act: 'wait' });
  await hasStarted('running');
  const stopped = device.stop();
  await expect
    .poll(async () => JSON.stringify(await caller.get('door/obey/~help')), PATIENTLY)
    .toContain('"online":false');
  const queued = await caller.enqueue('door/obey');
  release('running');
  expect(await stopped).toBe(0);
  expect((await caller.get(`~operations/${running}`)).state).toBe('succeeded');
  expect((await caller.post(`~operations/${queued}/cancel`)).body).toMatchObject({
    state: 'cancelled',
    mayHaveRun: false,
  });
});

it('rejects a command that it does not have, through the API', async () => {
  const id = await caller.enqueue('door/obey');
  const stopping = new AbortController();
  const device = { contract: 1, id: 'lobby', commands: [] };
  const journal = join(fleet.root, 'api.journal');
  const running = runDevice({ device, url, key: deviceKey, journal, signal: stopping.signal, log: () => {} });
  await caller.reaches(id, { state: 'rejected', mayHaveRun: false });
  stopping.abort();
  await running;
});

it('says why it cannot run, and exits with 2', async () => {
  await connect();
  fleet.write({ 'damaged.journal': 'nonsense\n' });
  const own = (name) => ['--journal', `${name}.journal`];
  const cases = [
    [{}, /journal .* is in use by another device process/],
    [{ flags: own('damaged') }, /journal .*damaged\.journal is damaged at line 1/],
    [{ flags: own('unknown'), key: 'twk_unknown' }, /The gateway refused the device/],
    [{ flags: own('garage'), key: await createKey(store, { device: 'garage' }) }, /key is for the device garage/],
    [{ key: '' }, /Set TOOLWRIGHT_KEY/],
    [{ key: 'twk_a\nb' }, /The key is empty, or holds/],
    [{ at: 'example' }, /must start with http/],
    [{ flags: ['--concurrency', 'many'] }, /concurrency must be a whole number/],
    [{ flags: ['garage'] }, /holds the device lobby, not garage/],
  ];
  for (const [options, message] of cases) {
    const device = launch(options);
    expect([(await device.exited)[0], device.output()]).toEqual([2, expect.stringMatching(message)]);
  }
});

it('reconnects to a restarted gateway, which still has the queue', async () => {
  const device = await connect({ flags: ['--concurrency', '1'] });
  await caller.enqueue('door/obey', { name: 'blocking', act: 'wait' });
  const queued = await caller.enqueue('door/obey');
  await hasStarted('blocking');
  await gateway.stop('SIGKILL');
  await device.waitFor(/"reconnecting"/);
  release('blocking');
  await fleet.startGateway('store.db', new URL(url).port).listening();
  await caller.reaches(queued, { state: 'succeeded' });
  expect(runsOf('blocking')).toBe(1);
});

it('is bundled without the gateway, the store or the MCP SDK', () => {
  expect(fleet.read('lobby.mjs')).not.toMatch(/runtime\/(gateway|store|mailbox)\/|kysely|@modelcontextprotocol/);
});
