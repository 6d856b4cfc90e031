import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isExact, markInexact } from '../../runtime/shared/numbers.js';

test.each([
  ['9007199254740992', true],
  ['9007199254740993', false],
  ['1234567890123456789', false],
  // A double holds this one, but would write it on as 1234567890123456800.
  ['1234567890123456768', false],
  ['1000000000000000000', true],
  ['-1000000000000000001', false],
  ['0.10000000000000001', true],
  ['1.50000000000000000000', true],
  ['12345678901234567.89', false],
  ['0.1234567890123456789', false],
  ['6.0221407599999999e23', true],
  // 2 to the 70th, which would go on as 1.1805916207174113e+21.
  ['1180591620717411303424', false],
  ['1000000000000000000000', true],
  ['1e400', false],
  ['1e-400', false],
  ['0e999', true],
])('%s is exact: %s', (written, expected) => {
  expect(isExact(written)).toBe(expected);
});

test('whatever JavaScript writes is left as it is, and so are digits in strings', () => {
  const digits = fc.stringMatching(/^["\\]{0,3}\d{19}["\\]{0,3}$/);
  const values = fc.array(fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), digits, fc.jsonValue()));
  const isKept = fc.property(values, (value) => markInexact(JSON.stringify(value)) === JSON.stringify(value));
  fc.assert(isKept, { seed: 1, numRuns: 500 });
});

test('a number is marked wherever it stands, and not where a string quotes it', () => {
  const id = fc.constantFrom('1234567890123456789', '-9007199254740993', '1e-400', '-1.5E+400');
  const prose = fc.tuple(fc.stringMatching(/^["\\ :,[]{0,4}$/), id).map((parts) => JSON.stringify(parts.join('')));
  const members = fc.array(fc.oneof(id, prose, fc.constant('"\\\\"')));
  const isMarked = fc.property(members, fc.constantFrom(',', ' ,\n'), (written, comma) => {
    const expected = written.map((each) => (each.startsWith('"') ? JSON.parse(each) : Infinity));
    expect(JSON.parse(markInexact(`[${written.join(comma)}]`))).toEqual(expected);
  });
  fc.assert(isMarked, { seed: 1, numRuns: 300 });
  expect(markInexact('9007199254740993')).toBe('1e999');
});

test('text that is not JSON does not become JSON', () => {
  expect(() => JSON.parse(markInexact('[01234567890123456789]'))).toThrow();
  expect(() => JSON.parse(markInexact('[1234567890123456789-1]'))).toThrow();
});
