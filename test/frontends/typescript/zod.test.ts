import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { createTestClient } from '../../../runtime/testing.js';
import { BASICS, compileFiles, IMPORTS, importRegistry, typecheck } from '../../support/compile.js';
import { createProject } from '../../support/project.js';

const SHARED = `import * as z from 'zod';
export { z };
export const Name = z.string().min(1).max(40).describe('A name.');
export const Base = z.object({ id: z.uuid(), note: z.string() });
export enum Unit { Metric = 'metric', Imperial = 'imperial' }
export const Tree = z.object({ value: z.number(), get children() { return z.array(Tree); } });
export const Chain: z.ZodType<any> = z.lazy(() => z.object({ next: Chain.optional() }));
export const limit = (max: number, { text = 'A limit.' } = {}) => z.int().max(max).describe(text);
export function listOf<T extends z.ZodType>(item: T, most = 2) { const list = z.array(item); return list.max(most); }
export const noted = (length: number) => ({ note: z.string().max(length) });
export function eager() { console.log('ran'); return z.string(); }
export const endless = (): z.ZodType => z.array(endless());
export const { lazy: later } = z;
export function isEven(value: number) { return value % 2 === 0; }
`;

const string = { type: 'string' };
const EXPORTED = [
  ['s.Name', { ...string, minLength: 1, maxLength: 40, description: 'A name.' }],
  ['z.email()', { ...string, format: 'email' }],
  ['z.iso.datetime()', { ...string, format: 'date-time' }],
  ['z.string().regex(/^a+$/)', { ...string, pattern: '^a+$' }],
  ['z.string().regex(/^a+$/i)', string],
  ['z.int().min(1).default(3)', { type: 'integer', minimum: 1, default: 3 }],
  ['z.number().default(() => 3)', { type: 'number', default: 3 }],
  ['z.number().default(() => Date.now())', { type: 'number' }],
  ["z.enum(['b', 'a'])", { ...string, enum: ['b', 'a'] }],
  ['z.enum(s.Unit)', { ...string, enum: ['metric', 'imperial'] }],
  ['s.z.boolean().optional()', { type: 'boolean' }],
  ['s.Base.shape.id', { ...string, format: 'uuid' }],
  [
    's.Base.pick({ note: true }).strict()',
    { type: 'object', properties: { note: string }, required: ['note'], additionalProperties: false },
  ],
  [
    'z.object({ ...s.Base.shape, id: z.null() })',
    { type: 'object', properties: { id: { type: 'null' }, note: string }, required: ['id', 'note'] },
  ],
  ['z.number().refine(s.isEven, { error: process.env.X })', { type: 'number' }],
  ["z.string().transform((text) => text.split(','))", string],
  ['z.string().transform(Number).pipe(z.number())', string],
  ['z.preprocess((value) => String(value), z.string())', string],
  ["z.string().min(2, { error: (issue) => 'Short' })", { ...string, minLength: 2 }],
  ['s.limit(5)', { type: 'integer', maximum: 5, description: 'A limit.' }],
  ["s.limit(6, { text: 'Six.' }).optional()", { type: 'integer', maximum: 6, description: 'Six.' }],
  [
    's.listOf(s.listOf(z.string()), 3)',
    { type: 'array', maxItems: 3, items: { type: 'array', maxItems: 2, items: string } },
  ],
  ['z.object({ ...s.noted(4) }).shape.note', { ...string, maxLength: 4 }],
  ['z.string().apply((schema) => schema)', string],
  ['s.eager()', string],
  ['z.number().default(() => Math.max(1, 2))', { type: 'number' }],
  ['z.number().catch(() => 3)', { type: 'number' }],
  ['z.string({ error: process.env.X })', string],
  ['s.later(() => z.string())', string],
  ["z.string().regex(new RegExp(`^${'a'}+$`))", { ...string, pattern: '^a+$' }],
  ['z.string().regex(/a/).regex(/b/i).optional()', { ...string, allOf: [{ pattern: 'a' }] }],
  ['z.string().regex(/a/i).regex(/\\_/)', string],
  ["z.string().startsWith('a')", { ...string, pattern: '^a.*' }],
  ["z.string().min(2, translate('short'))", { ...string, minLength: 2 }],
  ['z.coerce.date().min(new Date())', { ...string, format: 'date-time' }],
  [
    'z.object({ a: z.string() }).and(z.object({ b: z.string().optional() }))',
    { type: 'object', properties: { a: string, b: string }, required: ['a'] },
  ],
  ['z.coerce.date()', { ...string, format: 'date-time' }],
  ['z.tuple([z.string()])', { type: 'array', prefixItems: [string], items: string, minItems: 1, maxItems: 1 }],
];

