import { beforeAll, expect, test } from 'vitest';
import { validatorsOf } from '../../support/compile.js';
import { compileApi, found, posting, ref, text } from './support.js';

const object = (properties, required) => ({ type: 'object', properties, required });
const schemas = {
  Pet: { ...object({ kind: text }, ['kind']), discriminator: { propertyName: 'kind', mapping: { dog: 'Dog' } } },
  Dog: { allOf: [ref('Pet'), object({ barks: { type: 'boolean' } }, ['barks'])] },
  Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' } })] },
  Shape: {
    oneOf: [ref('Circle'), ref('Square')],
    discriminator: { propertyName: 'is', mapping: { round: '#/components/schemas/Circle' } },
  },
  Circle: { allOf: [ref('Shape'), object({ radius: { type: 'number' } })] },
  Square: object({ side: { type: 'number' } }),
  Box: object({ is: { type: 'string', enum: ['box'] } }),
  Tree: object({ value: { type: 'integer' }, children: { type: 'array', items: ref('Tree') } }),
  Loop: { anyOf: [ref('Loop'), { type: 'integer' }] },
  Stamped: { ...object({ id: { ...text, readOnly: true } }, ['id']), additionalProperties: false },
};

/** Each schema, with values that it must accept and values that it must refuse. */
const CASES = {
  nullable: [{ type: 'string', enum: ['a'], nullable: true }, ['a', null], ['b']],
  nullableReference: [{ allOf: [ref('Square')], nullable: true }, [null, { side: 1 }], [{ side: 'a' }]],
  nullableUnion: [{ oneOf: [text, { type: 'integer' }], nullable: true }, [null, 1], [true]],
  merged: [{ allOf: [ref('Stamped'), object({ a: text }, ['a'])] }, [{ a: '' }], [{}, { a: '', id: '' }]],
  bounds: [{ allOf: [{ type: 'number', minimum: 0, exclusiveMinimum: true }, { maximum: 2 }] }, [2], [0, 3]],
  inherited: [
    ref('Pet'),
    [{ kind: 'dog', barks: true }, { kind: 'Cat', lives: 9 }, { kind: 'Pet' }],
    [{ kind: 'dog' }, { kind: 'Cat', lives: 'a' }, { kind: 'Dog', barks: true }],
  ],
  subtype: [ref('Dog'), [{ kind: 'dog', barks: true }], [{ kind: 'dog' }]],
  chosen: [ref('Shape'), [{ is: 'round', radius: 1 }, { is: 'Square' }], [{ is: 'round', radius: 'a' }, { side: 1 }]],
  tagged: [{ oneOf: [ref('Box')], discriminator: { propertyName: 'is' } }, [{ is: 'box' }], [{ is: 'Box' }, {}]],
  overlapping: [{ oneOf: [object({ a: text }), object({ b: text })] }, [{ a: '' }], ['']],
  circular: [
    ref('Tree'),
    [{ children: [{ children: [{ value: 1 }] }] }],
    [{ children: [{ children: [{ value: '' }] }] }],
  ],
  loop: [ref('Loop'), [1], []],
  mistypedEnum: [{ type: 'string', enum: [1, true] }, ['1', 'true'], [1]],
  contradictory: [{ type: 'int', minimum: 5, maximum: 1, default: 'a', minLength: 2 }, [3], ['a']],
  foreignPattern: [{ type: 'string', pattern: '^(?P<a>\\_)$' }, ['b'], [1]],
  slowPattern: [{ type: 'string', pattern: '^(a+)+$' }, ['b'], []],
  pattern: [{ type: 'string', pattern: '^a+$' }, ['a'], ['b']],
  bareList: [{ type: 'array' }, [[1, 'a']], ['a']],
  untyped: [{ description: 'Any\u202e value.' }, [1, [{}], null], []],
};

let compilation;
beforeAll(async () => {
  const paths = Object.entries(CASES).map(([name, [it]]) => [`/${name}`, posting(name, object({ it }, ['it']))]);
  compilation = await compileApi({ components: { schemas }, paths: Object.fromEntries(paths) });
});

test('no schema draws a finding', () => {
  expect(found(compilation)).toEqual([]);
});

test.each(Object.entries(CASES))('%s keeps its meaning', async (name, [, good, bad]) => {
  const { input } = await validatorsOf(compilation, name);
  expect([...good, ...bad].filter((it) => input({ it }))).toEqual(good);
});

test('OpenAPI 3.1 has lists of types, constants, tuples and keywords beside a reference', async () => {
  const properties = {
    a: { type: ['string', 'null'] },
    b: { const: 'x' },
    c: { ...ref('Name'), maxLength: 1 },
    d: { type: 'array', prefixItems: [text] },
  };
  const paths = { '/a': posting('a', object(properties)) };
  const { input } = await validatorsOf(
    await compileApi({ openapi: '3.1.0', components: { schemas: { Name: text } }, paths }),
    'a',
  );
  expect(input({ a: null, b: 'x', c: 'y', d: ['', 1] })).toBe(true);
  expect([{ a: 1 }, { b: 'y' }, { c: 'yy' }, { d: [1] }].filter((it) => input(it))).toEqual([]);
});

test('a default is described and not sent, and an optional body keeps what it requires', async () => {
  const update = posting('update', object({ size: { type: 'integer', default: 1 } }));
  const maybe = posting('maybe', object({ a: text }, ['a']));
  maybe.post.requestBody.required = false;
  const { tool } = await compileApi({ paths: { '/a': update, '/b': maybe } });
  expect(tool('update').inputSchema.properties).toEqual({ size: { type: 'integer', description: 'Default: 1.' } });
  expect(tool('maybe').inputSchema).toEqual({
    type: 'object',
    properties: { body: object({ a: text }, ['a']) },
    additionalProperties: false,
  });
});

test('a schema that is too large for Codex is listed abridged, and checked whole', async () => {
  const wide = (inner) => object(Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`field${at}`, inner])));
  const paths = { '/a': posting('a', wide(wide({ type: 'integer', description: 'A number. '.repeat(9) }))) };
  const abridged = await compileApi({ paths });
  expect(found(abridged)).toEqual([]);
  expect(abridged.tool('a').listedSchema.description).toContain('tb_help');
  expect(Object.keys(abridged.tool('a').listedSchema.properties)).toHaveLength(12);
  expect((await validatorsOf(abridged, 'a')).input({ field0: { field0: 'a' } })).toBe(false);
  const whole = await compileApi({ paths }, {}, { rules: { 'client-schema-size': 'off' } });
  expect(whole.tool('a').listedSchema).toBeUndefined();
});

test('references that multiply are cut short, with a warning', async () => {
  const level = (at) => [`L${at}`, object({ a: ref(`L${at + 1}`), b: ref(`L${at + 1}`) })];
  const levels = { ...Object.fromEntries(Array.from({ length: 80 }, (_, at) => level(at))), L80: text };
  const compiled = await compileApi({ components: { schemas: levels }, paths: { '/a': posting('a', ref('L0')) } });
  expect(found(compiled)).toEqual(['operation-simplified post']);
  expect(JSON.stringify(compiled.tool('a').inputSchema).length).toBeLessThan(200_000);
});
