import { describe, expect, test } from 'vitest';
import { diffCatalogs } from '../../../generator/commands/diff/diff.js';
import { withDeliveryArgument, withDeliveryResults } from '../../../generator/kinds/tool/delivery.js';
import { catalogOf } from './catalogs.js';

const string = { type: 'string' };
const integer = { type: 'integer' };
const object = (properties, required = []) => ({ type: 'object', properties, required, additionalProperties: false });
const array = (items, more) => ({ type: 'array', items, ...more });
const tuple = (...prefixItems) => array(false, { prefixItems, minItems: prefixItems.length });
const variant = (kind, more) => object({ kind: { const: kind }, ...more }, ['kind']);
const brief = ({ changes }) => changes.map(({ impact, code, at }) => `${impact} ${code} ${at ?? ''}`.trim());
const diff = (before, after) => brief(diffCatalogs(catalogOf(before), catalogOf(after)));
const inputs = (before, after) => diff({ inputSchema: before }, { inputSchema: after });
const outputs = (before, after) => diff({ outputSchema: before }, { outputSchema: after });

describe.each([
  ['a type', integer, { type: 'number' }, ''],
  ['null', string, { type: ['string', 'null'] }, ''],
  ['null, in a union', string, { anyOf: [string, { type: 'null' }] }, ''],
  ["null, in OpenAPI's words", string, { ...string, nullable: true }, ''],
  ['any value', string, {}, ''],
  ['an enum', { enum: ['a'] }, { enum: ['a', 'b'] }, ''],
  ['an enum and its type', { type: 'string', enum: ['a'] }, string, ''],
  ['a boolean', { const: true }, { type: 'boolean' }, ''],
  ['a bound', { ...integer, maximum: 5 }, { ...integer, maximum: 6 }, ''],
  ['an open bound', { type: 'number', exclusiveMinimum: 0 }, { type: 'number', minimum: 0 }, ''],
  ['a step', { type: 'number', multipleOf: 0.1 }, { type: 'number', multipleOf: 0.01 }, ''],
  ['a length', { ...string, minLength: 1 }, string, ''],
  ['a pattern', { ...string, pattern: '^a' }, string, ''],
  ['a format', { ...string, format: 'email' }, string, ''],
  ['unique items', array(string, { uniqueItems: true }), array(string), ''],
  ['items', array(integer), array({ type: 'number' }), '[]'],
  ['a tuple', tuple(string, integer), tuple(string, { type: 'number' }), '[1]'],
  ['a record', { type: 'object', additionalProperties: integer }, { type: 'object', additionalProperties: {} }, '.*'],
  ['a variant', { oneOf: [variant('a'), variant('b')] }, { oneOf: [variant('c'), variant('b'), variant('a')] }, ''],
  [
    'the inside of a variant',
    { oneOf: [variant('a', { 'n.1': integer }), variant('b')] },
    { oneOf: [variant('a', { 'n.1': { type: 'number' } }), variant('b')] },
    '["n.1"]',
  ],
])('narrower and wider in %s', (_name, narrow, wide, place) => {
  const [fewer, more] = [object({ x: narrow }), object({ x: wide })];
  test('as an input', () => {
    expect(inputs(more, fewer)).toEqual([`breaking input-narrowed input.x${place}`]);
    expect(inputs(fewer, more)).toEqual([`compatible input-widened input.x${place}`]);
  });
  test('as an output', () => {
    expect(outputs(fewer, more)).toEqual([`breaking output-widened output.x${place}`]);
    expect(outputs(more, fewer)).toEqual([`compatible output-narrowed output.x${place}`]);
  });
});

test.each(['x', '__proto__', 'constructor', 'anyOf'])('the property %s comes, goes and changes', (name) => {
  const [none, optional, required] = [object({}), object({ [name]: string }), object({ [name]: string }, [name])];
  expect(inputs(none, optional)).toEqual([`compatible input-added input.${name}`]);
  expect(inputs(none, required)).toEqual([`breaking input-required input.${name}`]);
  expect(inputs(optional, required)).toEqual([`breaking input-required input.${name}`]);
  expect(inputs(required, optional)).toEqual([`compatible input-optional input.${name}`]);
  expect(inputs(optional, none)).toEqual([`breaking input-removed input.${name}`]);
  expect(inputs(required, none)).toEqual([`breaking input-removed input.${name}`]);
  expect(outputs(none, optional)).toEqual([`compatible output-added output.${name}`]);
  expect(outputs(none, required)).toEqual([`compatible output-added output.${name}`]);
  expect(outputs(optional, required)).toEqual([`compatible output-required output.${name}`]);
  expect(outputs(required, optional)).toEqual([`breaking output-optional output.${name}`]);
  expect(outputs(optional, none)).toEqual([`breaking output-removed output.${name}`]);
});