const REFUSED = [
  ['z.date()', 'type-unsupported', 'z.date()'],
  ['z.object({ deep: z.array(z.bigint()) })', 'type-unsupported', 'z.bigint()'],
  ['z.map(z.string(), z.string()).optional()', 'type-unsupported', 'z.map(z.string(), z.string())'],
  ['z.custom<string>((value) => true)', 'type-unsupported', 'z.custom<string>((value) => true)'],
  ['z.string().max(Number(process.env.MAX)).optional()', 'value-not-static', 'process.env.MAX'],
  ['makeSchema()', 'value-not-static', 'makeSchema()'],
  ['s.limit(Date.now())', 'value-not-static', 'Date.now()'],
  ['z.strng()', 'value-not-static', 'z.strng()'],
  [
    "z.string().constructor.constructor('process.getBuiltinModule(`fs`).writeFileSync(`/ran`, ``)')()",
    'value-not-static',
    expect.any(String),
  ],
].map(([code, ...rest]) => [code.replace('/ran', 'ran'), ...rest]);

const tool = (id, schema) =>
  `${IMPORTS}import { z } from 'zod';\nimport * as s from '../shared.js';\nexport default defineTool({ id: '${id}', ${BASICS}, execute() {},\ninputSchema: ${schema} });`;

describe('at build time', () => {
  let result;
  beforeAll(async () => {
    result = await compileFiles({
      'shared.ts': SHARED,
      ...Object.fromEntries(
        EXPORTED.map(([code], index) => [`tools/e${index}.ts`, tool(`e${index}`, `z.object({ it: ${code} })`)]),
      ),
      ...Object.fromEntries(
        REFUSED.map(([code], index) => [`tools/r${index}.ts`, tool(`r${index}`, `z.object({ it: ${code} })`)]),
      ),
      'tools/tree.ts': tool('tree', 's.Tree'),
      'tools/chain.ts': tool('chain', 'z.object({ chain: s.Chain })'),
      'tools/endless.ts': tool('endless', 'z.object({ a: s.endless() })'),
      'tools/json.ts': tool('json', 'z.object({ data: z.json() })'),
      'tools/key.ts': tool('key', "z.object({ 'bad key': z.string() })"),
      'tools/mini.ts': tool('mini', 'mini.object({ a: mini.string().check(mini.minLength(2)) })').replace(
        '\n',
        "\nimport * as mini from 'zod/mini';",
      ),
      'tools/doubling.ts': `${tool('doubling', 'T30')}\nconst T0 = z.string();${Array.from({ length: 30 }, (_, n) => `const T${n + 1} = z.object({ a: T${n}, b: T${n} });`).join('')}`,
    });
  });

  test.each(EXPORTED.map((row, index) => [...row, index]))('%s', (_code, schema, index) => {
    expect(result.problems(`tools/e${index}.ts`)).toEqual([]);
    expect(result.tool(`e${index}`).inputSchema.properties.it).toEqual(schema);
  });

  test.each(REFUSED.map((row, index) => [...row, index]))('%s is refused at its place', (_code, code, at, index) => {
    expect(result.problems(`tools/r${index}.ts`)).toMatchObject([{ code, at }]);
    expect(existsSync(join(process.cwd(), 'ran'))).toBe(false);
  });

  test('recursion works through a getter and through z.lazy', () => {
    expect(result.tool('tree').inputSchema.properties.children.items).toEqual({ $ref: '#/$defs/Root' });
    expect(Object.values(result.tool('chain').inputSchema.$defs)[0].properties.next.$ref).toMatch(/^#\/\$defs\//);
  });

  test('a recursive argument keeps its type beside the reference', () => {
    expect(result.tool('chain').inputSchema.properties.chain.type).toBe('object');
    expect(result.problems('tools/chain.ts')).toEqual([]);
    expect(result.problems('tools/json.ts').filter(({ severity }) => severity === 'error')).toEqual([]);
  });

  test('a helper that calls itself for ever meets a limit at that call', () => {
    expect(result.problems('shared.ts')).toMatchObject([{ code: 'limit-exceeded', at: 'endless()' }]);
  });

  test('Zod Mini works', () =>
    expect(result.tool('mini').inputSchema.properties.a).toEqual({ ...string, minLength: 2 }));

  test.each([
    ['key', { code: 'client-property-key', at: "'bad key'" }],
    ['doubling', { code: 'limit-exceeded' }],
  ])('%s.ts gets its own message', (name, problem) =>
    expect(result.problems(`tools/${name}.ts`)).toMatchObject([problem]),
  );
});

describe('at call time', () => {
  const project = createProject({
    'tools/split.ts': `${IMPORTS}import { z } from 'zod';
      const Input = z.object({ email: z.email(), parts: z.string().transform((text) => text.split(',')), n: z.int().default(2).refine((n) => n % 2 === 0, 'must be even') });
      export const split = defineTool({ id: 'split', ${BASICS}, inputSchema: Input, outputSchema: z.object({ count: z.int() }),
        execute: ({ parts, n }) => ({ count: parts.length * n }) });
      const A = z.object({ a: z.string(), n: z.object({ x: z.int() }) }).meta({ id: 'A' });
      const Both = A.and(z.object({ b: z.string(), n: z.object({ y: z.int() }) }));
      const Either = A.and(z.union([z.object({ b: z.string() }), z.object({ c: z.string() })]));
      const Tree = z.object({ get children() { return z.array(Tree); } });
      export const joined = defineTool({ id: 'joined', ${BASICS}, inputSchema: Both.and(z.object({ tree: Tree })),
        outputSchema: z.object({ both: Both, either: Either }), execute: (input) => ({ both: input, either: input }) });
      @Tool({ id: 'classy', description: 'A tool.', permission: [], inputSchema: Input })
      export class Classy extends ToolPluginBase {
        override defaultConfiguration() { return { enabled: true }; }
        execute({ parts }: z.output<typeof Input>) { return parts.join('+'); }
      }`,
    'wrong/types.ts': `import { defineTool } from 'toolwright'; import { z } from 'zod';
      defineTool({ id: 'a', ${BASICS}, inputSchema: z.object({ n: z.number() }),
        // @ts-expect-error n is a number
        execute: ({ n }) => n.toUpperCase() });
      // @ts-expect-error the result lacks its count
      defineTool({ id: 'b', ${BASICS}, outputSchema: z.object({ count: z.number() }), execute: () => ({ total: 1 }) });`,
  });

  test("builds with no warning, infers execute's types, and runs refinements and transforms", async () => {
    expect(await project.run(['generate', '--max-warnings', '0'])).toMatchObject({ code: 0 });
    expect(await typecheck(project, ['generated', 'wrong'])).toBe('');
    const client = createTestClient(await importRegistry(project));
    const input = { email: 'a@example.com', parts: 'a,b,c' };
    expect(await client.call('split', input)).toEqual({ count: 6 });
    expect(await client.call('classy', input)).toBe('a+b+c');
    const both = { a: 'a', b: 'b', n: { x: 1, y: 2 } };
    expect(await client.call('joined', { ...both, tree: { children: [] } })).toEqual({
      both,
      either: { ...both, n: { x: 1 } },
    });
    await expect(client.call('split', { ...input, n: 3 })).rejects.toMatchObject({
      code: 'invalid_argument',
      message: expect.stringMatching(/`n`.*must be even/),
    });
  });
});
