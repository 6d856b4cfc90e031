import { expect, test } from 'vitest';
import { z } from 'zod';
import { backtrackingPart } from '../../../generator/kinds/tool/rules/backtracking.js';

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
