import fc from 'fast-check';
import { expect } from 'vitest';
import { hasErrors } from '../../generator/diagnostics/diagnostic.js';
import { formatVerdict } from '../../generator/index.js';
import { words } from './requests.js';

/** Each `§` stands for the next part. */
export const filled = (template, ...parts) =>
  fc.tuple(...parts).map((values) => template.replace(/§/g, () => values.shift()));

/** A text with a few slips of the keyboard. */
export function withSlips(text) {
  const insert = fc.oneof(
    words('- : , [ ] { } " \' # &a *a << ! !!binary | > ? ~ null 1e999 __proto__ $ref --- % \\ \0 \ufeff \ud83d'),
    fc.constantFrom('', '\n', '\t', '\r', '  '),
  );
  return fc
    .array(fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(12), insert), { minLength: 1, maxLength: 3 })
    .map((slips) =>
      slips.reduce((result, [at, length, added]) => result.slice(0, at) + added + result.slice(at + length), text),
    );
}

/** Data as JSON, with one member at any depth left out or replaced. */
export function withWrongMember(data) {
  const pathsIn = (value, path) =>
    typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
      : [];
  const wrong = fc.oneof(
    fc.constantFrom(undefined, null, true, 0, -1, 1.5, 2 ** 53, '', ' ', [], [null], [[]], {}, { a: {} }),
    fc.constant({ toString: 1, valueOf: 1 }),
    words('a __proto__ constructor host ** / .. { {a} {{ ${A} ${ http: a:b \n \0 \ud83d'),
  );
  return fc.tuple(fc.constantFrom(...pathsIn(data, [])), wrong).map(([path, value]) => {
    const copy = structuredClone(data);
    path.slice(0, -1).reduce((owner, key) => owner[key], copy)[path.at(-1)] = value;
    return JSON.stringify(copy);
  });
}

/** Each diagnostic must have a cause and a fix, and a place unless it is about the whole project. */
export async function expectClearVerdict(compiler) {
  compiler.refresh();
  const verdict = await compiler.run('emit');
  for (const { code, message, hint, file } of verdict.diagnostics) {
    const text = `${message} ${hint}`;
    expect(text).not.toMatch(/\[object Object\]|No validator can be built|call stack|\n\s+at /);
    expect(Boolean(hint && (file || /^(no-tools|client-tool-count)$/.test(code))), text).toBe(true);
  }
  expect(verdict.files.size > 0).toBe(!hasErrors(verdict));
  expect(formatVerdict(verdict, 'pretty')).toMatch(/warnings?\.\n$/);
  return verdict;
}
