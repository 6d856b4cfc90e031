import { expect, test } from 'vitest';
import { BASICS, compileFiles, IMPORTS, MANIFEST, typecheck } from '../../support/compile.js';

const tool = (id, rest) => `export const ${id} = defineTool({ id: '${id}', ${BASICS}, ${rest} });\n`;
const HEADER = "import { defineTool, type McpResult, result } from 'toolwright';\nimport { z } from 'zod';\n";
const ERROR = 'result({ content: [], isError: true })';
const giving = (count) => `result({ content: [], structuredContent: { count: ${count} } })`;
const ZOD = 'outputSchema: z.object({ count: z.number() })';
const WRITTEN = "outputSchema: { type: 'object', properties: { count: { type: 'number' } }, required: ['count'] }";
const BARE = "{ content: [{ type: 'text', text: 'Hi.' }] }";

test('result() is typed by the output schema, and gives one', async () => {
  const right = [
    tool(
      'declared',
      `async execute(): Promise<McpResult<{ count: number }>> { return Date.now() ? ${giving(1)} : ${ERROR}; }`,
    ),
    tool('mixed', `execute: (): { count: number } | McpResult<never> => (Date.now() ? { count: 1 } : ${ERROR})`),
    tool('open', 'execute: (): McpResult => result({ content: [] })'),
    tool('zod', `${ZOD}, execute: async () => (Date.now() ? ${giving(1)} : ${ERROR})`),
    tool('either', `${ZOD}, execute: () => (Date.now() ? { count: 1 } : ${ERROR})`),
    tool('written', `${WRITTEN}, execute: () => (Date.now() ? ${giving(1)} : ${ERROR})`),
    tool('text', `execute: () => (Date.now() ? 'None.' : Date.now() ? result({ content: [] }) : ${giving(1)})`),
    // As the server SDK types a result.
    tool('sdk', 'execute: () => result({ content: [] } as { content: []; structuredContent?: unknown })'),
    tool('plain', 'execute: () => ({ count: 1 })'),
    'export const own = async (): Promise<number> => (await plain.execute({}, undefined as never)).count;',
  ];
  const { tool: find, problems, project } = await compileFiles({ 'tools/right.ts': HEADER + right.join('') });
  expect(problems()).toEqual([]);
  for (const id of ['declared', 'mixed'])
    expect(find(id).outputSchema.properties).toEqual({ count: { type: 'number' } });
  expect(find('open').outputSchema).toBeUndefined();

  project.write({
    'tools/zod-type.ts': HEADER + tool('a', `${ZOD}, execute: () => ${giving("'x'")}`),
    'tools/zod-absent.ts': HEADER + tool('b', `${ZOD}, execute: () => result({ content: [] })`),
    'tools/written-type.ts': HEADER + tool('c', `${WRITTEN}, execute: () => ${giving("'x'")}`),
  });
  await project.run(['generate']);
  const errors = await typecheck(project);
  expect(errors.match(/^[\w/-]+(?=\.ts\()/gm).sort(), errors).toEqual([
    'generated/registry',
    'tools/zod-absent',
    'tools/zod-type',
  ]);
});

test('a bare MCP result draws result-ambiguous, and its edits make it a whole result', async () => {
  const files = {
    'tools/arrow.ts': IMPORTS + tool('arrow', `execute: () => (${BARE})`),
    'tools/clash.ts':
      IMPORTS +
      tool(
        'clash',
        `execute() { const result = 'Hi.'; if (!result) return { content: [{ type: 'text', text: result }], isError: true }; return ${BARE}; }`,
      ),
    'tools/helper.ts': `${IMPORTS}const say = async (text: string) => ({ content: [{ type: 'text' as const, text }] });
      ${tool('helper', "execute: async () => await say('Hi.')")}`,
    'tools/class.ts': `${IMPORTS}@Tool({ id: 'class', description: 'A tool.', permission: [] })
      export class A extends ToolPluginBase {
        protected override defaultConfiguration() { return { enabled: true }; }
        execute(): { content: { type: 'text'; text: string }[] } { return ${BARE}; }
      }`,
    'tools/handler.ts': `export default function run() { return ${BARE}; }`,
  };
  const manifest = { 'tools/a.tool.json': { ...MANIFEST, id: 'handler', handler: './handler.ts' } };
  const { problems } = await compileFiles({ ...files, ...manifest });
  for (const [file, text] of Object.entries(files)) {
    expect(problems(file), file).toMatchObject([{ code: 'result-ambiguous', severity: 'warning' }]);
    const edits = problems(file)[0].edits.toSorted((left, right) => right.span.start - left.span.start);
    files[file] = edits.reduce(
      (all, edit) => all.slice(0, edit.span.start) + edit.text + all.slice(edit.span.end),
      text,
    );
  }
  expect(files['tools/arrow.ts']).toContain(`execute: () => result(${BARE})`);
  const fixed = await compileFiles({ ...files, ...manifest });
  expect(fixed.problems()).toEqual([]);
  expect(await typecheck(fixed.project, ['tools'])).toBe('');
});

test('data that only has a member named content draws nothing', async () => {
  const tools = [
    tool('page', "execute: () => ({ content: 'Hi.' })"),
    tool('rows', "execute: () => ({ content: [{ type: 'row', cells: 3 }] })"),
    tool('message', `execute: () => ({ role: 'user', ...${BARE} })`),
    tool('inner', `execute() { const make = () => { return ${BARE}; }; return JSON.stringify(make()); }`),
    tool(
      'meant',
      `outputSchema: { type: 'object', properties: { content: { type: 'array', items: {} } } }, execute: () => (${BARE})`,
    ),
  ];
  expect((await compileFiles({ 'tools/a.ts': IMPORTS + tools.join('') })).problems()).toEqual([]);
});

test('an inferred result that JSON cannot carry is reported at the value', async () => {
  const tools = [
    tool('whole', "execute: () => fetch('https://a.example')"),
    tool('part', "execute: async () => ({ ok: true, pages: [Promise.resolve(1)], cause: new Error('x') })"),
    tool('read', "execute: async () => (await fetch('https://a.example')).text()"),
    tool('converted', 'execute: () => ({ id: BigInt(1), byName: new Map(), at: new Date() })'),
    tool('pruned', `${WRITTEN}, execute: () => ({ count: 1, cause: new Error('x') })`),
  ];
  const { problems } = await compileFiles({ 'tsconfig.json': {}, 'tools/a.ts': HEADER + tools.join('') });
  expect(problems().map(({ code, at }) => [code, at])).toEqual([
    ['type-unsupported', "fetch('https://a.example')"],
    ['result-unsendable', 'Promise.resolve(1)'],
    ['result-unsendable', "new Error('x')"],
  ]);
});
