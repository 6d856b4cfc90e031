import { beforeAll, describe, expect, test } from 'vitest';
import { BASICS, compileFiles, IMPORTS } from '../../support/compile.js';

const string = { type: 'string' };
const number = { type: 'number' };
const closed = (properties, required = Object.keys(properties)) => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
  additionalProperties: false,
});

const email = { ...string, description: 'An address.', format: 'email' };

const SHARED = `
/** An address. @format email */
export type Email = string;
export interface Page<Item> { items: Item[]; /** @integer @minimum 0 */ total: number }
export interface User { /** @minLength 1 */ name: string; age?: number; email: Email }
export interface Box<T> { value: T }
export interface Inbox extends Box<Email> {}
/** A mode. */
export enum Mode { On = 'on', Off = 'off' }
export class Row { id = ''; get label() { return ''; } save() {} }
export enum Unit { Metric = 'metric', Imperial = 'imperial' }
export const SIZES = ['small', 'large', 'medium'] as const;
export const defaults = { retries: 3, verbose: false };
export interface Tree { value: number; children: Tree[] }
export type Json = string | number | null | Json[] | { [key: string]: Json };
`;

// Each row: the type of the property `it`, and its schema.
const SUPPORTED = [
  ['boolean', { type: 'boolean' }],
  ['null', { type: 'null' }],
  ['unknown', {}],
  ['object', { type: 'object' }],
  ["'zebra' | 'ant'", { type: 'string', enum: ['zebra', 'ant'] }],
  ['3 | 1', { type: 'integer', enum: [3, 1] }],
  ['true', { type: 'boolean', enum: [true] }],
  ['s.Unit', { type: 'string', enum: ['metric', 'imperial'] }],
  ['(typeof s.SIZES)[number]', { type: 'string', enum: ['small', 'large', 'medium'] }],
  ['keyof typeof s.defaults', { type: 'string', enum: ['retries', 'verbose'] }],
  ['string | null', { type: ['string', 'null'] }],
  ['string | number | boolean', { type: ['string', 'number', 'boolean'] }],
  ["'a' | null", { type: ['string', 'null'], enum: ['a', null] }],
  ["'auto' | number", { anyOf: [{ type: 'string', enum: ['auto'] }, number] }],
  ['{ a: string } | null', { ...closed({ a: string }), type: ['object', 'null'] }],
  ['readonly string[]', { type: 'array', items: string }],
  ['Array<s.Email>', { type: 'array', items: { ...string, description: 'An address.', format: 'email' } }],
  ['s.Email | null', { type: ['string', 'null'], description: 'An address.', format: 'email' }],
  ["s.User['name']", { ...string, minLength: 1 }],
  [
    '[string, number?]',
    { type: 'array', prefixItems: [string, number], minItems: 1, maxItems: 2, items: { type: ['string', 'number'] } },
  ],
  ['[string, ...number[]]', { type: 'array', prefixItems: [string], minItems: 1, items: number }],
  ['Record<string, number>', { type: 'object', additionalProperties: number }],
  [
    'Record<string, s.Email>',
    { type: 'object', additionalProperties: { ...string, description: 'An address.', format: 'email' } },
  ],
  ["Record<'y' | 'x', number>", closed({ x: number, y: number })],
  ['{ a: string } & { b?: number }', closed({ a: string, b: number }, ['a'])],
  ["Partial<Pick<s.User, 'name' | 'age'>>", closed({ name: { ...string, minLength: 1 }, age: number }, [])],
  ['s.Inbox', closed({ value: email })],
  ['Partial<s.Box<s.Email>>', closed({ value: email }, [])],
  ["Omit<s.Inbox, 'other'> & {}", closed({ value: email })],
  ['s.Box<s.Box<s.Email>>', closed({ value: closed({ value: email }) })],
  ['Readonly<s.Email[]>', { type: 'array', items: email }],
  ['NonNullable<s.Email | null>', email],
  ["Record<'to', s.Email>", closed({ to: email })],
  ["s.Email & { __brand: 'Verified' }", email],
  ['{ mode?: s.Mode }', closed({ mode: { ...string, enum: ['on', 'off'], description: 'A mode.' } }, [])],
  ['{ [K in keyof s.User]-?: number }', closed({ name: number, age: number, email: number })],
  ['{ /** @pattern /^a+$/ */ a: string }', closed({ a: { ...string, pattern: '^a+$' } })],
  ['{ /** @default "b c" unless set */ a?: string }', closed({ a: { ...string, default: 'b c' } }, [])],
  ['typeof s.defaults', closed({ retries: number, verbose: { type: 'boolean' } })],
  [
    's.Page<s.Email>',
    closed({
      items: { type: 'array', items: { ...string, description: 'An address.', format: 'email' } },
      total: { type: 'integer', minimum: 0 },
    }),
  ],
  ["string & { readonly __brand: 'Id' }", string],
  ['`user.${string}`', { ...string, pattern: '^user\\.' }],
  ['{ a: string | undefined; b?: never }', closed({ a: string }, [])],
  [
    "{ kind: 'b'; size: number } | { kind: 'a' }",
    {
      type: 'object',
      anyOf: [closed({ kind: { ...string, enum: ['b'] }, size: number }), closed({ kind: { ...string, enum: ['a'] } })],
    },
  ],
  ['{ a: string; /** @integer */ b: number }', closed({ a: string, b: { type: 'integer' } })],
  [
    '{ a: number; /** @integer */\n b: number /** @minimum 1 */\n }',
    closed({ a: { type: 'integer' }, b: { ...number, minimum: 1 } }),
  ],
  [
    '{ /** Days. @integer @minimum 1 @maximum 14 @default 3 */ a: number }',
    closed({ a: { type: 'integer', description: 'Days.', minimum: 1, maximum: 14, default: 3 } }, []),
  ],
  [
    '{ /** @default 3 */ a?: string; /** @default metric */ b?: string }',
    closed({ a: { ...string, default: '3' }, b: { ...string, default: 'metric' } }, []),
  ],
  [
    '{ /** Ask @ops or a@b.c. @pattern ^\\d+ \\w$ */ a: string }',
    closed({ a: { ...string, description: 'Ask @ops or a@b.c.', pattern: '^\\d+ \\w$' } }),
  ],
  [
    '{\n/**\n * One.\n * Two.\n * @see other\n * @minItems 1\n * @format uri\n */\na: string[] }',
    closed({ a: { type: 'array', description: 'One.\nTwo.', minItems: 1, items: { ...string, format: 'uri' } } }),
  ],
];

