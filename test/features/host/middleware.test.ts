import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { expect, test, vi } from 'vitest';
import { ToolError } from '../../../runtime/authoring/index.js';
import { openStore, runDevice } from '../../../runtime/index.js';
import { afterFile } from '../../support/clean-up.js';
import { BASICS, IMPORTS, LEAN } from '../../support/compile.js';
import { gatewayOf, keyWith, listen } from '../../support/gateway.js';
import { connect, ERAS, textOf } from '../../support/mcp.js';
import { createProject, temporaryDirectory } from '../../support/project.js';
import { objectSchema, toolAt } from '../../support/registry.js';
import { serveProject } from '../../support/serve.js';
import { hosted } from './support.js';

const outputSchema = objectSchema({ n: { type: 'number' } }, 'n');
const inputSchema = objectSchema({ by: { type: 'number', default: 2 } });
const count = (fields) => toolAt('count', { inputSchema, outputSchema, execute: () => ({ n: 1 }), ...fields });
const around = (middleware, fields, options) => hosted([count(fields)], { middleware: [middleware].flat() }, options);

test('it runs in order, for every way in, and only for calls that passed access and validation', async () => {
  const seen = [];
  const note = (name) => (call, next) => {
    seen.push([name, call.kind, call.path, call.input, call.account.id, call.context]);
    return next();
  };
  const tools = [count(), toolAt('locked', { permissions: ['open'] })];
  const served = hosted(
    tools,
    { start: () => 'context', middleware: [note('outer'), note('inner')] },
    { registry: { listing: 'compact' } },
  );
  const server = new McpServer({ name: 'host', version: '1' });
  served.gateway.attach(server);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const clients = [await connect(ERAS[0], near), ...(await Promise.all(ERAS.map((era) => served.connect(era))))];
  for (const { call } of clients) expect((await call('count', {})).structuredContent).toEqual({ n: 1 });
  await clients[1].call('tb_call', { path: 'count' });
  const statuses = [await served.call('count'), await served.call('count', { by: 'x' }), await served.call('locked')];
  expect(statuses.map(({ status }) => status)).toEqual([200, 400, 404]);
  const pair = ['outer', 'inner'].map((name) => [name, 'tool', 'count', { by: 2 }, 'local', 'context']);
  expect(seen).toEqual(Array(5).fill(pair).flat());
});

const remote = await listen(gatewayOf([count()]).gateway.listener);
const PROVIDERS = {
  handler: {},
  http: { provider: { kind: 'http', method: 'POST', url: `${remote}/count` } },
  upstream: { provider: { kind: 'upstream', upstream: 'other', remoteName: 'count' } },
};
const registry = { upstreams: [{ name: 'other', url: `${remote}/~mcp` }] };
const INTERNAL = { code: 'internal' };

const ANSWERS = [
  ['passes on', (_call, next) => next(), { n: 1 }],
  ['replaces', async (_call, next) => ({ n: (await next()).structuredContent.n + 1, extra: 1 }), { n: 2 }],
  ['answers by itself', () => ({ n: 5 }), { n: 5 }],
  ['breaks the schema', () => ({ n: 'five' }), INTERNAL],
  [
    'spoils the result in place',
    async (_call, next) => Object.assign(await next(), { structuredContent: {} }),
    INTERNAL,
  ],
  ['makes a bad block', async (_call, next) => ({ ...(await next()), content: [{ type: 'txt' }] }), INTERNAL],
  ['forgets to return', async (_call, next) => void (await next()), INTERNAL],
  ['changes the input', (call, next) => Object.assign(call.input, { by: 'x' }) && next(), INTERNAL],
  ['refuses', () => Promise.reject(new ToolError('No.')), { code: 'tool_error', message: 'No.' }],
  [
    'throws',
    () => Promise.reject(new Error('private')),
    { ...INTERNAL, message: 'The tool failed. The cause is in the log.' },
  ],
];

test.each(Object.keys(PROVIDERS).flatMap((kind) => ANSWERS.map((row) => [kind, ...row])))(
  'around a provider of the kind %s, it %s',
  async (kind, _label, middleware, expected) => {
    const { status, body } = await around(middleware, PROVIDERS[kind], { registry }).call('count');
    if ('n' in expected) expect([status, body]).toEqual([200, expected]);
    else expect(body).toMatchObject(expected);
  },
);

