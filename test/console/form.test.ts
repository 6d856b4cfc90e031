import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { branchLabel, exampleOf, summaryOf } from '../../runtime/console/browser/form/describe.js';
import { draftOf, placeProblems, readDraft } from '../../runtime/console/browser/form/draft.js';
import { shapeOf } from '../../runtime/console/browser/form/shape.js';
import { compileSchema } from '../support/registry.js';

const $defs = {
  Size: { enum: ['s', 'm'], description: 'inner' },
  Loop: { $ref: '#/$defs/Loop' },
  Either: { anyOf: [{ $ref: '#/$defs/Either' }, { type: 'string' }] },
  Node: {
    type: 'object',
    properties: { name: { type: 'string' }, below: { type: 'array', items: { $ref: '#/$defs/Node' } } },
  },
  Endless: { type: 'object', properties: { next: { $ref: '#/$defs/Endless' } }, required: ['next'] },
};
const shapeFor = (schema) => shapeOf({ properties: { x: schema }, $defs }).members()[0].shape;
const outline = (shape) => ({
  kind: shape.kind,
  summary: summaryOf(shape),
  description: shape.schema.description,
  choices: shape.choices?.map(({ value }) => value),
  members: shape.members?.().map(({ name, isRequired }) => name + (isRequired ? '!' : '')),
  branches: shape.branches?.map(branchLabel),
});
const tagged = (tag, properties) => ({
  type: 'object',
  properties: { kind: { const: tag }, ...properties },
  required: ['kind'],
});

test.each([
  [
    { type: 'string', format: 'email' },
    { kind: 'text', summary: 'string, email' },
  ],
  [
    { type: ['integer', 'null'], minimum: 0 },
    { kind: 'number', summary: 'integer, at least 0' },
  ],
  [{ type: ['boolean', 'null'] }, { kind: 'choice', choices: [true, false, null] }],
  [
    { $ref: '#/$defs/Size', description: 'outer' },
    { choices: ['s', 'm'], description: 'outer' },
  ],
  [{ anyOf: [{ type: 'string', description: 'inner' }, { type: 'null' }] }, { kind: 'text', description: 'inner' }],
  [{ anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }] }, { choices: ['s', 'm', null] }],
  [{ oneOf: [{ const: 1 }, { const: 'one' }] }, { choices: [1, 'one'] }],
  [{ type: ['string', 'number'] }, { kind: 'union', branches: ['string', 'number'] }],
  [
    { anyOf: [tagged('a'), { properties: { b: {} } }, { const: 'all' }] },
    { branches: ['a', 'object with b', '"all"'] },
  ],
  [
    { type: 'array', items: { type: 'string' }, minItems: 1 },
    { kind: 'list', summary: 'list, length at least 1' },
  ],
  [{ type: 'array', items: {}, default: ['x'] }, { summary: 'list, default: ["x"]' }],
  [{ type: 'array', prefixItems: [{ type: 'string' }], items: {} }, { kind: 'json' }],
  [
    { properties: { a: {}, b: { default: 1 } }, required: ['a', 'b'] },
    { kind: 'object', members: ['a!', 'b'] },
  ],
  [{ allOf: [{ properties: { a: {} }, required: ['a'] }, { properties: { b: {} } }] }, { members: ['b', 'a!'] }],
  [{ properties: { a: {}, b: {} }, anyOf: [{ required: ['a'] }, { required: ['b'] }] }, { members: ['a', 'b'] }],
  [
    { type: 'object', additionalProperties: { type: 'string' } },
    { kind: 'json', summary: 'JSON object' },
  ],
  [{ $ref: '#/$defs/Loop' }, { kind: 'json' }],
  [{ $ref: '#/$defs/Either' }, { kind: 'union' }],
  [{ $ref: '#/$defs/constructor' }, { kind: 'json' }],
  [true, { kind: 'json' }],
  [z.toJSONSchema(z.int().nullable()), { kind: 'number', summary: 'integer' }],
])('%j becomes %j', (schema, expected) => {
  expect(outline(shapeFor(schema))).toMatchObject(expected);
});

test('a member that must be there but may be null is null while it is empty', () => {
  const Tree = z.object({
    note: z.string().nullable(),
    nickname: z.string().nullish(),
    size: z.number().nullable().default(3),
    get left() {
      return Tree.nullable();
    },
    get right() {
      return Tree.nullable();
    },
  });
  const shape = shapeOf(z.toJSONSchema(Tree, { io: 'input' }));
  const empty = { note: null, left: null, right: null };
  const { value, places } = readDraft(shape, {});
  expect(places).toHaveLength(6);
  expect(value).toEqual(empty);
  const given = { ...empty, note: 'a', left: empty };
  expect(readDraft(shape, draftOf(shape, given)).value).toEqual(given);
  expect([draftOf(shape, { note: 'a' }), draftOf(shape, { ...empty, nickname: null })]).toEqual([undefined, undefined]);
});

