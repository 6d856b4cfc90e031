import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { openStore } from '../../runtime/store/open.js';
import { createFleet, createKey, type Fleet, httpCaller } from '../operations/device/fleet.js';
import { startProxy } from '../operations/device/proxy.js';
import { freePort, type Postgres, query, startPostgres } from '../support/postgres.js';

// The seed fixes the calls and the order of the faults; where each fault lands is up to the scheduler.
const SEED = Number(process.env.FAULT_SEED ?? 1);
const SIZE = Number(process.env.FAULT_OPERATIONS ?? 200);
// The gateways inherit it, so with this variable the whole test runs on an encrypted store.
const IS_ENCRYPTED = process.env.TOOLWRIGHT_STORE_KEY !== undefined;
const CALLERS = 12;
const CONCURRENCY = 4;
const LOST_ANSWERS = 0.004;
const TIMEOUT_MS = 120_000 + SIZE * 300;
const BARRIER = /await journal\.recordStart\(job\.id\);/;

const command = (device) => ({
  id: `${device}/work`,
  description: 'Leaves a trace.',
  defaultConfiguration: { enabled: true },
  permission: [],
  inputSchema: { type: 'object', properties: { n: { type: 'integer' }, ms: { type: 'integer' } } },
  ...{ device, delivery: 'both', timeoutMs: 3000, handler: '../work.ts' },
});

let postgres: Postgres;
let fleet: Fleet;
beforeAll(async () => {
  const files = {
    'tools/work.tool.json': [command('a'), command('b')],
    'work.ts': `
      import { setTimeout as sleep } from 'node:timers/promises';
      import { ToolError } from 'toolwright';
      import { record } from './record.js';
      export default async function work({ n = 0, ms }: { n?: number; ms?: number }) {
        record(n);
        await sleep(ms);
        if (n % 10 === 0) throw new ToolError(String(n));
        return { n };
      }`,
  };
  postgres = await startPostgres();
  fleet = await createFleet(files, ['a', 'b']);
});
afterAll(() => postgres?.stop());

it('loses nothing and runs nothing twice, whatever fails', { timeout: TIMEOUT_MS }, async () => {
  const { violations, summary } = await runWithFaults('whole', SIZE, (done) => done);
  console.log(JSON.stringify(summary));
  expect(violations).toEqual([]);
  // A run in which the faults hit nothing, or everything, would prove nothing.
  expect(summary.states.succeeded).toBeGreaterThan(SIZE / 2);
  expect(summary.answers.none).toBeGreaterThan(0);
});

it("fails without the journal's barrier", { timeout: TIMEOUT_MS }, async () => {
  for (const device of ['a', 'b']) {
    const script = fleet.read(`${device}.mjs`);
    expect(script).toMatch(BARRIER);
    fleet.write({ [`${device}.mjs`]: script.replace(BARRIER, '') });
  }
  const hasRepeat = () => new Set(fleet.executions()).size < fleet.executions().length;
  const { violations, summary } = await runWithFaults('mutant', Math.max(SIZE, 2000), (done) => done || hasRepeat());
  console.log(JSON.stringify({ ...summary, violations }));
  expect(violations).toContainEqual(expect.stringMatching(/ran twice/));
});

async function runWithFaults(name, size, shouldEnd) {
  writeFileSync(join(fleet.root, 'executions.log'), '');
  const system = await startSystem(name);
  try {
    const calls = [];
    const faults = {};
    const kinds = Object.keys(system.faults);
    const isDone = () => {
      const recorded = calls.filter((call) => call.isRecorded).length;
      return shouldEnd(recorded >= size && kinds.every((kind) => faults[kind]));
    };

    const [callRandom, faultRandom] = [seededRandom(SEED), seededRandom(SEED + 1)];
    let isOver = false;
    const callers = Array.from({ length: CALLERS }, async () => {
      while (!isOver) await makeCall(system.caller, calls, callRandom);
    });
    try {
      for (let deck = []; !isDone(); ) {
        // Faults keep pace with the calls, so a slow machine sees the same mix as a fast one.
        for (const next = calls.length + 25; calls.length < next; ) await sleep(10);
        if (deck.length === 0) deck = [...kinds, 'killDevice', 'killDevice'];
        const [kind] = deck.splice(Math.floor(faultRandom() * deck.length), 1);
        await system.faults[kind](faultRandom());
        faults[kind] = (faults[kind] ?? 0) + 1;
      }
    } finally {
      isOver = true;
      await Promise.all(callers);
    }

    const pending = await system.settle();
    const violations = [...pending.map(({ id }) => `${id} is not final`), ...(await audit(system.caller, calls))];
    const rows = await query(system.url, 'select id, state, result, error from toolwright_operations');
    const isAsAsked = (row) =>
      [row.result, row.error].every((text) => !text || text.startsWith('tw1.') === IS_ENCRYPTED);
    violations.push(...rows.filter((row) => !isAsAsked(row)).map(({ id }) => `${id} is stored in the wrong form`));
    const states = tally(rows.map((row) => row.state));
    // Only a killed device may leave a result unknown, and only for what it held.
    if (states.result_unknown > faults.killDevice * CONCURRENCY) violations.push('too many unknown results');
    const answers = tally(calls.map((call) => call.answer));
    return {
      violations,
      summary: {
        seed: SEED,
        isEncrypted: IS_ENCRYPTED,
        calls: calls.length,
        operations: rows.length,
        faults,
        answers,
        states,
      },
    };
  } finally {
    await system.stop();
  }
}