test("a tool's own library judges new data, and does not transform the handler's twice", async () => {
  const { http } = await serveProject(
    createProject({
      ...LEAN,
      'tools/a.ts': `${IMPORTS}import { z } from 'zod';
        export default defineTool({ id: 'a', ${BASICS}, inputSchema: z.object({ n: z.number().optional() }),
          outputSchema: z.object({ n: z.number().positive().overwrite((n) => n * 2) }), execute: () => ({ n: 1 }) });`,
      'toolwright.host.ts': `import { defineHost } from 'toolwright';
        export default defineHost({ middleware: [async ({ input }, next) => (input.n ? input : { ...(await next()), _meta: {} })] });`,
    }),
  );
  const answers = await Promise.all([{}, { n: 5 }, { n: -5 }].map((body) => http('a', { body })));
  expect(answers.map(({ body }) => body.n ?? body.code)).toEqual([2, 10, 'internal']);
});

test('next rejects with what the handler threw, and may be called again', async () => {
  class Busy extends Error {}
  const execute = vi.fn().mockRejectedValueOnce(new Busy()).mockResolvedValue({ n: 3 });
  const retry = (_call, next) => next().catch((error) => (error instanceof Busy ? next() : Promise.reject(error)));
  expect((await around(retry, { execute }).call('count')).body).toEqual({ n: 3 });
});

test("a provider's failure passes through unchanged", async () => {
  const provider = { kind: 'upstream', remoteName: 'count' };
  const { body } = await around((_call, next) => next(), { provider }).call('count');
  expect(body).toEqual((await gatewayOf([count({ provider })]).http('count', { body: {} })).body);
  expect(body.code).toBe('unavailable');
});

test('slow middleware times out, and then cannot start the tool', async () => {
  const [execute, late] = [vi.fn(), vi.fn()];
  const { call } = around((_call, next) => sleep(60).then(next).catch(late), { execute, timeoutMs: 20 });
  expect((await call('count')).body.code).toBe('timeout');
  await vi.waitFor(() => expect(late).toHaveBeenCalled(), 10_000);
  expect(execute).not.toHaveBeenCalled();
});

test.each(ERAS)('a question ends the round, so that a lock is given back: %s', async (era) => {
  let held = 0;
  const lock = (_call, next) => {
    held++;
    return next().finally(() => held--);
  };
  const question = { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } };
  const execute = async (_input, gateway) => `${(await gateway.elicit('sure', question)).action} ${held}`;
  const served = around(lock, { execute, outputSchema: undefined });
  const server = new McpServer({ name: 'host', version: '1' });
  served.gateway.attach(server);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const options = { onElicit: () => ({ action: 'accept', content: {} }) };
  const { call } = await (era === ERAS[0] ? connect(era, near, options) : served.connect(era, options));
  expect([textOf(await call('count', {})), held]).toEqual(['accept 1', 0]);
});

test("around a device, it sees the command's own result, and cannot lose a receipt; the device has no context", async () => {
  const store = await openStore(':memory:');
  const double = async (_call, next) => ({ n: 2 * (await next()).structuredContent.n });
  const fields = {
    provider: { kind: 'device', device: 'd' },
    delivery: 'both',
    outputSchema: {},
    resultSchema: outputSchema,
  };
  const { gateway, call, http } = around(double, fields, { store });
  const { key } = await keyWith(store, ['**'], { device: 'd' });
  const execute = (_input, { context }) => ({ n: context === undefined ? 1 : 100 });
  const device = {
    contract: 1,
    id: 'd',
    commands: [{ path: 'count', timeoutMs: 30_000, load: async () => ({ execute }) }],
  };
  const stopping = new AbortController();
  const journal = join(temporaryDirectory(), 'd.journal');
  const running = runDevice({
    device,
    url: await listen(gateway.listener),
    key,
    journal,
    signal: stopping.signal,
    log() {},
  });
  afterFile(() => stopping.abort());
  await vi.waitFor(async () => expect((await http('count/~help', { key })).body.device.online).toBe(true), 20_000);
  expect((await call('count', { '~delivery': 'realtime' }, { key })).body).toEqual({
    delivery: 'realtime',
    result: { n: 2 },
  });
  expect(await call('count', { '~delivery': 'mailbox' }, { key })).toMatchObject({
    status: 202,
    body: { delivery: 'mailbox' },
  });
  stopping.abort();
  await running;
});