test('a kind that was chosen for a union is never left out', () => {
  const shape = shapeFor(z.toJSONSchema(z.union([z.literal('auto'), z.number()])));
  expect(readDraft(shape, { branch: 0 })).toMatchObject({ value: 'auto', problems: new Map() });
  expect(readDraft(shape, { branch: 1 }).problems.get('')).toBe('Fill this in, or choose another kind.');
});

test('a schema that requires itself has a form that ends', () => {
  expect(readDraft(shapeFor({ $ref: '#/$defs/Endless' }), {}).places.length).toBeLessThan(20);
});

test.each([
  ...['date', 'date-time', 'time', 'duration', 'email', 'hostname', 'ipv4', 'ipv6', 'uri', 'uri-reference', 'uuid'].map(
    (format) => ({ type: 'string', format }),
  ),
  { type: 'integer', minimum: 10 },
  { type: 'number', exclusiveMinimum: 0, exclusiveMaximum: 1 },
  { type: 'integer', exclusiveMaximum: -3 },
  { type: 'integer', multipleOf: 5 },
])('the example for %j fits it', (schema) => {
  expect(compileSchema(schema)(exampleOf(shapeFor(schema)))).toBe(true);
});

test('no example is made up for a pattern', () => {
  expect(exampleOf(shapeFor({ type: 'string', pattern: '^ch_' }))).toBeUndefined();
});

test.each([
  ['number', ' 12 ', 12],
  ['number', '-.5', -0.5],
  ['number', '+1e21', 1e21],
  ['number', '  ', undefined],
  ['array', '["1234567890123456789", 0.1]', ['1234567890123456789', 0.1]],
])('a field of type %s reads %j', (type, text, value) => {
  expect(readDraft(shapeFor({ type }), { text })).toMatchObject({ value, problems: new Map() });
});

test.each([
  ['number', '1,5', /Write a number/],
  ['number', '0x10', /Write a number/],
  ['number', '9007199254740993', /exactly/],
  ['number', '1e999', /exactly/],
  ['number', '0.12345678901234567891', /exactly/],
  ['array', '[1e999]', /exactly/],
  ['array', '1234567890123456789', /exactly/],
  ['array', '[{"a":-1234567890123456789}]', /exactly/],
  ['array', '[1,]', /not valid JSON/],
])('a field of type %s refuses %j', (type, text, message) => {
  expect(readDraft(shapeFor({ type }), { text }).problems.get('')).toMatch(message);
});

test('what was typed for an earlier schema is sent only where it is still shown', () => {
  const draft = draftOf(shapeOf({ properties: { a: { enum: ['x'] }, b: { type: 'string' }, c: {} } }), {
    a: 'x',
    b: 'y',
    c: 1,
  });
  const later = shapeOf({ properties: { a: { enum: ['z'] }, b: { type: 'array', items: {} }, c: { type: 'number' } } });
  expect(readDraft(later, draft).value).toEqual({ c: 1 });
});

test('whatever a form agrees to hold comes back unchanged', () => {
  const schemas = [
    { type: 'string' },
    { type: 'number' },
    { type: 'boolean' },
    {},
    { $ref: '#/$defs/Node' },
    {
      properties: { name: { type: ['string', 'null'] }, below: { type: ['array', 'null'], items: {} } },
      required: ['name', 'below'],
    },
    { type: 'array', items: { type: ['string', 'number'] } },
    {
      anyOf: [
        tagged('a', { name: { type: 'string' } }),
        { ...tagged('b', { below: { type: 'array', items: {} } }), required: ['kind', 'below'] },
      ],
    },
  ];
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom('a', 'b', '', [], null),
      fc.jsonValue({ maxDepth: 1 }),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom('kind', 'name', 'below', '__proto__'), tie('value'), { maxKeys: 2 }),
    ),
  }));
  const held = new Set();
  const survives = fc.property(value, (given) => {
    for (const schema of schemas) {
      const draft = draftOf(shapeFor(schema), given);
      if (!draft) continue;
      held.add(schema);
      const reading = readDraft(shapeFor(schema), draft);
      expect(JSON.parse(JSON.stringify([reading.value, ...reading.problems]))).toEqual(
        JSON.parse(JSON.stringify([given])),
      );
    }
  });
  fc.assert(survives, { seed: 1, numRuns: 2000 });
  expect(held.size).toBe(schemas.length);
});

test('each sentence of a refusal goes to the innermost field that it names', () => {
  const message =
    '`citi` is not a known property. Did you mean `city`? `a[1].b` is required. Or: `a[1].c` is required. `ab.deep`: Too small. `["x y"]` is not allowed.';
  expect([...placeProblems(message, ['', '`city`', '`a`', '`a[1]`', '`a[1].b`', '`ab`', '`["x y"]`'])]).toEqual([
    ['`a[1].b`', '`a[1].b` is required. Or: `a[1].c` is required.'],
    ['`ab`', '`ab.deep`: Too small.'],
    ['`["x y"]`', '`["x y"]` is not allowed.'],
  ]);
});