// Each row: the type of `it`, and what the message must say.
const UNSUPPORTED = [
  ['() => void', '`it` is a function'],
  ['{ run(): void }', '`it.run` is a function'],
  ['bigint', '`it` is a bigint'],
  ['symbol', '`it` is a symbol'],
  ['Map<string, string>', '`it` is a `Map`'],
  ['{ deep: Set<string>[] }', '`it.deep[]` is a `Set`'],
  ['Date', '`it` is a `Date`'],
  ['string | Date', '`it` is a `Date`'],
  ['Uint8Array', '`it` is a `Uint8Array`'],
  ['Promise<string>', '`it` is a `Promise`'],
  ['Missing', '`it` has a type that does not resolve'],
  ['Gone', '`it` has a type that does not resolve'],
  ['Gone[]', '`it[]` has a type that does not resolve'],
  ['Partial<Gone>', 'does not resolve'],
  ["Omit<Gone, 'a'>", 'does not resolve'],
  ['Child', '`it` extends a type that does not resolve'],
  ['{ untyped }', '`it.untyped` has no type'],
  ['[...string[], number]', 'after its rest'],
];

const tool = (id, signature, preamble = '') =>
  `${IMPORTS}import * as s from '../shared.js';\n${preamble}\nexport default defineTool({ id: '${id}', ${BASICS}, execute${signature} { throw 0; } });`;
const BROKEN = "import type { Gone } from './gone.js';\ninterface Child extends Gone { a: string }";

let result;
beforeAll(async () => {
  result = await compileFiles({
    'toolwright.config.yml': 'clients: []',
    'shared.ts': SHARED,
    ...Object.fromEntries(
      SUPPORTED.map(([type], index) => [`tools/s${index}.ts`, tool(`s${index}`, `(input: { it: ${type} })`)]),
    ),
    ...Object.fromEntries(
      UNSUPPORTED.map(([type], index) => [`tools/u${index}.ts`, tool(`u${index}`, `(input: { it: ${type} })`, BROKEN)]),
    ),
    'tools/tree.ts': tool('tree', '(input: s.Tree): Promise<{ data: s.Json; parent?: s.Tree }>'),
    'tools/none.ts': tool('none', '(_, gateway: ClientGateway): string'),
    'tools/untyped.ts': tool('untyped', '({ city })'),
    'tools/dated.ts': tool('dated', '(): Promise<{ at: Date; email: s.Email }>'),
    'tools/list.ts': tool('rows', '(): string[]'),
    'tools/maybe.ts': tool('maybe', '(): { a: string } | string'),
    'tools/lost.ts': tool('lost', '(): Promise<Missing>'),
    'tools/tags.ts': tool(
      'tags',
      '(input: {\n/** @minLenght 1 */ a: string;\n/** @minLength 1 */ b: number;\n/** @minimum few */ c: number })',
    ),
    'tools/stray.ts': tool(
      'stray',
      `(input: {
        // @minimum 1
        a: number;
        b: number; /* @maximum 2 */
        /** @minimum: 3 */ c: number;
        /** @TJS-type integer */ d: number;
        // /** @minimum 4 */ gone: number;
        /** @isInt */ f: number;
        /** @items.minimum 0 */ g: number[];
        /** @nullable */ h: string;
        /** Ask @support first.
         * @remarks Rarely needed.
         * @beta */ i: string;
        /** @default 1234567890123456789 */ j: number;
        /** @pattern /^a$/i */ e: string })`,
    ),
    'tools/row.ts': tool('row', '(): s.Row'),
    'tools/inferred.ts': tool(
      'inferred',
      '(input: Input): Input',
      "import { z } from 'zod'; const Input = z.object({ a: z.string().min(1) }); type Input = z.infer<typeof Input>;",
    ),
    'tools/generic.ts': `${IMPORTS}export default defineTool<{ a: string }>({ id: 'generic', ${BASICS}, execute: (input) => input.a });`,
    'tools/wrapped.ts': `${IMPORTS}const logged = <F>(f: F): F => f;
      export default defineTool({ id: 'wrapped', ${BASICS}, execute: logged((input: { a: string }) => input.a) });`,
    'tools/endless.ts': tool('endless', '(input: Deep<string>)', 'type Deep<T> = { next: Deep<T[]> };'),
    'tools/doubling.ts': tool(
      'doubling',
      '(input: T30)',
      `type T0 = { a: string };${Array.from({ length: 30 }, (_, n) => `type T${n + 1} = { a: T${n}; b: T${n} };`).join('')}`,
    ),
  });
});