test('an open object still loses an input, and narrows when it declares one', () => {
  const open = (properties) => ({ type: 'object', properties });
  expect(inputs(open({ x: string }), open({}))).toEqual(['breaking input-removed input.x']);
  expect(inputs(open({ o: open({ x: string }) }), open({ o: open({}) }))).toEqual(['breaking input-removed input.o.x']);
  expect(inputs(open({}), open({ x: string }))).toEqual(['breaking input-narrowed input.x']);
  expect(inputs(open({}), object({}))).toEqual(['breaking input-narrowed input']);
  expect(outputs(open({}), open({ x: string }))).toEqual(['compatible output-added output.x']);
});

test.each([
  ['the order of a union', { anyOf: [string, integer] }, { type: ['integer', 'string'] }],
  ['a whole bound', { ...integer, exclusiveMinimum: 0 }, { ...integer, minimum: 1 }],
  ['an intersection', { allOf: [string, { maxLength: 3 }] }, { ...string, maxLength: 3 }],
  ['a description', { not: { ...string, description: 'a' } }, { not: { ...string, description: 'b' } }],
  ['an unknown format', { ...string, format: 'ticket' }, string],
])('%s can be rewritten', (_name, one, other) => {
  expect(inputs(object({ x: one }), object({ x: other }))).toEqual(['compatible input-changed input']);
  expect(inputs(object({ x: other }), object({ x: one }))).toEqual(['compatible input-changed input']);
});

test.each([
  ['two patterns', { ...string, pattern: '^a' }, { ...string, pattern: '^[ab]' }],
  ['a condition', string, { ...string, if: { minLength: 2 }, else: { pattern: 'a' } }],
  [
    'an edit beside unevaluatedProperties',
    { type: 'object', anyOf: [{ patternProperties: { a: {} } }], unevaluatedProperties: false },
    { type: 'object', unevaluatedProperties: false },
  ],
  ['branches that cover only together', integer, { anyOf: [{ minimum: 0 }, { maximum: 0 }] }],
  ['a oneOf that may now match twice', { oneOf: [string, integer] }, { oneOf: [string, integer, { type: 'number' }] }],
])('%s cannot be decided, which fails', (_name, before, after) => {
  const result = diffCatalogs(...[before, after].map((x) => catalogOf({ inputSchema: object({ x }) })));
  expect(brief(result)).toContain('undecided input-undecided input.x');
  expect(result.compatible).toBe(false);
});

test('a change behind recursive references is found once, whatever they are called', () => {
  const graph = (prefix, value) => {
    const names = Array.from({ length: 30 }, (_, index) => prefix + index);
    const links = () => Object.fromEntries(names.map((name, index) => [`to${index}`, { $ref: `#/$defs/${name}` }]));
    const node = (index) => object({ value: index === 0 ? value : string, ...links() });
    const $defs = Object.fromEntries(names.map((name, index) => [name, node(index)]));
    return { ...object({ start: { $ref: `#/$defs/${prefix}0` } }), $defs };
  };
  expect(inputs(graph('A', integer), graph('B', integer))).toEqual(['compatible input-changed input']);
  expect(inputs(graph('A', { type: 'number' }), graph('A', integer))).toEqual([
    'breaking input-narrowed input.start.value',
  ]);
});

test('what one branch of a union failed to prove does not excuse the next', () => {
  const via = (more) => ({ allOf: [{ $ref: '#/$defs/Box' }, more] });
  const after = {
    ...object({ x: { anyOf: [via({}), via({ maxProperties: 9 })] } }),
    $defs: { Box: object({ n: integer }) },
  };
  expect(inputs(object({ x: object({ n: string }) }), after)).toContain('undecided input-undecided input.x.n');
});

test('references that never end, and unions that multiply, are undecided', () => {
  const endless = object({ x: { $ref: '#/properties/x' } });
  const multiplying = object({ x: { allOf: Array.from({ length: 40 }, () => ({ anyOf: [string, integer] })) } });
  for (const schema of [endless, multiplying, object({ x: { $ref: '#/nowhere' } })]) {
    expect(inputs(schema, object({ x: string }))).toEqual(['undecided input-undecided input']);
  }
});

