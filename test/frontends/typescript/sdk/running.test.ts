// Each server is read in place and also started, and the two must agree.
import { expect, test } from 'vitest';
import { CONNECT, readInPlace, serverProject, startServer, V1 } from './servers.js';

const SHAPE = `{
  text: z.string().min(1).describe('Some text.'),
  mail: z.string().email().optional(),
  count: z.number().int().default(3),
  kind: z.enum(['a', 'b']).nullable(),
  nested: z.object({ list: z.array(z.union([z.string(), z.number()])), map: z.record(z.string(), z.boolean()) }),
}`;

const OVERLOADS = `
  server.tool('bare', run);
  server.tool('described', 'Text.', run);
  server.tool('empty', {}, run);
  server.tool('shaped', ${SHAPE}, run);
  server.tool('hinted', { readOnlyHint: true }, run);
  server.tool('described-hinted', 'Text.', { title: 'Title', readOnlyHint: true }, run);
  server.tool('shaped-hinted', { a: z.string() }, { readOnlyHint: true }, run);
  server.tool('whole', 'Text.', { a: z.string() }, { readOnlyHint: true }, run);
  server.registerTool('shape', { title: 'One', annotations: { title: 'Two', costly: true }, inputSchema: ${SHAPE}, outputSchema: ${SHAPE} }, run);
  server.registerTool('object', { inputSchema: z.object(${SHAPE}).strict() }, run);
  server.registerTool('refined', { inputSchema: z.object({ a: z.string() }).refine(() => Math.random() > 0) }, run);
  server.registerTool('union', { inputSchema: z.union([z.object({ a: z.string() }), z.object({ b: z.string() })]) }, run);`;

const NESTED = {
  'src/wrap.ts': `import { z } from 'zod';
    export const run = async () => ({ content: [] });
    export default function add(server: any, name: string, { description = 'By default.', ...more }: any = {}) {
      const inputSchema = { [name]: z.object({ is: z.literal(name) }), ...more };
      server.registerTool('acme_' + name, { description, inputSchema }, run);
    }
    export const passOn = (server, ...given) => server.tool(...given);
    export abstract class Base {
      abstract name: string;
      shape = {};
      register(server) { server.tool(this.name, this.describe(), this.shape, run); }
      describe() { return 'The ' + this.name + '.'; }
    }`,
  'src/server.ts': `${V1}
    import wrapped, { Base, passOn } from './wrap.js';
    wrapped(server, 'one');
    function setUp(prefix: string, client: unknown) {
      wrapped(server, prefix + 'two', { description: 'Two.', size: z.number() });
      for (const colour of ['red', 'blue']) for (const size of new Set([1, 2])) wrapped(server, prefix + colour + size);
    }
    setUp('x', process.env);
    const table = { left: { text: 'Left.', hidden: false }, right: { text: 'Right.' }, secret: { text: 'No.', hidden: true } };
    for (const [name, { text, hidden }] of Object.entries(table)) {
      if (hidden) continue;
      server.tool(name, text, run);
    }
    for (const key in { keyed: 1 }) server.tool(key, run);
    const list = [{ name: 'first', shape: { a: z.string() }, run }, { name: 'second', shape: {}, run }];
    list.filter(({ name }) => name !== process.env.OFF).forEach((tool, index) => server.tool(tool.name, 'Number ' + index, tool.shape, tool.run));
    const byName = (name) => server.tool(name, run);
    ['named'].forEach(byName);
    new Map([['mapped', 'Mapped.']]).forEach((text, name) => server.tool(name, text, run));
    const curried = (name) => (target) => target.tool(name, run);
    curried('curried')(server);
    passOn(server, 'passed', 'Passed.', { a: z.boolean() }, run);
    const bound = server.tool.bind(server);
    bound('bound', run);
    class Cat extends Base { name = 'cat'; shape = { lives: z.number() }; }
    class Dog extends Base { name = 'dog'; describe() { return 'Barks.'; } }
    for (const Animal of [Cat, Dog]) new Animal().register(server);
    class Registry {
      registerTool(name, description, shape) { server.registerTool('own_' + name, { description, inputSchema: shape }, run); }
    }
    new Registry().registerTool('method', 'Own.', { a: z.string() });
    ${CONNECT}`,
};