describe('a type', () => {
  test.each(SUPPORTED.map((row, index) => [...row, index]))('%s', (_type, schema, index) => {
    expect(result.problems(`tools/s${index}.ts`)).toEqual([]);
    expect(result.tool(`s${index}`).inputSchema).toEqual(closed({ it: schema }));
  });

  test.each(UNSUPPORTED.map((row, index) => [...row, index]))('%s is refused', (_type, message, index) => {
    expect(result.problems(`tools/u${index}.ts`)).toMatchObject([
      { code: 'type-unsupported', message: expect.stringContaining(message) },
    ]);
  });

  test('that recurses goes in $defs, and the root stays an object', () => {
    const tree = closed({ value: number, children: { type: 'array', items: { $ref: '#/$defs/Tree' } } });
    expect(result.tool('tree').inputSchema).toEqual({ ...tree, $defs: { Tree: tree } });
    expect(result.tool('tree').outputSchema.$defs.Json.anyOf).toContainEqual({
      type: 'array',
      items: { $ref: '#/$defs/Json' },
    });
  });

  test.each(['endless', 'doubling'])('that is %s meets a limit', (name) => {
    expect(result.problems(`tools/${name}.ts`)).toMatchObject([{ code: 'limit-exceeded' }]);
  });
});

describe('the input', () => {
  test('is empty when the parameter is unused', () => expect(result.tool('none').inputSchema).toEqual(closed({})));

  test('warns that z.infer carries no constraints', () => {
    expect(result.problems('tools/inferred.ts')).toMatchObject([
      { code: 'zod-schema-unused', at: 'z.infer<typeof Input>' },
    ]);
    expect(result.tool('inferred').inputSchema).toEqual(closed({ a: string }));
  });

  test('needs a type when it is used', () => {
    expect(result.problems('tools/untyped.ts')).toMatchObject([{ code: 'type-unsupported', at: '{ city }' }]);
  });

  test.each(['generic', 'wrapped'])('of a %s execute is found', (id) => {
    expect(result.tool(id).inputSchema).toEqual(closed({ a: string }));
  });
});

describe('the output', () => {
  test('carries a Date as text, and keeps tags through a Promise', () => {
    expect(result.tool('dated').outputSchema.properties).toMatchObject({
      at: { format: 'date-time' },
      email: { format: 'email' },
    });
  });

  test.each(['none', 'rows', 'maybe'])('of %s has no schema', (id) =>
    expect(result.tool(id).outputSchema).toBeUndefined(),
  );

  test('of a class has only what JSON.stringify keeps', () =>
    expect(result.tool('row').outputSchema).toEqual(closed({ id: string })));

  test('must resolve', () => expect(result.problems('tools/lost.ts')).toMatchObject([{ code: 'type-unsupported' }]));
});

test('a tag that would be lost is reported at the tag', () => {
  expect(result.problems('tools/tags.ts')).toMatchObject([
    { code: 'tag-unknown', at: '@minLenght', hint: 'Did you mean `@minLength`?' },
    { code: 'schema-invalid', at: '@minLength 1' },
    { code: 'schema-invalid', at: '@minimum few' },
  ]);
  expect(result.problems('tools/stray.ts').map(({ code, at }) => [code, at])).toEqual([
    ['tag-unknown', '@minimum'],
    ['tag-unknown', '@maximum'],
    ['tag-unknown', '@minimum:'],
    ['tag-unknown', '@TJS-type integer'],
    ['tag-unknown', '@isInt'],
    ['tag-unknown', '@items.minimum'],
    ['tag-unknown', '@nullable'],
    ['number-inexact', '@default 1234567890123456789'],
    ['schema-invalid', '@pattern /^a$/i'],
  ]);
});
