import { expect, test } from 'vitest';
import { z } from 'zod';
import { backtrackingPart, polynomialPart } from '../../generator/schema/backtracking.js';
import { compileFiles, MANIFEST } from '../support/compile.js';

test.each([
  ['^(a+)+$', '(a+)+'],
  ['^id-(\\w+\\s?)*$', '(\\w+\\s?)*'],
  ['^([a-zA-Z0-9]+[._-]?)+@x$', '([a-zA-Z0-9]+[._-]?)+'],
  ['^(.*,)*x$', '(.*,)*'],
  ['^(x+x+)+y', '(x+x+)+'],
  ['^(a|a)*$', '(a|a)*'],
  ['^(a|aa)+$', '(a|aa)+'],
  ['^(?:\\d|\\w)+$', '(?:\\d|\\w)+'],
  ['^(a|b|ab)*$', '(a|b|ab)*'],
  ['^(.|\\s)*x', '(.|\\s)*'],
  ['^(\\w{1,5})+$', '(\\w{1,5})+'],
  ['^x(?:y((ab)+)+)?$', '((ab)+)+'],
  ['^(a+){2,30}$', '(a+){2,30}'],
])('%s backtracks in %s', (pattern, part) => {
  expect(backtrackingPart(pattern)).toBe(part);
});

const zodPatterns = [z.email(), z.uuid(), z.ipv6(), z.base64(), z.hostname(), z.iso.datetime(), z.iso.duration()];

test.each([
  ...zodPatterns.map((schema) => z.toJSONSchema(schema).pattern),
  '^[a-z0-9]+(?:-[a-z0-9]+)*$',
  '^\\d+(\\.\\d+)*$',
  '^(/[^/]+)+$',
  '^(\\w+\\s)*\\w+$',
  '^([a-z0-9]([a-z0-9-]*[a-z0-9])?\\.)+[a-z]{2,}$',
  '^\\p{L}+( \\p{L}+)*$',
  '^"(?:[^"\\\\]|\\\\.)*"$',
  '^(?:%[0-9A-F]{2}|[a-z0-9])+$',
  '^(\\d{1,3}\\.?){4}$',
  '^((?!\\.\\.).)*$',
  '^(.)(\\1)+$',
  '^(.|\\n)*$',
  '(a+)+',
  '(a|a)*',
])('%s is fine', (pattern) => {
  expect(backtrackingPart(pattern)).toBeUndefined();
});

test.each([
  ['^\\S+@\\S+\\.\\S+$', 3],
  ['^\\d+\\.?\\d*$', 2],
  ['\\s+$', 2],
  ['^a|[a-z]+@', 2],
  ['[a-z]+', undefined],
  ['^a+b+$', undefined],
  ['^[a-z]+(-[a-z]+)*$', undefined],
])('%s takes time of the degree %s', (pattern, degree) => {
  expect(polynomialPart(pattern)?.degree).toBe(degree);
});

test('a polynomial pattern draws a warning in an input, unless its maxLength makes it harmless', async () => {
  const email = { type: 'string', pattern: '^\\S+@\\S+\\.\\S+$' };
  const tool = (id, field, it) => ({
    [`tools/${id}.tool.json`]: {
      ...MANIFEST,
      id,
      http: { method: 'POST', url: 'https://example.com/' },
      [field]: { type: 'object', properties: { it } },
    },
  });
  const { diagnostics } = await compileFiles({
    ...tool('endless', 'inputSchema', email),
    ...tool('long', 'inputSchema', { ...email, maxLength: 5000 }),
    ...tool('short', 'inputSchema', { ...email, maxLength: 254 }),
    ...tool('result', 'outputSchema', email),
  });
  const warning = { code: 'pattern-slow', severity: 'warning', hint: expect.stringContaining('`maxLength` of 464') };
  expect(diagnostics).toMatchObject(['endless', 'long'].map((id) => ({ ...warning, file: `tools/${id}.tool.json` })));
});
