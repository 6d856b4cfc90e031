import { toJsonSchemaCompat } from '@modelcontextprotocol/sdk/server/zod-json-schema-compat.js';
import { beforeAll, describe, expect, test } from 'vitest';
import { z as z3 } from 'zod/v3';
import { createTestClient } from '../../../runtime/testing.js';
import { librarySchemaOf } from '../../../runtime/validation/library.js';
import { BASICS, compileFiles, IMPORTS, importRegistry, typecheck } from '../../support/compile.js';

const [ZOD4, ZOD3] = ["import { z } from 'zod';", "import { z } from 'zod/v3';"];
const VALIBOT = "import * as v from 'valibot';";
const ARKTYPE = "import { type } from 'arktype';";
const SHAPE = "{ city: z.string().min(2).refine((city) => city !== 'Atlantis'), days: z.number().default(3) }";
const TYPEBOX = [
  'Type.Object({ city: Type.String({ minLength: 2 }), days: Type.Number({ default: 3 }) })',
  'Type.Object({ text: Type.String() })',
];
const OWN = `const own = <T,>(json: object, read: (value: any) => T | undefined) => ({ '~standard': {
  version: 1, vendor: 'own', types: undefined as { input: T; output: T } | undefined,
  validate: (given: unknown) => { const value = read(given); return value ? { value } : { issues: [{ message: 'No' }] }; },
  jsonSchema: { input: () => json, output: () => json } } });`;

// Each row: the import, the input, the output, and whether the library can refuse Atlantis.
const LIBRARIES = Object.entries({
  zod4: [ZOD4, `z.object(${SHAPE})`, 'z.object({ text: z.string() })', true],
  zod3: [ZOD3, `z.object(${SHAPE})`, 'z.object({ text: z.string() })', true],
  shape4: [ZOD4, SHAPE, '{ text: z.string(), note: z.string().optional() }', true],
  shape3: [ZOD3, SHAPE, '{ text: z.string() }', true],
  valibot: [
    VALIBOT,
    "v.object({ city: v.pipe(v.string(), v.minLength(2), v.check((city) => city !== 'Atlantis')), days: v.optional(v.number(), 3) })",
    'v.object({ text: v.string() })',
    true,
  ],
  arktype: [
    ARKTYPE,
    "type({ city: type('string >= 2').narrow((city) => city !== 'Atlantis'), days: 'number = 3' })",
    "type({ text: 'string' })",
    true,
  ],
  typebox: ["import Type from 'typebox';", ...TYPEBOX, false],
  sinclair: ["import { Type } from '@sinclair/typebox';", ...TYPEBOX, false],
  standard: [
    OWN,
    "own({ type: 'object', properties: { city: { type: 'string', minLength: 2 }, days: { type: 'number', default: 3 } }, required: ['city'] }, ({ city, days = 3 }: { city: string; days?: number }) => (city.length > 1 && city !== 'Atlantis' ? { city, days } : undefined))",
    "own({ type: 'object', properties: { text: { type: 'string' } } }, (value: { text: string }) => value)",
    true,
  ],
});

const tool = (id, before, fields) =>
  `${IMPORTS}${before}\nexport default defineTool({ id: '${id}', ${BASICS},\n${fields} });`;
const RICH = `{ tags: z.array(z.enum(['a', 'b'])).min(1).describe('Tags.'), when: z.string().datetime().nullable().default(null),
  either: z.union([z.string(), z.number().int()]).optional(), even: z.coerce.number().optional().refine((n) => n !== 1) }`;