/** Two gateways and three device processes, two of which share an id. Every connection passes a lossy proxy. */
async function startSystem(name) {
  const url = await postgres.createDatabase();
  const store = await openStore(url);
  const keys = { caller: await createKey(store) };
  for (const device of ['a', 'b']) keys[device] = await createKey(store, { device });
  await store.close();

  let isLossy = false;
  const lossRandom = seededRandom(SEED + 2);
  const shouldLose = () => isLossy && lossRandom() < LOST_ANSWERS;
  const ports = [await freePort(), await freePort()];
  const storeProxy = await startProxy([Number(new URL(url).port)], shouldLose);
  const httpProxy = await startProxy(ports, shouldLose);
  const proxiedUrl = Object.assign(new URL(url), { port: storeProxy.port }).href;
  const gatewayUrl = `http://127.0.0.1:${httpProxy.port}`;

  const startGateway = async (index) => {
    const gateway = fleet.startGateway(proxiedUrl, ports[index]);
    return gateway.listening().then(
      () => gateway,
      // A gateway that loses the store while it starts exits, and its supervisor tries again.
      (error) => (/Cannot open the store/.test(error.message) ? startGateway(index) : Promise.reject(error)),
    );
  };
  const startDevice = async (index) => {
    const id = 'aab'[index];
    const flags = ['--journal', `${name}-${index}.journal`, '--concurrency', String(CONCURRENCY)];
    const device = fleet.startDevice(id, gatewayUrl, keys[id], ...flags);
    await device.waitFor(/"connected"/);
    return device;
  };
  const gateways = await Promise.all([0, 1].map(startGateway));
  const devices = await Promise.all([0, 1, 2].map(startDevice));
  isLossy = true;

  const kill = (processes, start) => async (chance) => {
    const index = Math.floor(chance * processes.length);
    expect(processes[index].child.exitCode, processes[index].output().slice(-2000)).toBeNull();
    await processes[index].stop('SIGKILL');
    processes[index] = await start(index);
  };
  return {
    url,
    caller: httpCaller(gatewayUrl, keys.caller),
    faults: {
      killDevice: kill(devices, startDevice),
      killGateway: kill(gateways, startGateway),
      cutHttp: httpProxy.cut,
      cutStore: storeProxy.cut,
      restartPostgres: () => postgres.crash().then(postgres.start),
    },
    /** Lets everything drain, stops the devices, and returns what is still not final. */
    async settle() {
      isLossy = false;
      const pending = () => query(url, "select id from toolwright_operations where state in ('queued', 'claimed')");
      for (const end = Date.now() + 60_000; Date.now() < end && (await pending()).length > 0; ) await sleep(100);
      expect(await Promise.all(devices.map((device) => device.stop()))).toEqual([0, 0, 0]);
      return pending();
    },
    async stop() {
      await Promise.all([...devices, ...gateways].map((process) => process.stop('SIGKILL')));
      for (const proxy of [httpProxy, storeProxy]) proxy.close();
    },
  };
}

async function makeCall(caller, calls, random) {
  const call = { n: calls.length + 1, isNeverSent: true };
  calls.push(call);
  const delivery = ['realtime', 'mailbox', 'fallback'][Math.floor(random() * 3)];
  const path = random() < 0.6 ? 'a/work' : 'b/work';
  const input = { n: call.n, ms: Math.floor(random() * 100), '~delivery': delivery };
  // Only a call with an idempotency key is ever repeated.
  const headers = random() < 0.3 ? { 'idempotency-key': `call-${call.n}` } : undefined;
  for (let attempts = headers ? 4 : 1; attempts > 0; attempts--) {
    const { body } = await caller.post(path, input, headers).catch(() => ({ body: { code: 'none' } }));
    Object.assign(call, { answer: body.code ?? body.delivery, body });
    call.isNeverSent &&= call.answer === 'unavailable';
    call.isRecorded = ['realtime', 'mailbox', 'tool_error'].includes(call.answer);
    if (call.isRecorded) return;
    await sleep(150);
  }
}

/** Compares what callers were told, and what the gateway says now, with the handlers' own trace. */
async function audit(caller, calls) {
  const runsOf = tally(fleet.executions());
  const violations = [];
  for (const { n, answer, body, isNeverSent } of calls) {
    const runs = runsOf[n] ?? 0;
    const check = (holds, problem) => holds || violations.push(`call ${n} ${problem}: ${JSON.stringify(body)}`);
    const checkResult = (result, error) =>
      check(runs > 0 && (result?.n ?? Number(error?.message)) === n, 'has a result that is not from its run');
    check(runs <= 1, 'ran twice');
    check(!(isNeverSent && runs > 0), 'ran although it was reported as never dispatched');
    check(['realtime', 'mailbox', 'tool_error', 'unavailable', 'result_unknown', 'none'].includes(answer), 'failed');
    if (answer === 'realtime' || answer === 'tool_error') checkResult(body.result, body);
    const id = body.operation?.operationId ?? body.operationId;
    if (!id) continue;
    const { state, mayHaveRun, result, error } = await caller.get(`~operations/${id}`);
    check(mayHaveRun || runs === 0, 'ran although its operation says that it did not');
    if (state === 'succeeded' || state === 'failed') checkResult(result, error);
    else check(answer !== 'mailbox' || state === 'result_unknown', `was acknowledged and lost (${state})`);
  }
  return violations;
}

function tally(values) {
  const counts = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

function seededRandom(seed) {
  let count = 0;
  return () => createHash('sha256').update(`${seed}:${count++}`).digest().readUInt32BE() / 2 ** 32;
}