const SERVERS = {
  'version 1 with Zod 4': [12, { 'src/server.ts': V1 + OVERLOADS + CONNECT }],
  'version 1 with Zod 3': [12, { 'src/server.ts': V1.replace("'zod'", "'zod/v3'") + OVERLOADS + CONNECT }],
  'wrappers, loops and classes': [19, NESTED],
  'version 2': [
    5,
    {
      'src/server.ts': `import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
        import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
        import { type } from 'arktype';
        import { z } from 'zod';
        const server = new McpServer({ name: 'acme', version: '1.0.0' });
        const run = async () => ({ content: [] });
        server.registerTool('bare', {}, run);
        server.registerTool('shape', { inputSchema: ${SHAPE} }, run);
        server.registerTool('object', { description: 'Text.', inputSchema: z.object(${SHAPE}), outputSchema: z.object(${SHAPE}) }, run);
        server.registerTool('ark', { inputSchema: type({ a: 'string', 'b?': 'number' }) }, run);
        server.registerTool('json', { inputSchema: fromJsonSchema({ type: 'object', properties: { a: { type: 'string' } } }) }, run);
        ${CONNECT}`,
    },
  ],
  fastmcp: [
    5,
    {
      'src/server.ts': `import { FastMCP } from 'fastmcp';
        import { z } from 'zod';
        import { z as z3 } from 'zod/v3';
        import * as mini from 'zod/mini';
        const server = new FastMCP({ name: 'acme', version: '1.0.0' });
        const execute = async () => 'Done.';
        const add = server.addTool.bind(server);
        server.addTool = (tool) => add({ ...tool, timeoutMs: 5 });
        server.addTool({ name: 'bare', execute });
        server.addTool({ name: 'replaced', description: 'Old.', execute });
        server.addTool({ name: 'replaced', description: 'New.', parameters: z.object(${SHAPE}), outputSchema: z.object(${SHAPE}), execute });
        server.addTools([
          { name: 'three', parameters: z3.object(${SHAPE.replaceAll('z.', 'z3.')}), execute },
          { name: 'mini', parameters: mini.object({ a: mini._default(mini.string(), 'x') }), execute },
        ]);
        const registrar: Pick<FastMCP, 'addTool'> = server;
        registrar.addTool({ name: 'hinted', annotations: { readOnlyHint: true, streamingHint: true }, execute });
        await server.start({ transportType: 'stdio' });`,
    },
  ],
  'a list handler': [
    2,
    {
      'src/server.ts': `import { Server } from '@modelcontextprotocol/sdk/server/index.js';
        import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
        import { ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
        import { z } from 'zod';
        const server = new Server({ name: 'acme', version: '1.0.0' }, { capabilities: { tools: {} } });
        const all = [
          { name: 'written', description: 'Text.', inputSchema: { type: 'object', properties: { a: { type: 'string' } } } },
          { name: 'converted', inputSchema: z.toJSONSchema(z.object(${SHAPE})) },
        ];
        server.setRequestHandler(ListToolsRequestSchema, async () => {
          const tools = all.filter(({ name }) => name !== process.env.OFF);
          return { tools };
        });
        ${CONNECT}`,
    },
  ],
};

const withoutDraft = ({ $schema, ...schema }) => schema;

async function expectAgreement(project, running) {
  const { tools, problems } = await readInPlace(project);
  const summarise = ({ description, inputSchema, outputSchema, annotations }, name) => ({
    description: description ?? name,
    inputSchema: withoutDraft(inputSchema),
    outputSchema: outputSchema && withoutDraft(outputSchema),
    readOnly: annotations?.readOnlyHint ?? false,
  });
  expect(Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, summarise(tool, name)]))).toEqual(
    Object.fromEntries(running.map((tool) => [tool.name, summarise(tool, tool.name)])),
  );
  expect(problems.filter(([severity]) => severity === 'error')).toEqual([]);
  return problems.filter(([, code]) => code === 'value-unknown');
}

test.each(Object.entries(SERVERS))('%s is read as it runs', async (_, [count, files]) => {
  const project = serverProject(files);
  const running = await (await startServer(project)).list();
  expect(running).toHaveLength(count);
  expect(await expectAgreement(project, running)).toEqual([]);
  if (files !== NESTED) return;
  const bare = serverProject(files, { installed: false });
  expect(await expectAgreement(bare, running)).toEqual([['warning', 'value-unknown', undefined]]);
});

test('a schema that stops the list is an error', async () => {
  const project = serverProject({ 'src/server.ts': `${V1}server.tool('since', { at: z.date() }, run);${CONNECT}` });
  await expect((await startServer(project)).list()).rejects.toThrow('Date cannot be represented');
  expect((await readInPlace(project)).problems).toEqual([['error', 'type-unsupported', '{ at: z.date() }']]);
});
