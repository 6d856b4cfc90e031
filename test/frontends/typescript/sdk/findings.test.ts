import { expect, test } from 'vitest';
import { BASICS, IMPORTS } from '../../../support/compile.js';
import { readInPlace, serverProject, V1 } from './servers.js';

const read = (code, files, options) => readInPlace(serverProject({ 'src/server.ts': V1 + code, ...files }, options));

test('real faults are found, where they were written', async () => {
  const { problems } = await read(`
    const add = (name, shape) => server.tool(name, 'Text.', shape, run);
    add('has space', {});
    add('has.dot', {});
    add('keyed', { 'a b': z.string() });
    add('crossed', { size: z.number().min(5).max(1) });
    add('escaped', { id: z.string().regex(/a\\_b/) });
    server.registerTool('union', { inputSchema: z.union([z.object({}), z.object({})]) }, run);
    server.tool('twice', run);
    server.tool("twice", run);`);
  expect(problems).toEqual([
    ['error', 'name-invalid', "'has space'"],
    ['error', 'client-name-characters', "'has.dot'"],
    ['error', 'client-property-key', "'a b'"],
    ['error', 'schema-bounds-crossed', 'z.number().min(5).max(1)'],
    ['warning', 'pattern-unportable', 'z.string().regex(/a\\_b/)'],
    ['warning', 'schema-root-type', 'z.union([z.object({}), z.object({})])'],
    ['error', 'name-duplicate', '"twice"'],
  ]);
});

test('what cannot be known is a warning, and the rest is kept', async () => {
  const { problems, tools, names } = await read(
    `import { loadTools, remoteShape } from 'absent';
    server.tool(process.env.NAME, run);
    for (const tool of await loadTools()) server.tool(tool.name, run);
    export const filledElsewhere = [];
    for (const name of filledElsewhere) server.tool(name, run);
    server.tool('text', \`In \${process.env.REGION}.\`, { a: z.string() }, run);
    server.tool('open', 'Text.', remoteShape, run);
    server.registerTool('part', {
      annotations: { readOnlyHint: process.env.SAFE === '1', idempotentHint: true },
      inputSchema: z.strictObject({
        a: z.string(),
        b: z.enum(process.env.KINDS.split(',')),
        c: z.number().describe(process.env.UNIT),
        ...(process.env.MORE ? { d: z.string() } : {}),
      }),
    }, run);
    server.tool('endless', (() => { for (;;); })(), {}, run);`,
    { 'toolwright.config.yml': 'clients: [anthropic, gemini]' },
  );
  expect(new Set(problems.map(([severity, code]) => `${severity} ${code}`))).toEqual(
    new Set(['warning value-unknown']),
  );
  expect(problems).toHaveLength(10);
  expect(names).toEqual(['endless', 'open', 'part', 'text']);
  expect(tools.text.inputSchema.required).toEqual(['a']);
  expect(tools.open.inputSchema).toEqual({ type: 'object', properties: {} });
  expect(tools.part.annotations.idempotentHint).toBe(true);
  expect(tools.part.inputSchema).toEqual({
    type: 'object',
    properties: { a: { type: 'string' }, b: {}, c: { type: 'number' } },
    required: ['a', 'c'],
  });
});

test('a name that is registered twice, but never on one server, is no error', async () => {
  const { problems, tools } = await read(`
    if (process.env.A) server.tool('same', 'Text.', run);
    else server.tool('same', 'Text.', run);
    function early() {
      server.tool('left', 'Text.', run);
      if (process.env.B) return;
      server.tool('left', 'Text.', run);
    }
    const other = new McpServer({ name: 'other', version: '1' });
    server.tool('both', 'First.', run);
    other.tool("both", 'Second.', run);
    server.tool('tb_mine', run);`);
  expect(problems).toEqual([['warning', 'value-unknown', '"both"']]);
  expect(Object.keys(tools)).toEqual(['both', 'left', 'same', 'tb_mine']);
  expect(tools.both.description).toBe('First.');
});

test('tests, examples and look-alikes are left alone, unless the server imports them', async () => {
  const bad = `${V1}server.tool('not mine', run);`;
  const project = serverProject({
    'src/server.ts': `${V1}import './examples/used.js';
      server.tool('mine', run);
      const shed = { tool(name, size) {} };
      shed.tool('a hammer', 3);
      declare const untyped: any;
      untyped.addTool({ name: 'a saw' });`,
    'src/examples/used.ts': `${V1}server.tool('used', run);`,
    'src/legacy.cjs': `module.exports = (server) => { server.tool('common', () => {}); };`,
    ...Object.fromEntries(['src/a.test.ts', 'test/b.ts', 'examples/c.ts', 'build/d.js'].map((name) => [name, bad])),
  });
  expect(await readInPlace(project, ['.'])).toMatchObject({ names: ['common', 'mine', 'used'], problems: [] });
  expect((await readInPlace(project, ['examples'])).problems).toEqual([['error', 'name-invalid', "'not mine'"]]);
});

