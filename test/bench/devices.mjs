// Run `npm run build` first. Exits with 1 if a target is missed.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { Agent, request } from 'node:http';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { Caller } from '../../lib/runtime/identity/caller.js';
import { createMailbox } from '../../lib/runtime/operations/mailbox/mailbox.js';
import { openStore } from '../../lib/runtime/store/open.js';

const WARM_UP = 500;
const SAMPLES = 500;
const MAX_ROUND_TRIP_RATIO = 20;
const MAX_CLAIM_RATIO = 1.25;

const cli = fileURLToPath(new URL('../../lib/generator/cli/main.js', import.meta.url));
const root = mkdtempSync(join(tmpdir(), 'toolwright-bench-'));
const children = [];

/** Medians in milliseconds. The cases take turns in blocks, so that a busy moment falls on all of them alike. */
async function medians(cases) {
  const times = cases.map(() => []);
  for (let block = 0; block < (WARM_UP + SAMPLES) / 50; block++) {
    for (const [index, measure] of cases.entries()) {
      for (let count = 0; count < 50; count++) times[index].push(await measure());
    }
  }
  return times.map((all) => all.slice(WARM_UP).sort((left, right) => left - right)[SAMPLES / 2]);
}

async function timed(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

function report(name, [base, measured], limit) {
  const ratio = measured / base;
  const verdict = limit ? ` (target ${limit}x: ${ratio <= limit ? 'met' : 'MISSED'})` : '';
  console.log(`${name}: ${base.toFixed(2)} ms, ${measured.toFixed(2)} ms, ${ratio.toFixed(2)}x${verdict}`);
  if (ratio > limit) process.exitCode = 1;
}

function start(args, env, ready) {
  const child = spawn(process.execPath, [cli, ...args], { cwd: root, env: { ...process.env, ...env } });
  children.push({ child, closed: once(child, 'close') });
  let output = '';
  return new Promise((resolve, reject) => {
    const onData = (chunk) => {
      output += chunk;
      if (!ready.test(output)) return;
      child.stderr.off('data', onData).resume();
      resolve(ready.exec(output)[1]);
    };
    child.stderr.on('data', onData);
    child.on('close', () => reject(new Error(output)));
  });
}

async function roundTrips() {
  const tool = {
    description: 'Echoes.',
    defaultConfiguration: { enabled: true },
    permission: [],
    inputSchema: { type: 'object', properties: { text: { type: 'string' } } },
    handler: '../echo.ts',
  };
  mkdirSync(join(root, 'tools'));
  writeFileSync(join(root, 'package.json'), '{ "name": "bench", "type": "module" }');
  writeFileSync(join(root, 'echo.ts'), 'export default (input: { text?: string }) => ({ text: input.text });');
  const tools = [
    { ...tool, id: 'local' },
    { ...tool, id: 'remote', device: 'lobby' },
  ];
  writeFileSync(join(root, 'tools/echo.tool.json'), JSON.stringify(tools));
  const createKey = (...flags) =>
    JSON.parse(execFileSync(process.execPath, [cli, 'keys', 'create', 'bench', '--json', ...flags], { cwd: root }))
      .secret;
  const headers = { authorization: `Bearer ${createKey('--allow', '**:read,call')}` };
  const url = await start(['serve', '--port', '0'], {}, /listening on (\S+)\n/);
  await start(['device', 'lobby', '--url', url], { TOOLWRIGHT_KEY: createKey('--device', 'lobby') }, /"(connected)"/);

  const input = { text: 'hello' };
  const compare = (call) =>
    medians(
      tools.map(
        ({ id }) =>
          () =>
            timed(async () => {
              if ((await call(id))?.text !== input.text) throw new Error(`The call to ${id} failed.`);
            }),
      ),
    );

  const client = new Client({ name: 'bench', version: '1' });
  // The SDK gives every request one signal, on which `fetch` piles up listeners until Node warns.
  const transport = { requestInit: { headers }, fetch: (to, init) => fetch(to, { ...init, signal: undefined }) };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), transport));
  const overMcp = await compare(async (name) => (await client.callTool({ name, arguments: input })).structuredContent);
  await client.close();
  report('tools/call from the MCP SDK client, local handler and device', overMcp, MAX_ROUND_TRIP_RATIO);

  const options = { method: 'POST', headers, agent: new Agent({ keepAlive: true }) };
  const overHttp = await compare(async (path) => {
    const [response] = await once(request(new URL(path, url), options).end(JSON.stringify(input)), 'response');
    return json(response);
  });
  options.agent.destroy();
  report('POST from node:http, local handler and device', overHttp);
}

/** A mailbox that holds `size` operations, and a function that times one claim in it. */
async function filledMailbox(size, state) {
  const store = await openStore(join(root, `${state}-${size}.db`));
  const tool = { path: 'echo', permissions: [], delivery: 'mailbox', provider: { kind: 'device', device: 'lobby' } };
  const mailbox = createMailbox({
    store,
    toolAt: () => tool,
    checkResult() {},
    maxPendingOperations: 20_000,
    log() {},
  });
  const scopes = [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }];
  const { key } = await store.createKey({ name: 'bench', scopes, permissions: [], device: 'lobby' });
  const caller = new Caller(key, [], true);
  const { signal } = new AbortController();
  const sender = { protocol: 1, device: 'lobby', token: 'a'.repeat(32) };
  const send = (route, body) => mailbox.serveDevice(caller, route, { ...sender, ...body }, signal);
  const enqueue = () =>
    mailbox.dispatch({ entry: tool, caller, signal, delivery: 'mailbox', input: { text: 'hello' } });
  const poll = { earlierTokens: [], holding: [], cancelling: [], concurrency: 1, wait: true };
  const { build, rows } = store.database;

  const claimOne = async () => {
    await enqueue();
    const startedAt = performance.now();
    const [{ operationId }] = (await send('poll', poll)).assignments;
    const time = performance.now() - startedAt;
    await send('report', { operationId, outcome: { state: 'succeeded', result: { content: [] } } });
    return { time, operationId };
  };
  for (let count = 0; count < size; count++) await (state === 'queued' ? enqueue() : claimOne());
  return {
    close: () => mailbox.close().then(store.close),
    async measure() {
      const { time, operationId } = await claimOne();
      // Keeps the number stored at `size`.
      await rows(build.deleteFrom('toolwright_operations').where('id', '=', operationId));
      return time;
    },
  };
}

async function claims(state) {
  const mailboxes = [await filledMailbox(100, state), await filledMailbox(10_000, state)];
  const times = await medians(mailboxes.map((mailbox) => mailbox.measure));
  for (const mailbox of mailboxes) await mailbox.close();
  report(`one claim, with 100 and 10,000 ${state}`, times, MAX_CLAIM_RATIO);
}

async function syncTime() {
  const file = await open(join(root, 'probe'), 'w');
  const [median] = await medians([() => timed(() => file.write('x').then(() => file.datasync()))]);
  await file.close();
  return median;
}

try {
  console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}; medians of ${SAMPLES}`);
  console.log(`one sync to disk, of which a round trip has five: ${(await syncTime()).toFixed(2)} ms`);
  await roundTrips();
  await claims('queued');
  await claims('finished');
} finally {
  for (const { child } of children) child.kill('SIGKILL');
  await Promise.all(children.map(({ closed }) => closed));
  rmSync(root, { recursive: true, force: true });
}
