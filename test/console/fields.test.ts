import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { fieldsOf, fitsForm, formatField, parseField } from '../../runtime/console/browser/fields.js';

const $defs = { Size: { enum: ['s', 'm'], description: 'inner' }, Loop: { $ref: '#/$defs/Loop' } };
const fieldFor = (schema) => fieldsOf({ properties: { x: schema }, $defs })[0];

test.each([
  [
    { type: 'string', format: 'email' },
    { kind: 'text', summary: 'string, email' },
  ],
  [
    { type: ['integer', 'null'], minimum: 0 },
    { kind: 'number', summary: 'integer, at least 0' },
  ],
  [
    { type: 'boolean', default: false },
    { kind: 'choice', choices: [true, false], default: false },
  ],
  [
    { $ref: '#/$defs/Size', description: 'outer' },
    { choices: ['s', 'm'], description: 'outer' },
  ],
  [{ anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }] }, { choices: ['s', 'm'], description: 'inner' }],
  [{ oneOf: [{ const: 1 }, { const: 'one' }] }, { choices: [1, 'one'] }],
  [{ anyOf: [{ type: 'string' }, { type: 'number' }] }, { kind: 'json' }],
  [
    { type: 'array', items: { type: 'string' } },
    { kind: 'json', summary: 'array of string' },
  ],
  [{ type: 'string', minLength: 0, maxLength: 9 }, { summary: 'string, length 0 to 9' }],
  [
    { type: 'object', properties: { a: {}, b: {} } },
    { kind: 'json', summary: 'object, with a, b' },
  ],
  [{ $ref: '#/$defs/Loop' }, { kind: 'json' }],
  [{ $ref: '#/$defs/constructor' }, { kind: 'json' }],
  [true, { kind: 'json' }],
  [z.toJSONSchema(z.int().nullable()), { kind: 'number', summary: 'integer' }],
])('%j becomes %j', (schema, field) => {
  expect(fieldFor(schema)).toMatchObject(field);
});

test('a form is not offered first where it would leave arguments out', () => {
  const roots = [{ additionalProperties: false }, { oneOf: [] }, { additionalProperties: { type: 'string' } }];
  expect(roots.map(fitsForm)).toEqual([true, false, false]);
});

test.each([
  [' 12 ', 12],
  ['-.5', -0.5],
  ['1e21', 1e21],
  ['0', 0],
  ['  ', undefined],
])('the number %j is read as %j', (text, value) => {
  expect(parseField(fieldFor({ type: 'number' }), text)).toBe(value);
});

test.each([
  ['number', '1,5', /Write a number/],
  ['number', '0x10', /Write a number/],
  ['number', '9007199254740993', /too large/],
  ['number', '1e999', /too large/],
  ['array', '[1e999]', /too large/],
  ['array', '[1,]', /not valid JSON/],
])('a field of type %s refuses %j', (type, text, message) => {
  expect(() => parseField(fieldFor({ type }), text)).toThrow(message);
});

test('whatever a field agrees to hold comes back unchanged', () => {
  const fields = [{ type: 'string' }, { type: 'number' }, { type: 'boolean' }, {}].map(fieldFor);
  const kinds = new Set();
  const survives = fc.property(fc.constantFrom(...fields), fc.jsonValue({ maxDepth: 2 }), (field, value) => {
    const text = formatField(field, value);
    if (text === undefined) return;
    kinds.add(field.kind);
    expect(JSON.stringify(parseField(field, text))).toBe(JSON.stringify(value));
  });
  fc.assert(survives, { seed: 1, numRuns: 2000 });
  expect(kinds.size).toBe(fields.length);
});
