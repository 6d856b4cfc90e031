import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeValue } from '../../generator/schema/judge-value.js';
import { choosers, likelyValue, oracle, randomDocument } from '../support/random-schemas.js';

test('a value is judged as Ajv judges it, and is seldom unknown', () => {
  const seen = { valid: 0, rejected: 0, unknown: 0 };
  fc.assert(
    fc.property(choosers, (choose) => {
      const schema = randomDocument(choose);
      const validate = oracle()(schema);
      for (let round = 0; round < 20; round++) {
        const value = likelyValue(choose, schema, schema);
        const judgement = judgeValue(value, schema, schema);
        seen[typeof judgement === 'string' ? judgement : 'rejected']++;
        if (judgement === 'unknown' || validate(value) === undefined) continue;
        expect(judgement === 'valid', JSON.stringify({ schema, value })).toBe(validate(value));
      }
    }),
    { seed: 1, numRuns: 400 },
  );
  expect(Math.min(seen.valid, seen.rejected)).toBeGreaterThan(seen.unknown * 5);
});

test('a pattern that would run for years, and a reference to itself, are unknown', () => {
  expect(judgeValue(`${'a'.repeat(80)}!`, { pattern: '^(a|a)*$' }, {})).toBe('unknown');
  const loop = { anyOf: [{ $ref: '#' }, { $ref: '#' }] };
  expect(judgeValue(1, loop, loop)).toBe('unknown');
});
