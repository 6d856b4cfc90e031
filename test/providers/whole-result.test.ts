import { describe, expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { result } from '../../runtime/authoring/index.js';
import { runDevice } from '../../runtime/operations/device/index.js';
import { runHandler } from '../../runtime/providers/handler.js';
import { openStore } from '../../runtime/store/open.js';
import { gatewayOf, keyWith, listen } from '../support/gateway.js';
import { ERAS, textOf } from '../support/mcp.js';
import { temporaryDirectory } from '../support/project.js';
import { objectSchema, toolAt } from '../support/registry.js';

const content = [{ type: 'text', text: 'Three.' }];
const _meta = { 'example.com/shelf': 'B2' };
const outputSchema = objectSchema({ count: { type: 'integer' } }, 'count');
const giving = (parts) => () => result({ content, ...parts });
const counted = giving({ structuredContent: { count: 3, cost: 9 }, _meta });
const failed = giving({ structuredContent: { reason: 'none' }, isError: true, _meta });

describe.each(ERAS)('to a %s client', (era) => {
  const call = async (fields, options) => {
    const client = await gatewayOf([toolAt('a', fields)]).connect(era);
    await client.list();
    return client.call('a', {}, options);
  };

  test.each([{}, { onprogress() {} }])('a result is pruned, and keeps its blocks and _meta: %o', async (options) => {
    const answer = await call({ outputSchema, execute: counted }, options);
    expect(answer).toMatchObject({ content, _meta });
    expect(answer.structuredContent).toEqual({ count: 3 });
    if (era === ERAS[1]) expect(answer._meta['io.modelcontextprotocol/serverInfo'].name).toBe('acme');
  });

  test('an error keeps its data only where no schema describes a success', async () => {
    const expected = { content, isError: true, _meta };
    expect(await call({ execute: failed })).toMatchObject({ ...expected, structuredContent: { reason: 'none' } });
    const answer = await call({ outputSchema, execute: failed });
    expect(answer).toMatchObject(expected);
    expect(answer.structuredContent).toBeUndefined();
  });

  test('a bare object of that shape stays data', async () => {
    const answer = await call({ execute: () => ({ content, isError: true }) });
    expect([answer.isError, answer.structuredContent]).toEqual([undefined, { content, isError: true }]);
  });
});

test.each([
  [{ structuredContent: { count: 'x' } }, outputSchema, '`count`'],
  [{}, outputSchema, 'must be an object'],
  [{ structuredContent: [1] }, undefined, '`structuredContent` of result() must be an object'],
  [{ _meta: 1 }, undefined, '`_meta` of result() must be an object'],
  [{ isError: 'yes' }, undefined, 'must be true or false'],
  [{ meta: {} }, undefined, 'has no `meta`'],
  [{ content: [{ type: 'text' }] }, undefined, 'Block 0 of result()'],
])('%j is the tool’s fault, and the log says why', async (parts, schema, cause) => {
  const { http, logs } = gatewayOf([toolAt('a', { outputSchema: schema, execute: giving(parts) })]);
  expect((await http('a', { body: {} })).status).toBe(500);
  expect(JSON.stringify(logs.at(-1).cause)).toContain(cause);
});

test('a Zod output schema parses the structured part', async () => {
  const handler = { execute: counted, outputSchema: z.object({ count: z.number(), unit: z.string().default('kg') }) };
  const answer = await runHandler({ load: async () => handler }, {}, {});
  expect(answer).toEqual({ content, structuredContent: { count: 3, unit: 'kg' }, _meta });
});

test('plain HTTP gets the data, or the error’s text', async () => {
  const { http } = gatewayOf([toolAt('a', { outputSchema, execute: counted }), toolAt('b', { execute: failed })]);
  expect((await http('a', { body: {} })).body).toEqual({ count: 3 });
  expect(JSON.stringify((await http('b', { body: {} })).body)).toContain('"code":"tool_error","message":"Three."');
});

test('a device reports a whole result, and an error as a failure', async () => {
  const directory = temporaryDirectory();
  const store = await openStore(`${directory}/store.db`);
  const handlers = { counted, failed, wrong: giving({ structuredContent: { count: 'x' } }) };
  const provider = { kind: 'device', device: 'lobby' };
  const tools = Object.keys(handlers).map((path) => toolAt(path, { outputSchema, provider }));
  const { gateway, connect } = gatewayOf(tools, { store });
  const commands = Object.entries(handlers).map(([path, execute]) => {
    return { path, resultSchema: outputSchema, timeoutMs: 30_000, load: async () => ({ execute }) };
  });
  const stop = new AbortController();
  const running = runDevice({
    device: { contract: 1, id: 'lobby', commands },
    url: await listen(gateway.listener),
    key: (await keyWith(store, [], { device: 'lobby' })).key,
    journal: `${directory}/journal`,
    signal: stop.signal,
    log() {},
  });
  onTestFinished(async () => {
    stop.abort();
    await running;
    await gateway.close();
    await store.close();
  });
  const { call } = await connect(ERAS[0], await keyWith(store, ['**']));
  await expect
    .poll(() => call('counted', {}), { timeout: 20_000 })
    .toEqual({ content, structuredContent: { count: 3 }, _meta });
  expect(textOf(await call('failed', {}))).toMatch(/^tool_error: Three\./);
  expect(textOf(await call('wrong', {}))).toContain('off its schema');
});
