import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { openStore } from '../../runtime/store/open.js';
import { createFleet, createKey } from '../operations/device/fleet.js';
import { requestJson, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { freePort, startPostgres } from '../support/postgres.js';
import { repository, startNode } from '../support/processes.js';

const RESTARTS = Number(process.env.RESTARTS ?? 3);
/** A slow machine misses the default of 2 s with no restart at all. */
const PICKUP_SECONDS = process.env.PICKUP_SECONDS ?? '50';
const DRAIN_SECONDS = 2;
const PATIENTLY = { timeout: 90_000, interval: 50 };
const CALLERS = 10;
const HAPROXY = '/usr/sbin/haproxy';

const tool = (id, more) => ({
  ...{
    id,
    description: 'Leaves a trace.',
    defaultConfiguration: { enabled: true },
    permission: [],
    timeoutMs: 100_000,
    handler: '../work.ts',
  },
  ...more,
});
const FILES = {
  'tools/work.tool.json': [tool('here'), tool('there', { device: 'a', delivery: 'realtime' })],
  'work.ts': `
    import { setTimeout as sleep } from 'node:timers/promises';
    import { record } from './record.js';
    export default async function work({ n }: { n: number }) {
      record(n);
      await sleep(n % 199 === 0 ? 1500 : n % 40);
      return { done: n };
    }`,
  // A drain must outlast the time that the proxy needs to notice it, and no fixed time does on every machine. So the
  // drain's timer, and no other, also waits for the test's word that the proxy has noticed.
  'hold-drain.mjs': `
    import { existsSync } from 'node:fs';
    const later = globalThis.setTimeout;
    const hold = (end, isFirst) => {
      if (existsSync('noticed-' + process.pid)) return end();
      if (isFirst) console.error('The drain was held.');
      later(hold, 20, end);
    };
    process.once('SIGTERM', () => {
      globalThis.setTimeout = (run, ms, ...rest) =>
        ms === ${DRAIN_SECONDS * 1000} && new Error().stack.includes('.drain ') ? later(hold, ms, run, true) : later(run, ms, ...rest);
    });`,
};

const mcp = (era, _meta) => (n) => ['~mcp', rpc(era, 'tools/call', { name: 'here', arguments: { n }, _meta })];
/** Every one is a POST that must run once. A progress token makes the answer a stream. */
const WAYS = [
  (n) => ['here', { body: { n } }],
  (n) => ['there', { body: { n } }],
  ...ERAS.map((era) => mcp(era)),
  mcp(ERAS[0], { progressToken: 1 }),
];

let [postgres, fleet, store, key, proxy, origin, ports, replicas] = [];
let sent = 0;

async function startReplica(port, drainSeconds) {
  const flags = ['--store', store, '--port', `${port}`, '--drain-seconds', `${drainSeconds}`];
  const limits = ['--stop-seconds', '120', '--pickup-seconds', PICKUP_SECONDS];
  const args = ['--import', './hold-drain.mjs', 'server.mjs', 'serve', ...flags, ...limits];
  const replica = startNode(args, { cwd: fleet.root });
  // The proxy starts with every replica in its rotation, ready or not.
  const ready = (await replica.listening()).replace('~mcp', '~ready');
  await vi.waitFor(async () => expect((await requestJson(ready)).status).toBe(200), PATIENTLY);
  return replica;
}

/** The manual's own settings, with more frequent and more patient checks. They allow no retry, which could hide a failure. */
function proxySettings(port) {
  const manual = readFileSync(join(repository, 'docs/production.md'), 'utf8');
  const settings = /```haproxy\n(.*?)```/s.exec(manual)[1];
  expect(settings).toMatch(/^ +retries 0\b/m);
  return settings
    .replace(/^global\n( .*\n)+/, 'global\n  stats socket unix@haproxy.sock level admin\n')
    .replace(/timeout (connect|check) .*/g, 'timeout $1 60s')
    .replace(/bind .*/, `bind 127.0.0.1:${port}`)
    .replace('inter 2s', 'inter 200ms')
    .replace(/127\.0\.0\.1:800(\d)/g, (_all, at) => `127.0.0.1:${ports[at - 1]}`);
}

const tellProxy = (command) => text(connect(join(fleet.root, 'haproxy.sock')).end(`${command}\n`));
const serverAt = (at) => `tools/${['one', 'two', 'three'][at]}`;

/** Waits until the proxy has this replica UP or DOWN. */
const proxySees = (at, state) =>
  vi.waitFor(async () => {
    const row = (await tellProxy('show stat'))
      .split('\n')
      .find((line) => line.startsWith(serverAt(at).replace('/', ',')));
    expect(row.split(',')[17]).toBe(state);
  }, PATIENTLY);

async function drainAndStop(at) {
  const { child, stop, waitFor } = replicas[at];
  const stopped = stop();
  await waitFor(/"stopping"/);
  await proxySees(at, 'DOWN');
  // Connections are accepted in order, so once this is answered, all that the proxy sent has arrived.
  expect((await requestJson(`http://127.0.0.1:${ports[at]}/~health`)).status).toBe(200);
  fleet.write({ [`noticed-${child.pid}`]: '' });
  return stopped;
}

beforeAll(async () => {
  if (!existsSync(HAPROXY)) throw new Error(`No ${HAPROXY}. Install it with: apt-get install haproxy`);
  fleet = await createFleet(FILES, ['a']);
  postgres = await startPostgres();
  store = await postgres.createDatabase();
  const opened = await openStore(store);
  key = await createKey(opened);
  const deviceKey = await createKey(opened, { device: 'a' });
  await opened.close();

  ports = [await freePort(), await freePort(), await freePort()];
  replicas = await Promise.all(ports.map((port) => startReplica(port, DRAIN_SECONDS)));
  const port = await freePort();
  origin = `http://127.0.0.1:${port}`;
  fleet.write({ 'haproxy.cfg': proxySettings(port) });
  proxy = spawn(HAPROXY, ['-db', '-f', 'haproxy.cfg'], { cwd: fleet.root, stdio: 'ignore' });
  await vi.waitFor(async () => expect((await fetch(`${origin}/~ready`)).status).toBe(200), PATIENTLY);
  await fleet.startDevice('a', origin, deviceKey, '--concurrency', '16').waitFor(/"connected"/);
}, 400_000);

afterAll(async () => {
  if (proxy?.kill('SIGKILL')) await once(proxy, 'exit');
  await postgres?.stop();
});

/** Calls without a pause until `during` has ended. */
async function underLoad(during) {
  const [answered, failures] = [[], []];
  let isOver = false;
  const keepCalling = async () => {
    while (!isOver) {
      const n = ++sent;
      const [path, request] = WAYS[n % WAYS.length](n);
      const reply = await requestJson(`${origin}/${path}`, { ...request, key }).catch((error) => ({
        body: `${error}`,
      }));
      const said = typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body);
      if (reply.status === 200 && said.includes(`{"done":${n}}`)) answered.push(n);
      else failures.push(`${path} ${reply.status} ${said}`);
    }
  };
  const callers = Array.from({ length: CALLERS }, keepCalling);
  await during(failures).finally(() => {
    isOver = true;
  });
  await Promise.all(callers);
  return { answered, failures };
}

