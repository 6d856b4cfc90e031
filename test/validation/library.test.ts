import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { importGenerated } from '../../generator/commands/build/live.js';
import { generate } from '../../generator/index.js';
import { createGateway, openStore, runDevice } from '../../runtime/index.js';
import { afterFile } from '../support/clean-up.js';
import { BASICS, IMPORTS, LEAN } from '../support/compile.js';
import { gatewayOf, keyWith, listen, requestJson } from '../support/gateway.js';
import { createProject, temporaryDirectory } from '../support/project.js';
import { toolAt } from '../support/registry.js';

// A random Zod schema, as its text and a maker of values that are in it or near it.
const stray = fc.constantFrom('', '5', ' ab ', 'x', 7, 2.5, true, [], {});
const leaf = (code, ...values) => fc.constant({ code, values: fc.constantFrom(...values) });
const nearly = ({ values }) => fc.oneof({ arbitrary: values, weight: 5 }, { arbitrary: stray, weight: 1 });
const { schema } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 2, depthSize: 'large' },
    fc.oneof(
      leaf('z.url()', 'https://a.example/?f[a]=1'),
      leaf('z.coerce.number()', '5', 5),
      leaf('z.string().trim().max(3)', ' ab '),
      leaf("z.preprocess((it) => (it === '[1]' ? JSON.parse(it) : it), z.array(z.number()))", '[1]', [2]),
      leaf('z.number().catch(0)', 'none', 1),
      leaf("z.string().refine((it) => it.length > 0).default('')", undefined, 'a'),
      leaf('z.number().multipleOf(0.01)', 1000004.44),
      leaf('z.string().transform((it) => it.length)', 'abc'),
      leaf('z.email().optional()', 'a@b.example', undefined),
    ),
    tie('schema').map((item) => ({
      code: `z.array(${item.code})`,
      values: fc.array(
        nearly(item).filter((it) => it !== undefined),
        { maxLength: 2 },
      ),
    })),
    fc
      .tuple(tie('schema'), tie('schema'))
      .map(([a, b]) => ({ code: `z.union([${a.code}, ${b.code}])`, values: fc.oneof(a.values, b.values) })),
    fc.tuple(tie('schema'), tie('schema'), fc.constantFrom('object', 'strictObject')).map(([a, b, kind]) => ({
      code: `z.${kind}({ a: ${a.code}, b: ${b.code} })`,
      values: fc.record({ a: nearly(a), b: nearly(b), c: fc.option(stray, { freq: 2, nil: undefined }) }),
    })),
  ),
}));

const samples = fc.sample(schema, { seed: 4, numRuns: 45 });
const echo = (id, input, more = '') =>
  `export const ${id} = defineTool({ id: '${id}', ${BASICS}, inputSchema: ${input}, ${more} execute: (input) => input });\n`;
const link = 'outputSchema: z.object({ url: z.url() }),';
const project = createProject({
  ...LEAN,
  'toolwright.config.yml': 'clients: []\n',
  'tools/all.ts': `${IMPORTS}import { z } from 'zod';
    let runs = 0;
    ${samples.map(({ code }, index) => echo(`t${index}`, `z.object({ it: ${code} })`)).join('')}
    ${echo('nulls', 'z.object({ a: z.coerce.number().optional(), b: z.string().nullish(), c: z.int().default(3) })')}
    ${echo('once', 'z.object({ a: z.string().transform(() => ++runs) })')}
    ${echo('stuck', 'z.object({ a: z.string().refine((a) => a === "no" ? false : new Promise(() => {})) })', 'timeoutMs: 200,')}
    ${echo('link', 'z.object({ url: z.string() })', link)}
    ${echo('size', 'z.object({ n: z.coerce.number() })', "derivatives: { loose: {}, strict: { inputSchema: { type: 'object', properties: { n: { type: 'number', default: 1 } } } }, text: { inputSchema: z.object({ n: z.coerce.string() }) } },")}
    ${echo('far', 'z.object({ n: z.coerce.number(), url: z.string().optional() })', `device: 'lobby', ${link}`)}
    export const typed = defineTool({ id: 'typed', ${BASICS}, device: 'lobby',
      execute: (input: { name: string; /** @default 2 */ times?: number }) => input });`,
});
const { diagnostics } = await generate({ root: project.root });
expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
const load = (file) => importGenerated(project.root, join(project.root, 'generated', file));
const [{ registry }, { device }] = [await load('registry.ts'), await load('devices/lobby.ts')];
const { http } = gatewayOf([], { registry });
const call = async (path, body) => (await http(path, { body })).body;

test('a call is accepted exactly when Zod accepts it, and the handler gets what Zod makes of it', async () => {
  const verdicts = [];
  for (const [seed, sample] of samples.entries()) {
    const zod = new Function('z', `return z.object({ it: ${sample.code} })`)(z);
    for (const it of fc.sample(nearly(sample), { seed, numRuns: 12 })) {
      const body = JSON.parse(JSON.stringify({ it }));
      const [{ success, data, error }, answer] = [zod.safeParse(body), await http(`t${seed}`, { body })];
      const about = `${sample.code} with ${JSON.stringify(it)}`;
      expect(answer.status, about).toBe(success ? 200 : 400);
      if (success) expect(answer.body, about).toEqual(data);
      else expect(answer.body.message, about).toContain(error.issues[0].message);
      verdicts.push(success);
    }
  }
  expect(Math.min(verdicts.filter(Boolean).length, verdicts.filter((it) => !it).length)).toBeGreaterThan(80);
});

test('an optional null is left out before the library sees it', async () => {
  expect(await call('nulls', { a: null, b: null, c: null })).toEqual({ b: null, c: 3 });
});