describe('each library', () => {
  let result;
  let client;
  beforeAll(async () => {
    result = await compileFiles({
      ...Object.fromEntries(
        LIBRARIES.flatMap(([id, [before, input, output]]) => [
          [
            `tools/${id}.ts`,
            tool(
              id,
              before,
              `inputSchema: ${input}, outputSchema: ${output},
            execute: async ({ city, days }) => ({ text: city.toUpperCase() + days.toFixed(1) })`,
            ),
          ],
          [
            `wrong/${id}.ts`,
            `${IMPORTS}${before}
            defineTool({ id: 'a', ${BASICS}, inputSchema: ${input},
              // @ts-expect-error days is a number
              execute: ({ days }) => days.toUpperCase() });
            // @ts-expect-error the result lacks its text
            defineTool({ id: 'b', ${BASICS}, outputSchema: ${output}, execute: () => ({ total: 1 }) });`,
          ],
        ]),
      ),
      'tools/tuple.ts': tool(
        'tuple',
        "import Type from 'typebox';",
        'inputSchema: Type.Object({ pair: Type.Tuple([Type.String(), Type.Number()]) }), execute: ({ pair }) => pair[0].repeat(pair[1])',
      ),
      'tools/stamped.ts': tool(
        'stamped',
        VALIBOT,
        'inputSchema: v.object({ at: v.optional(v.number(), () => Date.now()) }), execute: ({ at }) => String(at > 0)',
      ),
      'tools/rich.ts': tool('rich', ZOD3, `inputSchema: ${RICH}, execute() {}`),
    });
    result.project.write(Object.fromEntries([...result.files].map(([name, text]) => [`generated/${name}`, text])));
    expect(result.problems().filter(({ file }) => file !== 'tools/tuple.ts')).toEqual([]);
    client = createTestClient(await importRegistry(result.project));
  });

  test.each(LIBRARIES)('%s gives its JSON Schema', (id) =>
    expect(result.tool(id)).toMatchObject({
      inputSchema: { properties: { city: { type: 'string', minLength: 2 }, days: { type: 'number', default: 3 } } },
      outputSchema: { properties: { text: { type: 'string' } } },
    }),
  );

  test("types its handler's input and result", async () =>
    expect(await typecheck(result.project, ['generated', 'wrong'])).toBe(''));

  test.each(LIBRARIES)('%s judges a call', async (id, [, , , refines]) => {
    expect(await client.call(id, { city: 'Oslo' })).toEqual({ text: 'OSLO3.0' });
    for (const city of refines ? ['x', 'Atlantis'] : ['x'])
      await expect(client.call(id, { city })).rejects.toMatchObject({ code: 'invalid_argument' });
  });

  test("TypeBox's tuples work, though it writes them as an older draft does", async () => {
    expect(await client.call('tuple', { pair: ['a', 2] })).toBe('aa');
    await expect(client.call('tuple', { pair: ['a', 'b'] })).rejects.toMatchObject({ code: 'invalid_argument' });
  });

  test("Valibot's computed default is left to call time", async () => {
    expect(result.tool('stamped').inputSchema.properties.at).toEqual({ type: 'number' });
    expect(await client.call('stamped', {})).toBe('true');
  });

  test('Zod 3 advertises what the SDK does', () => {
    const { $schema: _, ...expected } = toJsonSchemaCompat(z3.object(new Function('z', `return ${RICH}`)(z3)));
    expect(result.tool('rich').inputSchema).toEqual(expected);
  });
});

test('a Zod 3 schema from before the Standard Schema interface still judges', async () => {
  const inputSchema = Object.assign(z3.object({ n: z3.number().default(1) }), { '~standard': undefined });
  const schema = librarySchemaOf({ inputSchema }, undefined, 'inputSchema');
  expect(await schema.validate({})).toEqual({ value: { n: 1 } });
  expect(await schema.validate({ n: 'a' })).toMatchObject({ issues: [{ path: ['n'] }] });
});

const REFUSED = [
  [ARKTYPE, "type({ at: 'Date' })", 'type-unsupported', "type({ at: 'Date' })"],
  [ZOD3, 'z.object({ at: z.date() })', 'type-unsupported', 'z.date()'],
  [ZOD3, "z.object({ 'bad key': z.string() })", 'client-property-key', "'bad key'"],
  [ZOD4, "{ 'bad key': z.string() }", 'client-property-key', "'bad key'"],
  [ZOD4, "{ a: z.string(), b: 'string' }", 'type-unsupported', "b: 'string'"],
  [ZOD4, '{ a: z.string(), b: z.enum([process.env.B]) }', 'value-not-static', 'process.env.B'],
  [
    `${ZOD4} import * as old from 'zod/v3';`,
    '{ a: z.string(), b: old.string() }',
    'type-unsupported',
    '{ a: z.string(), b: old.string() }',
  ],
  [VALIBOT, 'v.object({ n: v.bigint() })', 'type-unsupported', 'v.bigint()'],
  [VALIBOT, "v.object({ 'bad key': v.string() })", 'client-property-key', "'bad key'"],
  [
    '',
    "{ '~standard': { vendor: 'own', validate() {} } }",
    'type-unsupported',
    "{ '~standard': { vendor: 'own', validate() {} } }",
  ],
];

describe('a mistake', () => {
  let result;
  beforeAll(async () => {
    const files = REFUSED.map(([before, code], index) => [
      `tools/r${index}.ts`,
      tool(`r${index}`, before, `execute() {}, inputSchema: ${code}`),
    ]);
    result = await compileFiles(Object.fromEntries(files));
  });

  test.each(REFUSED.map((row, index) => [...row, index]))('%s %s is reported at its place', (_, __, code, at, index) =>
    expect(result.problems(`tools/r${index}.ts`)).toMatchObject([{ code, at }]),
  );
});
