import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { writeValidators } from '../../generator/emit/validators/index.js';
import { describeIssues } from '../../runtime/validation/describe-issues.js';
import { checkFlat } from '../../runtime/validation/flat.js';
import { compileSchema, objectSchema } from '../support/registry.js';
import { generatedValidators, prepareInput, pruneResult } from '../support/validators.js';

const string = { type: 'string' };
const integer = { type: 'integer' };
const arrayOf = (items) => ({ type: 'array', items });
const holding = (value, more) => ({ ...objectSchema({ value }), ...more });
const circle = objectSchema({ kind: { const: 'circle' }, radius: { ...integer, default: 1 } }, 'kind');
const box = objectSchema({ kind: { enum: ['box', 'cube'] }, side: { ...integer, minimum: 1 } }, 'kind', 'side');
const shape = { anyOf: [circle, box] };
const linked = { $defs: { Link: objectSchema({ size: { ...integer, default: 0 }, next: { $ref: '#/$defs/Link' } }) } };
const card = objectSchema({ id: { ...string, pattern: '^card_' }, save: { type: 'boolean', default: false } }, 'id');
const bank = objectSchema({ id: { ...string, pattern: '^bank_' } }, 'id');
const buried = (schema) => objectSchema({ a: objectSchema({ b: objectSchema({ c: objectSchema({ d: schema }) }) }) });
const bury = (d) => ({ a: { b: { c: { d } } } });
const anchored = { $ref: '#round', $defs: { Circle: { ...circle, $anchor: 'round' } } };

describe('prepareInput', () => {
  test.each([
    ['drops null', holding(string), null, undefined],
    ['keeps a null that the type admits', holding({ type: ['string', 'null'] }), null, null],
    ['keeps a null that a branch admits', holding({ anyOf: [string, { type: 'null' }] }), null, null],
    ["keeps a null that OpenAPI's `nullable` admits", holding({ ...string, nullable: true }), null, null],
    [
      'drops a null that `nullable` admits and `enum` does not',
      holding({ ...string, nullable: true, enum: ['a'] }),
      null,
      undefined,
    ],
    ['keeps a null for any value', holding({}), null, null],
    ['keeps a required null, for the validator', objectSchema({ value: string }, 'value'), null, null],
    ['puts the default in place of null', holding({ ...string, default: 'a' }), null, 'a'],
    ['ignores a null default that the type refuses', holding({ ...string, default: null }), undefined, undefined],
    ['coerces nothing', holding(integer), '1', '1'],
    [
      'fills the branch that is meant',
      holding(arrayOf(shape)),
      [{ kind: 'circle' }, { kind: 'box' }],
      [{ kind: 'circle', radius: 1 }, { kind: 'box' }],
    ],
    [
      'fills nothing from a branch that is invalid',
      holding({ anyOf: [card, bank] }),
      { id: 'bank_1' },
      { id: 'bank_1' },
    ],
    [
      'fills the branch that is valid',
      holding({ anyOf: [bank, card] }),
      { id: 'card_1' },
      { id: 'card_1', save: false },
    ],
    [
      'keeps a null that another branch admits',
      holding({ anyOf: [holding(string), holding({ type: 'null' })] }),
      { value: null },
      { value: null },
    ],
    [
      'fills the open branch that declares the keys',
      holding({ anyOf: [{ properties: { a: { default: 1 } } }, { properties: { b: string, c: { default: 2 } } }] }),
      { b: '' },
      { b: '', c: 2 },
    ],
    [
      "never satisfies a branch with another's default",
      holding({ anyOf: [{ properties: { n: { default: 1 } }, required: ['x'] }, { required: ['n'] }] }),
      {},
      {},
    ],
    [
      'fills a tag that stands beside the union',
      holding({ properties: { kind: { default: 'circle' } }, anyOf: [circle, box] }),
      {},
      { kind: 'circle', radius: 1 },
    ],
    [
      'fills by pattern',
      holding({ patternProperties: { '^c': circle, '^b': box } }),
      { c: {}, b: {} },
      { c: { radius: 1 }, b: {} },
    ],
    ['fills a tuple', holding({ type: 'array', prefixItems: [string, circle] }), ['a', {}], ['a', { radius: 1 }]],
    ['fills a record', holding({ type: 'object', additionalProperties: circle }), { a: {} }, { a: { radius: 1 } }],
    ['follows allOf', holding({ allOf: [circle] }), {}, { radius: 1 }],
    [
      'follows recursion',
      holding({ $ref: '#/$defs/Link' }, linked),
      { next: { next: null } },
      { size: 0, next: { size: 0 } },
    ],
    ['follows an anchor', holding(anchored), {}, { radius: 1 }],
    ['stops at a recursive default', holding({ $ref: '#', default: {} }), undefined, {}],
  ])('%s', (_name, schema, value, expected) => {
    const input = value === undefined ? {} : { value };
    const before = structuredClone(input);
    expect(prepareInput(schema, input)).toStrictEqual(expected === undefined ? {} : { value: expected });
    expect(input).toEqual(before);
  });

  test('gives each call its own copy of a default', () => {
    const schema = holding({ type: 'array', default: [{}] });
    prepareInput(schema, {}).value[0].changed = true;
    expect(prepareInput(schema, {})).toEqual({ value: [{}] });
  });

  test('keeps __proto__ and constructor as data', () => {
    const schema = JSON.parse('{"properties":{"constructor":{"default":1},"__proto__":{"default":{"a":2}}}}');
    expect(JSON.stringify(prepareInput(schema, {}))).toBe('{"constructor":1,"__proto__":{"a":2}}');
  });
});

