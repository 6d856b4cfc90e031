// These count how often a value is read, so they do not depend on the machine's speed.
import { fullFormats } from 'ajv-formats/dist/formats.js';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { formats } from '../../runtime/shared/formats.js';
import { validatorSupport } from '../../runtime/validation/support/index.js';
import { objectSchema } from '../support/registry.js';
import { generatedValidators } from '../support/validators.js';

/** Only the last property tells the branches apart, so each of them descends all the way first. */
const link = (minLength, more) =>
  objectSchema({ next: { $ref: '#' }, name: { minLength, maxLength: minLength }, ...more });
const chain = { anyOf: [link(1, { a: { default: 1 } }), link(2, { b: { default: 2 } }), link(3)] };

test.each([
  ['input', 'abc'],
  ['input', 'too long'],
  ['prepare', 'ab'],
  ['prepare', 'too long'],
  ['prune', 'abc'],
  ['prune', 'too long'],
])('%s reads a recursive union in linear time, with the name "%s"', (job, name) => {
  const ucs2length = vi.fn(validatorSupport.ucs2length);
  const validators = generatedValidators(chain, chain, { ...validatorSupport, ucs2length });
  const readsAt = (depth) => {
    ucs2length.mockClear();
    validators[job](Array.from({ length: depth }).reduce((next) => ({ next, name }), { name }));
    return ucs2length.mock.calls.length;
  };
  const [shallow, deep] = [readsAt(6), readsAt(12)];
  expect(shallow).toBeGreaterThan(0);
  expect(deep).toBeLessThan(shallow * 2.2);
});

test('a value that changes between two calls is judged afresh', () => {
  const { input } = generatedValidators(chain);
  const value = { next: { name: 'a' } };
  expect(input(value)).toBe(true);
  value.next.name = '';
  expect(input(value)).toBe(false);
});

function counting(target, counter) {
  return new Proxy(target, {
    get(...asked) {
      counter.reads++;
      return Reflect.get(...asked);
    },
  });
}

test.each([
  [{ items: { type: 'string' } }],
  [{ items: { anyOf: [{ type: 'string' }, { type: 'null' }] } }],
  [{ items: { $ref: '#/$defs/It' }, $defs: { It: false } }],
  [{ maxItems: 10, uniqueItems: true }],
])('a refusal by %j stops early', (schema) => {
  const counter = { reads: 0 };
  const { input } = generatedValidators(schema);
  expect(
    input(
      counting(
        Array.from({ length: 5000 }, (_, index) => index),
        counter,
      ),
    ),
  ).toBe(false);
  expect(counter.reads).toBeLessThan(50);
});

test('uniqueItems does not read a member again at each level, however deeply the lists nest', () => {
  const { input } = generatedValidators({ uniqueItems: true, items: { $ref: '#' } });
  const readsAt = (depth) => {
    const counter = { reads: 0 };
    const items = Array.from({ length: 500 }, (_, id) => counting({ id }, counter));
    expect(input(Array.from({ length: depth }).reduce((inner) => [inner, 0], items))).toBe(true);
    return counter.reads;
  };
  expect(readsAt(30)).toBe(readsAt(2));
  expect(readsAt(30)).toBeLessThan(500 * 4);
});

test('a text that is too long never meets its format', () => {
  const url = vi.fn(() => true);
  const schema = { maxLength: 3, anyOf: [{ format: 'url' }, { type: 'null' }] };
  const { input } = generatedValidators(schema, undefined, { ...validatorSupport, formats: { url } });
  expect([input('😀😀😀'), input('long')]).toEqual([true, false]);
  expect(url.mock.calls).toEqual([['😀😀😀']]);
});

test('the format url accepts what that of ajv-formats does, without its slow part', () => {
  expect(fullFormats.url.source).toContain('\\S+(?::\\S*)?@');
  const pieces = fc.constantFrom(
    'a',
    'ab.cd',
    'ab.cd',
    '.',
    '-',
    '@',
    ':',
    ':80',
    '/',
    ' ',
    '8.8.8.8',
    '10.0.0.1',
    'é',
  );
  const texts = fc
    .sample(fc.array(pieces, { maxLength: 6 }), { seed: 1, numRuns: 5000 })
    .map((parts) => `http://${parts.join('')}`);
  const accepted = texts.filter((text) => fullFormats.url.test(text));
  expect(texts.filter((text) => formats.url(text))).toEqual(accepted);
  expect(accepted.length).toBeGreaterThan(100);
  // The library's own pattern would not finish this.
  expect(formats.url(`http://${'a:@'.repeat(100_000)}`)).toBe(false);
});