test('delivery is compared by its modes, not by what it adds to the schemas', () => {
  const [input, result] = [{ type: 'object', properties: { x: string } }, object({ done: string })];
  const device = (delivery, deliveryKey = '~delivery') =>
    catalogOf(
      delivery === 'realtime'
        ? { inputSchema: input, outputSchema: result }
        : {
            delivery,
            inputSchema: withDeliveryArgument(input, delivery, deliveryKey),
            outputSchema: withDeliveryResults(result, delivery),
            resultSchema: result,
          },
      { deliveryKey },
    );
  for (const one of ['realtime', 'mailbox']) {
    expect(brief(diffCatalogs(device(one), device('both')))).toEqual(['compatible delivery-added delivery']);
    expect(brief(diffCatalogs(device('both'), device(one)))).toEqual(['breaking delivery-withdrawn delivery']);
  }
  expect(brief(diffCatalogs(device('realtime'), device('mailbox')))).toEqual(['breaking delivery-withdrawn delivery']);
  const [tilde, underscore] = [device('mailbox'), device('mailbox', '_delivery')];
  expect(brief(diffCatalogs(tilde, underscore))).toEqual(['compatible delivery-key-changed deliveryKey']);
  expect(brief(diffCatalogs(underscore, tilde))).toEqual(['breaking delivery-key-changed deliveryKey']);
});

test.each(Object.entries(catalogOf().tools[0].annotations))('%s: %s is the less safe value', (hint, value) => {
  const safer = { annotations: { ...catalogOf().tools[0].annotations, [hint]: !value } };
  expect(diff(safer, {})).toEqual([`breaking hint-less-safe ${hint}`]);
  expect(diff({}, safer)).toEqual([`compatible hint-safer ${hint}`]);
});

test('permissions, names and whole outputs', () => {
  expect(diff({ permissions: ['a', 'b'] }, { permissions: ['b', 'a'], source: 'moved.ts' })).toEqual([]);
  expect(diff({ permissions: ['a'] }, { permissions: ['b'] })).toEqual(['breaking permission-added permissions']);
  expect(diff({ permissions: ['a'] }, {})).toEqual(['compatible permission-removed permissions']);
  expect(diff({}, { wireName: 'b' })).toEqual(['breaking wire-name-changed wireName']);
  expect(diff({}, { path: 'b' })).toEqual(['breaking tool-removed', 'compatible tool-added']);
  expect(outputs(object({}), undefined)).toEqual(['breaking output-removed output']);
  expect(outputs(undefined, object({}))).toEqual(['compatible output-added output']);
});

test('an edited description or default has its own line, beside other changes and inside a union', () => {
  const schema = (description, maximum, more) =>
    object({
      a: { ...string, description },
      b: { ...integer, maximum },
      c: { anyOf: [object({ d: { type: ['string', 'null'], ...more } }), string] },
    });
  const [before, after] = [schema('One.', 3), schema('Two.', 4, { default: null })];
  expect(diffCatalogs(catalogOf({ inputSchema: before }), catalogOf({ inputSchema: after })).changes).toMatchObject([
    { code: 'input-widened', at: 'input.b' },
    { code: 'input-changed', at: 'input.a', old: { description: 'One.' }, new: { description: 'Two.' } },
    { code: 'default-changed', at: 'input.c.d', old: null, new: { default: null } },
  ]);
  expect(outputs(before, after)).toEqual(['breaking output-widened output.b', 'compatible output-changed output.a']);
});

test('icons and _meta may change, but hiding a tool from the model breaks its callers', () => {
  const appOnly = { _meta: { ui: { visibility: ['app'] } } };
  expect(diff({}, { icons: [{ src: 'https://example.com/a.png' }] })).toEqual(['compatible meta-changed icons']);
  expect(diff({ _meta: { a: 1, b: 2 } }, { _meta: { b: 2, a: 1 } })).toEqual([]);
  expect(diff(appOnly, {})).toEqual(['compatible meta-changed _meta']);
  expect(diff({}, appOnly)).toEqual([
    'breaking visibility-narrowed _meta.ui.visibility',
    'compatible meta-changed _meta',
  ]);
});