describe('pruneResult', () => {
  const [withA, withB] = [objectSchema({ a: integer }, 'a'), objectSchema({ b: integer }, 'b')];
  test.each([
    ['an undeclared property', { properties: { a: integer } }, { a: 1, x: 1 }, { a: 1 }],
    ['nothing from a bare object', { type: 'object' }, { x: 1 }, { x: 1 }],
    ['nothing from an open object', { ...withA, additionalProperties: true }, { a: 1, x: 1 }, { a: 1, x: 1 }],
    ['what no pattern matches', { ...withA, patternProperties: { '^x': {} } }, { a: 1, x: 1, y: 1 }, { a: 1, x: 1 }],
    [
      'by every part of an allOf',
      { allOf: [{ properties: { a: {} } }, { properties: { b: {} } }] },
      { a: 1, b: 1, x: 1 },
      { a: 1, b: 1 },
    ],
    ['by the tagged branch', shape, { kind: 'cube', side: 1, radius: 1 }, { kind: 'cube', side: 1 }],
    ['by the branch whose keys are there', { oneOf: [withA, withB] }, { b: 1, x: 1 }, { b: 1 }],
    ['by the array whose items fit', { anyOf: [arrayOf(withA), arrayOf(withB)] }, [{ b: 1, x: 1 }], [{ b: 1 }]],
    [
      'by a difference deep in a union',
      { anyOf: [buried(withA), buried(withB)] },
      bury({ b: 1, x: 1 }),
      bury({ b: 1 }),
    ],
    [
      'by the branch whose pattern matches',
      { anyOf: [bank, card] },
      { id: 'card_1', save: true, x: 1 },
      { id: 'card_1', save: true },
    ],
    [
      'by the branch whose bound holds',
      { anyOf: [objectSchema({ a: { maximum: 0 }, b: {} }), withA] },
      { a: 1, b: 1 },
      { a: 1 },
    ],
    [
      'nothing that a valid branch declares',
      { anyOf: [{ properties: { a: {} } }, { properties: { b: {} } }] },
      { a: 1, b: 1, x: 1 },
      { a: 1, b: 1 },
    ],
    [
      'nothing that a condition reads',
      { properties: { a: {} }, if: { required: ['k'] }, else: withB },
      { k: 1, x: 1 },
      { k: 1 },
    ],
    [
      'what a closed object forbids, though a rule names it',
      { ...withA, dependentRequired: { b: ['x'] } },
      { a: 1, x: 1 },
      { a: 1 },
    ],
    ['through a nullable union', { anyOf: [shape, { type: 'null' }] }, { kind: 'circle', x: 1 }, { kind: 'circle' }],
    ['through an anchor', anchored, { kind: 'circle', x: 1 }, { kind: 'circle' }],
    ['nothing behind an unknown anchor', { $ref: '#anchor', properties: { a: {} } }, { x: 1 }, { x: 1 }],
    ['nothing declared under a condition', { properties: { a: {} }, if: withA, else: withB }, { b: 1, x: 1 }, { b: 1 }],
  ])('removes %s', (_name, schema, value, expected) => {
    const before = structuredClone(value);
    expect(pruneResult(holding(schema), { value })).toEqual({ value: expected });
    expect(value).toEqual(before);
  });

  test('leaves alone whatever a closed schema already accepts', () => {
    const keys = fc.constantFrom('a', 'b', 'c');
    const { schema } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 3, depthIdentifier: 'schema' },
        fc.constantFrom(string, integer, { const: 'x' }, { const: 'y' }, { type: 'null' }),
        tie('schema').map(arrayOf),
        tie('object'),
        fc.array(tie('object'), { minLength: 2, maxLength: 3 }).map((anyOf) => ({ anyOf })),
      ),
      object: fc
        .tuple(fc.dictionary(keys, tie('schema'), { noNullPrototype: true }), fc.uniqueArray(keys))
        .map(([properties, required]) => objectSchema(properties, ...required.filter((key) => key in properties))),
    }));
    const valuesOf = (each) => {
      if (each.anyOf) return fc.oneof(...each.anyOf.map(valuesOf));
      if (each.items) return fc.array(valuesOf(each.items), { maxLength: 2 });
      if (!each.properties) return fc.constant(each.const ?? { string: 's', integer: 1, null: null }[each.type]);
      const fields = Object.entries(each.properties).map(([key, child]) => [key, valuesOf(child)]);
      return fc.record(Object.fromEntries(fields), { requiredKeys: each.required, noNullPrototype: true });
    };
    const cases = schema.chain((each) => valuesOf(each).map((value) => [each, value]));
    fc.assert(
      fc.property(cases, ([each, value]) => void expect(pruneResult(holding(each), { value })).toEqual({ value })),
      { seed: 3, numRuns: 600 },
    );
  });
});

