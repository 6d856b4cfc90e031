import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { render } from '../../generator/emit/templates.js';
import { compileValidators } from '../../generator/emit/validators/index.js';
import { withDeliveryArgument, withDeliveryResults } from '../../generator/kinds/tool/delivery.js';
import { normaliseSchema } from '../../generator/schema/normalise.js';
import { validatorSupport } from '../../runtime/validation/support/index.js';
import { choosers, likelyValue, oracle, randomDocument } from '../support/random-schemas.js';

function normalise(schema, keepReferences = false) {
  const findings = [];
  const span = { file: '', start: 0, end: 0 };
  const result = normaliseSchema(schema, {
    role: 'input',
    keepReferences,
    span,
    report: (finding) => findings.push(finding),
  });
  return { result, findings };
}

const string = { type: 'string' };
const root = (properties, more) => ({ type: 'object', properties, ...more });

test.each([
  ['adds the root type and properties', {}, root({})],
  ['drops $schema and $id', { $schema: 'https://json-schema.org/draft/2020-12/schema', $id: 'urn:a' }, root({})],
  [
    'writes true as {}',
    root({ a: true }, { additionalProperties: true }),
    root({ a: {} }, { additionalProperties: {} }),
  ],
  [
    'inlines a reference under its siblings',
    root({ a: { $ref: '#/$defs/a', description: 'Mine.' } }, { $defs: { a: { ...string, description: 'Theirs.' } } }),
    root({ a: { ...string, description: 'Mine.' } }),
  ],
  [
    'inlines by anchor and by own $id',
    root(
      { a: { $ref: '#x' }, b: { $ref: 'urn:a#/$defs/a' } },
      { $id: 'urn:a', $defs: { a: { ...string, $anchor: 'x' } } },
    ),
    root({ a: string, b: string }),
  ],
  [
    'inlines a root reference',
    { $ref: '#/definitions/a', definitions: { a: root({ a: string }) } },
    root({ a: string }),
  ],
  [
    'leaves names and data alone',
    root({ $ref: string, $id: { default: { $ref: 'x', $id: true } } }),
    root({ $ref: string, $id: { default: { $ref: 'x', $id: true } } }),
  ],
  [
    'lifts draft-07',
    root(
      { a: { items: [string], additionalItems: false } },
      { $schema: 'http://json-schema.org/draft-07/schema#', dependencies: { a: ['b'], b: { required: ['c'] } } },
    ),
    root(
      { a: { prefixItems: [string], items: false } },
      { dependentRequired: { a: ['b'] }, dependentSchemas: { b: { required: ['c'] } } },
    ),
  ],
  [
    'lifts draft-04',
    root(
      { a: { minimum: 1, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false } },
      { $schema: 'http://json-schema.org/draft-04/schema#', id: 'urn:a' },
    ),
    root({ a: { exclusiveMinimum: 1, maximum: 2 } }),
  ],
])('normalising %s', (_what, schema, expected) =>
  expect(normalise(schema)).toEqual({ result: expected, findings: [] }),
);

test('with no clients, a 2020-12 schema keeps its $schema, $defs, $ref and $anchor', () => {
  const schema = root(
    { a: { $ref: '#x' }, b: { $ref: '#' } },
    { $schema: 'https://json-schema.org/draft/2020-12/schema', $defs: { a: { $anchor: 'x' } } },
  );
  expect(normalise(schema, true)).toEqual({ result: schema, findings: [] });
});

test("a keyword's value is refused exactly when the 2020-12 meta-schema refuses it", () => {
  const ajv = new Ajv2020();
  const keywords =
    'type required minimum exclusiveMaximum multipleOf minLength maxItems uniqueItems items prefixItems properties anyOf not title format examples dependentRequired additionalProperties deprecated'.split(
      ' ',
    );
  const values = [
    null,
    true,
    -1,
    0,
    1.5,
    2,
    'string',
    'other',
    [],
    ['a'],
    ['a', 'a'],
    ['string', 'null'],
    [{}],
    [1],
    {},
    { a: {} },
    { a: ['b'] },
    { a: 1 },
  ];
  for (const keyword of keywords) {
    for (const value of values) {
      const schema = root({ a: { [keyword]: value } });
      expect(normalise(schema).findings.length === 0, JSON.stringify(schema)).toBe(ajv.validateSchema(schema));
    }
  }
});

test('normalised schemas, generated validators and delivery wrappers accept what the written schema accepts', async () => {
  const compile = oracle();
  let accepted = 0;
  await fc.assert(
    fc.asyncProperty(choosers, fc.boolean(), async (choose, keepReferences) => {
      const written = { ...randomDocument(choose), type: 'object' };
      const { result, findings } = normalise(written, keepReferences);
      fc.pre(findings.length === 0);
      const code = render('validator', { path: 'a', ...compileValidators({ input: result }) });
      const generated = (await import(`data:text/javascript,${encodeURIComponent(code)}`)).default(
        validatorSupport,
      ).input;
      const inlined = normalise(written).result;
      const [original, input, output] = [
        written,
        withDeliveryArgument(inlined, 'both', '_delivery'),
        withDeliveryResults(inlined, 'both'),
      ].map(compile);
      for (let count = 0; count < 15; count++) {
        const value = likelyValue(choose, written, written);
        const isValid = original(value);
        if (isValid === undefined) continue;
        expect(generated(value), JSON.stringify([written, value])).toBe(isValid);
        expect(output({ delivery: 'realtime', result: value }) === false && isValid).toBe(false);
        expect(input(value) === false && isValid, JSON.stringify([written, value])).toBe(false);
        if (isValid) accepted++;
      }
    }),
    { seed: 5, numRuns: 250 },
  );
  expect(accepted).toBeGreaterThan(300);
});

test('the delivery argument gets through every closed branch of a union', () => {
  const branch = (name) => root({ [name]: string }, { required: [name], additionalProperties: false });
  const validate = oracle()(
    withDeliveryArgument(root({}, { anyOf: [branch('a'), branch('b')] }), 'mailbox', '~delivery'),
  );
  expect([{ a: '', '~delivery': 'mailbox' }, { a: '' }, { a: '', '~delivery': 'realtime' }].map(validate)).toEqual([
    true,
    false,
    false,
  ]);
});

test('a reference under a nested $id is read against that', () => {
  const inner = { $id: 'inner.json', $ref: '#/$defs/it', $defs: { it: { $anchor: 'it', type: 'string' } } };
  const properties = { own: { $ref: '#it' }, inner: { $ref: 'inner.json' }, anchored: { $ref: './inner.json#it' } };
  const { result } = normalise({ properties, $defs: { it: { $anchor: 'it', type: 'number' }, inner } });
  expect(result.properties).toEqual({
    own: { type: 'number' },
    inner: { type: 'string' },
    anchored: { type: 'string' },
  });
});