test('with nothing installed, package.json says which Zod, and a broken tsconfig is no error', async () => {
  const { problems, tools } = await read(
    "server.tool('old', { a: z.string() }, run);",
    { 'package.json': { dependencies: { zod: '^3.24.0' } }, 'tsconfig.json': { extends: '@tsconfig/node22' } },
    { installed: false },
  );
  expect(problems).toEqual([['warning', 'value-unknown', undefined]]);
  expect(tools.old.inputSchema.additionalProperties).toBe(false);
});

test("a path with Toolwright's own definitions is read for those, and `reads: sdk` reads both", async () => {
  const project = serverProject({
    'src/server.ts': `${V1}server.tool('old', run);`,
    'src/moved.ts': `${IMPORTS}export default defineTool({ id: 'moved', ${BASICS}, execute() {} });`,
  });
  expect((await readInPlace(project)).names).toEqual(['moved']);
  project.write({ 'toolwright.config.yml': 'sources: [{ path: src, reads: sdk }]' });
  expect(await readInPlace(project, [])).toMatchObject({ names: ['moved', 'old'], problems: [] });
});

test("a project's own `defineTool` is no Toolwright definition", async () => {
  const { names, problems } = await read(`const defineTool = (tool) => tool;
    export const echo = defineTool({ id: 'echo', execute: run });
    for (const tool of [echo]) server.tool(tool.id, tool.execute);`);
  expect({ names, problems }).toEqual({ names: ['echo'], problems: [] });
});

test('a shape that other code changes, and a function that calls itself, are reported', async () => {
  const { names, problems, tools } = await read(`
    const shape = { a: z.string() };
    if (process.env.MORE) shape.b = z.string();
    server.tool('changed', 'Text.', shape, run);
    function walk(node) { server.tool(node.name, run); for (const each of node.children) walk(each); }
    walk({ name: 'root', children: [{ name: 'leaf', children: [] }] });`);
  expect(names).toEqual(['changed', 'root']);
  expect(problems).toEqual([
    ['warning', 'value-unknown', 'shape'],
    ['warning', 'value-unknown', 'server.tool'],
  ]);
  expect(Object.keys(tools.changed.inputSchema.properties)).toEqual(['a']);
});

test.each(['zod', 'zod/v3'])('a tuple from %s has `items`, as the SDK advertises it', async (zod) => {
  const code = `${V1.replace("'zod'", `'${zod}'`)}server.tool('at', { at: z.tuple([z.number(), z.string()]) }, run);`;
  const { problems, tools } = await readInPlace(serverProject({ 'src/server.ts': code }));
  expect(problems).toEqual([]);
  expect(tools.at.inputSchema.properties.at.prefixItems).toEqual([{ type: 'number' }, { type: 'string' }]);
});

test('a subclass whose base cannot be followed is not lost in silence', async () => {
  const { names, problems } = await read(
    `export abstract class Base { abstract name: string; add() { server.tool(this.name, run); } }
    class Near extends Base { name = 'near'; }`,
    { 'src/far.ts': "import { Base } from '@acme/unbuilt'; export class Far extends Base { name = 'far'; }" },
  );
  expect({ names, problems }).toEqual({ names: ['near'], problems: [['warning', 'value-unknown', 'server.tool']] });
});

test('two servers under two mounts may share a name', async () => {
  const server = `${V1}server.tool('echo-it', run);`;
  const project = serverProject({
    'a/server.ts': server,
    'b/server.ts': server,
    'toolwright.config.yml': 'sources: [{ path: a, reads: sdk, mount: a }, { path: b, reads: sdk, mount: b }]',
  });
  expect(await readInPlace(project, [])).toMatchObject({ names: ['echo-it', 'b__echo_it'], problems: [] });
});

test('code that registers nothing is still `no-tools`', async () => {
  const project = serverProject({ 'src/shed.ts': "export const take = (shed: any) => shed.tool('hammer', 1);" });
  expect((await readInPlace(project)).problems).toEqual([['error', 'no-tools', undefined]]);
});

test('a method that is named in brackets is read too', async () => {
  expect(await read("server['tool']('a', run); server['registerTool']('b', {}, run);")).toMatchObject({
    names: ['a', 'b'],
    problems: [],
  });
});
