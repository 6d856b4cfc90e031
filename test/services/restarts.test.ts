import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { openStore } from '../../runtime/store/open.js';
import { createFleet, createKey } from '../operations/device/fleet.js';
import { requestJson, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { freePort, startPostgres } from '../support/postgres.js';
import { repository, startNode } from '../support/processes.js';

const RESTARTS = Number(process.env.RESTARTS ?? 3);
const CALLERS = 10;
const HAPROXY = '/usr/sbin/haproxy';

const tool = (id, more) => ({
  ...{
    id,
    description: 'Leaves a trace.',
    defaultConfiguration: { enabled: true },
    permission: [],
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
  const replica = startNode(['server.mjs', 'serve', ...flags], { cwd: fleet.root });
  // The proxy starts with every replica in its rotation, ready or not.
  expect((await requestJson((await replica.listening()).replace('~mcp', '~ready'))).status).toBe(200);
  return replica;
}

/** The manual's own settings, with faster checks. They allow no retry, which could hide a failure. */
function proxySettings(port) {
  const manual = readFileSync(join(repository, 'docs/deployment.md'), 'utf8');
  const settings = /```haproxy\n(.*?)```/s.exec(manual)[1];
  expect(settings).toMatch(/^ +retries 0\b/m);
  return settings
    .replace(/bind .*/, `bind 127.0.0.1:${port}`)
    .replace('inter 2s', 'inter 200ms')
    .replace(/10\.0\.0\.(\d):8787/g, (_all, at) => `127.0.0.1:${ports[at - 1]}`);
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
  replicas = await Promise.all(ports.map((port) => startReplica(port, 2)));
  const port = await freePort();
  origin = `http://127.0.0.1:${port}`;
  fleet.write({ 'haproxy.cfg': proxySettings(port) });
  proxy = spawn(HAPROXY, ['-db', '-f', 'haproxy.cfg'], { cwd: fleet.root, stdio: 'ignore' });
  await vi.waitFor(async () => expect((await fetch(`${origin}/~ready`)).status).toBe(200), 30_000);
  await fleet.startDevice('a', origin, deviceKey, '--concurrency', '16').waitFor(/"connected"/);
});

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
      const text = typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body);
      if (reply.status === 200 && text.includes(`{"done":${n}}`)) answered.push(n);
      else failures.push(`${path} ${reply.status} ${text}`);
    }
  };
  const callers = Array.from({ length: CALLERS }, keepCalling);
  await during().finally(() => {
    isOver = true;
  });
  await Promise.all(callers);
  return { answered, failures };
}

test('three replicas that restart in turn under load fail no call', {
  timeout: 60_000 + RESTARTS * 20_000,
}, async () => {
  const callsOfStopped = [];
  const { answered, failures } = await underLoad(async () => {
    for (let turn = 0; turn < RESTARTS; turn++) {
      const at = turn % 3;
      await replicas[at].waitFor(/"event":"call"/);
      expect(await replicas[at].stop()).toBe(0);
      callsOfStopped.push(replicas[at].output().split('"event":"call"').length - 1);
      replicas[at] = await startReplica(ports[at], 2);
      // The proxy has taken it back.
      await replicas[at].waitFor(/"event":"call"/);
    }
  });
  console.log(JSON.stringify({ restarts: RESTARTS, answered: answered.length, failed: failures.length }));
  expect(failures).toEqual([]);
  const inOrder = (numbers) => numbers.map(Number).sort((a, b) => a - b);
  expect(inOrder(fleet.executions())).toEqual(inOrder(answered));
  expect(Math.min(...callsOfStopped)).toBeGreaterThan(0);
});

test('without draining, the same stop fails calls', async () => {
  await replicas[0].stop('SIGKILL');
  replicas[0] = await startReplica(ports[0], 0);
  const { failures } = await underLoad(async () => {
    await replicas[0].waitFor(/"event":"call"/);
    await replicas[0].stop();
    await sleep(500);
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