describe('describeIssues', () => {
  const explain = (schema, input) => {
    const { prepare, input: validate } = generatedValidators(schema);
    const prepared = prepare?.(input) ?? input;
    expect(validate(prepared)).toBe(false);
    return describeIssues(validate.errors, input);
  };

  test.each([
    [string, 1, '`value` must be a string, not a number.'],
    [integer, 1.5, '`value` must be an integer, not a fraction.'],
    [{ enum: ['a', 'b'] }, 'c', '`value` must be one of "a", "b".'],
    [{ ...string, format: 'email' }, 'x', '`value` must match format "email".'],
    [arrayOf(box), [{ kind: 'box', side: 0 }], '`value[0].side` must be >= 1.'],
    [box, { side: 1 }, '`value.kind` is required (one of "box", "cube").'],
    [circle, { kind: 'circle', radios: 1 }, '`value.radios` is not a known property. Did you mean `radius`?'],
    [circle, { kind: 'circle', 'a/b': 1 }, '`value["a/b"]` is not a known property. Known: `kind`, `radius`.'],
    [shape, { kind: 'box' }, '`value.side` is required (an integer).'],
    [shape, { kind: 'circle', radius: 'r' }, '`value.radius` must be an integer, not a string.'],
    [shape, { kind: 'circle', radius: null, x: 1 }, '`value.x` is not a known property. Known: `kind`, `radius`.'],
    [{ anyOf: [card, bank] }, { id: 'bank_1', sav: 1 }, '`value.sav` is not a known property. Known: `id`.'],
    [{ ...string, maxLength: 2, allOf: [{ pattern: 'x' }] }, 'aaa', '`value` must not have more than 2 characters.'],
    [
      { uniqueItems: true },
      [{ a: 1, b: 2 }, 1, { b: 2, a: 1 }],
      '`value` must not have duplicates, and items 0 and 2 are equal.',
    ],
    [
      { allOf: [{ properties: { name: {} } }], unevaluatedProperties: false },
      { nme: 1 },
      '`value.nme` is not a known property. Did you mean `name`?',
    ],
    [
      arrayOf({ anyOf: [card, bank] }),
      [{ id: 'x' }],
      '`value[0].id` must match pattern "^card_". Or: `value[0].id` must match pattern "^bank_".',
    ],
    [
      { properties: { id: string, email: string }, anyOf: [{ required: ['id'] }, { required: ['email'] }] },
      {},
      '`value.id` is required (a string). Or: `value.email` is required (a string).',
    ],
    [{ anyOf: [card, bank] }, {}, '`value.id` is required (a string).'],
    [{ type: 'object', anyOf: [card, bank] }, 'x', '`value` must be an object, not a string.'],
    [{ not: { const: 'root' } }, 'root', '`value` must not be a value that the schema excludes with `not`.'],
    [
      { propertyNames: { pattern: '^a' } },
      { b: 1 },
      'Each name in `value` must match pattern "^a". `value.b` is not an allowed name.',
    ],
    [shape, { kind: 'star' }, '`value.kind` must be one of "circle", "box", "cube".'],
    [shape, {}, '`value.kind` must be one of "circle", "box", "cube".'],
    [{ anyOf: [string, arrayOf(string), { const: 0 }] }, true, '`value` must be 0 or a string or an array.'],
    [{ anyOf: [box, { type: 'null' }] }, { kind: 'box', side: 0 }, '`value.side` must be >= 1.'],
    [{ oneOf: [integer, { type: 'number' }] }, 1, '`value` must match exactly one of the alternatives in the schema.'],
  ])('%j with %j', (schema, value, message) => {
    expect(explain(holding(schema), { value })).toBe(message);
  });

  test('follows a recursive union', () => {
    const group = objectSchema({ kind: { const: 'group' }, of: arrayOf({ $ref: '#/$defs/Shape' }) }, 'kind');
    const schema = holding({ $ref: '#/$defs/Shape' }, { $defs: { Shape: { anyOf: [box, group] } } });
    expect(explain(schema, { value: { kind: 'group', of: [{ kind: 'box', side: 0 }] } })).toBe(
      '`value.of[0].side` must be >= 1.',
    );
  });

  test('stops after a few problems', () => {
    const message = explain(holding(arrayOf(string)), { value: Array(5000).fill(0) });
    expect(message.match(/must be a string/g)).toHaveLength(8);
    expect(message).toMatch(/There are more problems\.$/);
  });
});

