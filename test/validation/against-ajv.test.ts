import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { choosers, likelyValue, oracle, randomDocument } from '../support/random-schemas.js';
import { objectSchema } from '../support/registry.js';
import { generatedValidators } from '../support/validators.js';

test('pruning never spoils a result that plain Ajv accepts, and pruning twice changes nothing more', () => {
  const compile = oracle();
  let accepted = 0;
  fc.assert(
    fc.property(choosers, (choose) => {
      const schema = randomDocument(choose);
      // These count or compare properties that need not be declared.
      fc.pre(
        !/"(not|minProperties|uniqueItems|contains|oneOf|if)"|"(const|enum)":\[?[[{]|"enum":[^\]]*[[{]/.test(
          JSON.stringify(schema),
        ),
      );
      const [original, { prune = (value) => value }] = [compile(schema), generatedValidators({}, schema)];
      for (let count = 0; count < 10; count++) {
        const value = likelyValue(choose, schema, schema);
        if (!original(value)) continue;
        const pruned = prune(value);
        expect(original(pruned), JSON.stringify([schema, value])).toBe(true);
        expect(prune(pruned), JSON.stringify([schema, value])).toEqual(pruned);
        accepted++;
      }
    }),
    { seed: 7, numRuns: 200 },
  );
  expect(accepted).toBeGreaterThan(500);
});

// Unions of closed objects whose branches differ only by bounds and patterns, each with a maker of values.
const leaf = (schema, ...values) => fc.constant({ schema, values: fc.constantFrom(...values), fallback: values[0] });
const { union } = fc.letrec((tie) => ({
  member: fc.oneof(
    { maxDepth: 1, depthIdentifier: 'union' },
    fc.oneof(
      leaf({ type: 'string', pattern: '^a' }, 'a', 'ab'),
      leaf({ type: 'string', pattern: '^b' }, 'b'),
      leaf({ type: 'integer', minimum: 1 }, 1, 2),
      leaf({ type: 'integer', maximum: 0 }, 0),
      leaf({ const: 'a' }, 'a'),
      leaf({ const: 'b' }, 'b'),
    ),
    tie('union'),
  ),
  branch: fc
    .dictionary(
      fc.constantFrom('x', 'y', 'z'),
      fc.tuple(tie('member'), fc.constantFrom('required', 'optional', 'default')),
    )
    .map((fields) => {
      const entries = Object.entries(fields);
      const required = entries.filter(([, [, use]]) => use === 'required').map(([key]) => key);
      const properties = entries.map(([key, [{ schema, fallback }, use]]) => [
        key,
        use === 'default' && fallback !== undefined ? { ...schema, default: fallback } : { ...schema },
      ]);
      const values = entries.map(([key, [member, use]]) => [
        key,
        use === 'required' ? member.values : fc.option(member.values),
      ]);
      return {
        schema: objectSchema(Object.fromEntries(properties), ...required),
        values: fc.record(Object.fromEntries(values), { requiredKeys: required, noNullPrototype: true }),
      };
    }),
  union: fc.array(tie('branch'), { minLength: 2, maxLength: 3 }).map((branches) => ({
    schema: { anyOf: branches.map(({ schema }) => schema) },
    values: fc.oneof(...branches.map(({ values }) => values)),
  })),
}));

const withoutNulls = (value) => JSON.parse(JSON.stringify(value, (_key, member) => member ?? undefined));

test('a value of any branch is accepted with all that was sent, and one that no branch fits is refused', () => {
  const ajv = new Ajv2020({ strict: false });
  const unions = fc.sample(union, { seed: 9, numRuns: 30 });
  const counts = { filled: 0, refused: 0 };
  for (const [seed, { schema, values }] of unions.entries()) {
    const [original, { prepare = (value) => value, input, prune }] = [
      ajv.compile(schema),
      generatedValidators(schema, schema),
    ];
    for (const value of fc.sample(values, { seed, numRuns: 20 })) {
      const [prepared, sent, about] = [prepare(value), withoutNulls(value), JSON.stringify([schema, value])];
      expect([input(prepared), original(prepared)], about).toEqual([true, true]);
      expect(prepared, about).toMatchObject(sent);
      expect(prune({ ...sent, extra: 1 }), about).toEqual(sent);
      if (JSON.stringify(prepared) !== JSON.stringify(sent)) counts.filled++;
    }
    for (const value of fc.sample(unions.at(seed - 1).values, { seed, numRuns: 20 }).map(withoutNulls)) {
      expect(input(prepare(value)), JSON.stringify([schema, value])).toBe(original(value));
      if (!original(value)) counts.refused++;
    }
  }
  expect(Math.min(counts.filled, counts.refused)).toBeGreaterThan(100);
});