test('a transform runs once for each call', async () => {
  expect([await call('once', { a: '' }), await call('once', { a: '' })]).toEqual([{ a: 1 }, { a: 2 }]);
});

test('a refinement that never ends meets the time limit', async () => {
  expect(await call('stuck', { a: '' })).toMatchObject({ code: 'timeout' });
});

test('the library refuses at the validation stage, before a call is admitted', async () => {
  const { gateway, http: stopped } = gatewayOf([], { registry });
  await gateway.close();
  expect((await stopped('stuck', { body: { a: 'no' } })).body.code).toBe('invalid_argument');
  expect((await stopped('nulls', { body: {} })).body.code).toBe('unavailable');
});

test('each derivative is judged by its own schema', async () => {
  expect(await call('size__loose', { n: '5' })).toEqual({ n: 5 });
  expect(await call('size__text', { n: 5 })).toEqual({ n: '5' });
  expect(await call('size__strict', {})).toEqual({ n: 1 });
  expect(await call('size__strict', { n: '5' })).toMatchObject({ message: '`n` must be a number, not a string.' });
});

test('a result is judged by its library alone', async () => {
  expect(await call('link', { url: 'https://a.example/?f[a]=1' })).toEqual({ url: 'https://a.example/?f[a]=1' });
  expect(await call('link', { url: 'none' })).toMatchObject({ code: 'internal' });
});

test('a raw shape drops unknown keys, and names the member that is wrong', async () => {
  const inputSchema = { a: z.object({ b: z.coerce.number() }), c: z.string().optional() };
  const provider = { kind: 'handler', load: async () => ({ inputSchema, execute: (input) => Object.entries(input) }) };
  const raw = gatewayOf([toolAt('raw', { inputSchema: { type: 'object' }, provider })]).http;
  expect((await raw('raw', { body: { a: { b: '1' }, x: 1 } })).body).toBe('[["a",{"b":1}]]');
  expect((await raw('raw', { body: { a: { b: 'x' }, c: 1 } })).body.message).toMatch(/^`a\.b`: Invalid.* `c`: Invalid/);
});

/** The generated tool `nulls`, with another handler than the one that it was built from. */
function callWith(inputSchema, body) {
  const provider = { kind: 'handler', load: async () => ({ inputSchema, execute: (input) => input }) };
  const tool = { ...registry.tools.find(({ path }) => path === 'nulls'), provider };
  return gatewayOf([tool]).http('nulls', { body });
}

test('a Zod 3 schema from before the standard interface judges too', async () => {
  const old = Object.assign(z3.object({ a: z3.coerce.number() }), { '~standard': undefined });
  expect((await callWith(old, { a: '5' })).body).toEqual({ a: 5 });
  expect((await callWith(old, { a: 'x' })).body.message).toBe('`a`: Expected number, received nan.');
});

test.each([
  ['Zod 4', z],
  ['Zod 3', z3],
])("a refusal by %s's union says why each branch failed", async (_name, zod) => {
  const shape = { a: zod.array(zod.union([zod.object({ b: zod.string() }), zod.object({ c: zod.number() })])) };
  for (const schema of [shape, zod.object(shape)]) {
    expect((await callWith(schema, { a: [{ b: 1 }] })).body.message).toMatch(
      /^`a\[0]`: Invalid input\. Either: `a\[0]\.b`: .*xpected string.* Or: `a\[0]\.c`: /,
    );
  }
});

test('nothing passes unjudged when the handler has lost its schema since the build', async () => {
  expect((await callWith(undefined, { a: 'x' })).body.code).toBe('internal');
});

test('a device judges by its own schema, and rejects a misfit without starting it', async () => {
  const directory = temporaryDirectory();
  const store = await openStore(join(directory, 'store.db'));
  // The gateway still has an earlier schema of `typed`.
  const earlier = toolAt('typed', { inputSchema: { type: 'object' }, provider: { kind: 'device', device: 'lobby' } });
  const tools = registry.tools.map((tool) => (tool.path === 'typed' ? earlier : tool));
  const gateway = createGateway({ registry: { ...registry, tools }, store, log() {} });
  const url = await listen(gateway.listener);
  const [{ key }, own] = [await keyWith(store, ['**']), await keyWith(store, [], { device: 'lobby' })];
  const [stop, states] = [new AbortController(), []];
  let running;
  await new Promise((resolve) => {
    const log = ({ event, state }) => (event === 'connected' ? resolve() : event === 'operation' && states.push(state));
    running = runDevice({ device, url, key: own.key, journal: join(directory, 'journal'), signal: stop.signal, log });
  });
  afterFile(async () => {
    stop.abort();
    await running;
    await gateway.close();
    await store.close();
  });
  const send = async (path, body) => (await requestJson(`${url}/${path}`, { body, key })).body;

  expect(await send('far', { n: '5', url: 'https://a.example/?f[a]=1' })).toEqual({ url: 'https://a.example/?f[a]=1' });
  expect(await send('far', {})).toMatchObject({ code: 'invalid_argument', message: '`n` is required (a number).' });
  expect(await send('far', { n: 'x' })).toMatchObject({
    code: 'invalid_argument',
    message: expect.stringContaining('`n`: Invalid'),
  });
  expect(await send('typed', { name: 'a' })).toEqual({ name: 'a', times: 2 });
  expect(await send('typed', { title: 'a' })).toMatchObject({
    code: 'invalid_argument',
    retryable: false,
    message: expect.stringContaining('so it never ran. `name` is required (a string).'),
  });
  expect(states).toEqual(['succeeded', 'rejected', 'succeeded', 'rejected']);
});