test('three replicas that restart in turn under load fail no call', {
  timeout: 120_000 + RESTARTS * 90_000,
}, async () => {
  const callsOfStopped = [];
  let drainsHeld = 0;
  const { answered, failures } = await underLoad(async () => {
    for (let turn = 0; turn < RESTARTS; turn++) {
      const at = turn % 3;
      await replicas[at].waitFor(/"event":"call"/);
      expect(await drainAndStop(at)).toBe(0);
      drainsHeld += Number(replicas[at].output().includes('The drain was held.'));
      callsOfStopped.push(replicas[at].output().split('"event":"call"').length - 1);
      replicas[at] = await startReplica(ports[at], DRAIN_SECONDS);
      // The proxy has taken it back.
      await replicas[at].waitFor(/"event":"call"/);
    }
  });
  console.log(JSON.stringify({ restarts: RESTARTS, answered: answered.length, failed: failures.length, drainsHeld }));
  expect(failures).toEqual([]);
  const inOrder = (numbers) => numbers.map(Number).sort((a, b) => a - b);
  expect(inOrder(fleet.executions())).toEqual(inOrder(answered));
  expect(Math.min(...callsOfStopped)).toBeGreaterThan(0);
});

test('without draining, the same stop fails calls', async () => {
  await drainAndStop(0);
  replicas[0] = await startReplica(ports[0], 0);
  const { failures } = await underLoad(async (failed) => {
    await replicas[0].waitFor(/"event":"call"/);
    // A proxy needs time to notice. This one needs all the time until a call has come.
    await tellProxy(`disable health ${serverAt(0)}; set server ${serverAt(0)} health up`);
    expect(failed).toEqual([]);
    await replicas[0].stop();
    await vi.waitUntil(() => failed.length > 0, PATIENTLY);
  });
  expect(failures.length).toBeGreaterThan(0);
});

test('a replica is not ready while PostgreSQL is down, and is again afterwards', async () => {
  const ask = async (route) => (await requestJson(`http://127.0.0.1:${ports[1]}/${route}`)).body.status;
  await postgres.crash();
  await expect.poll(() => ask('~ready'), { timeout: 30_000 }).toBe('store_down');
  expect(await ask('~health')).toBe('ok');
  await postgres.start();
  await expect.poll(() => ask('~ready'), { timeout: 30_000 }).toBe('ready');
});