test.each([
  [{ multipleOf: 0.01 }, [1000004.44, 0.07, 0.1 + 0.2, 0, -19.99, 1e21], [1000004.445, 1e-12, 0.011]],
  [{ multipleOf: 3 }, [9, 3e22], [1e17, 9.5]],
  [{ enum: [{ valueOf: 1 }] }, [{ valueOf: 1 }], [{ valueOf: 2 }, { toString: 1 }]],
  [
    { uniqueItems: true },
    [[1, '1', [1], ['1'], { 0: 1 }, [], {}, null]],
    [
      [[[]], [[]]],
      ['__proto__', '__proto__'],
    ],
  ],
  [{ contains: string, unevaluatedItems: false }, [['a', 'b']], [['a', 1]]],
  [{ if: { properties: { a: string } }, unevaluatedProperties: false }, [{ a: '' }], [{ a: 1 }, { constructor: 1 }]],
  [{ anyOf: [{ items: string }, true], unevaluatedItems: integer }, [['a'], [1]], [['a', 1]]],
  [{ not: { items: string } }, [Array(40).fill(1)], [['a']]],
  [{ $checks: ['process.exit'] }, [1], []],
])('%j is judged as the specification says', (schema, valid, invalid) => {
  const { input } = generatedValidators(schema);
  expect([...valid, ...invalid].filter((value) => input(value))).toEqual(valid);
});

test('a schema that needs no defaults and no pruning gets no code for them', () => {
  const code = writeValidators({ input: objectSchema({ a: arrayOf(string) }, 'a'), output: { type: 'object' } });
  expect(code).not.toMatch(/prepare|prune/);
});

test('checkFlat agrees with Ajv on forms', () => {
  const schema = objectSchema(
    {
      name: { ...string, minLength: 1, maxLength: 2 },
      age: { ...integer, minimum: 0, maximum: 3 },
      tone: { ...string, oneOf: [{ const: 'a', title: 'A' }] },
      tags: { type: 'array', maxItems: 1, items: { anyOf: [{ const: 'a' }] } },
    },
    'name',
  );
  const validate = compileSchema(schema);
  const values = fc.constantFrom('', 'a', '😀😀', 'abc', -1, 2, 2.5, 4, true, null, [], ['a'], ['b'], ['a', 'a']);
  const extra = fc.dictionary(fc.constantFrom('name', 'age', 'tone', 'tags', 'other'), values, { maxKeys: 2 });
  const forms = fc.oneof(
    extra,
    extra.map((fields) => ({ name: 'a', ...fields })),
  );
  fc.assert(
    fc.property(forms, (form) => (checkFlat(schema, form).length === 0) === validate(form)),
    { seed: 3, numRuns: 2000 },
  );
});
