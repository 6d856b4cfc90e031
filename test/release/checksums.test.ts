import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect, test } from 'vitest';
import { frozen, frozenLines, readFrozen } from './frozen.js';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

// If this fails, restore the files from git. What the release wrote cannot change, so neither can these checksums.
test('no frozen file has been changed, added or removed', () => {
  const files = readdirSync(frozen, { recursive: true })
    .filter((name) => !['README.md', 'SHA256SUMS'].includes(name) && statSync(join(frozen, name)).isFile())
    .map((name) => name.replaceAll(sep, '/'))
    .sort();
  expect(files.map((name) => `${sha256(readFileSync(join(frozen, name)))}  ${name}`)).toEqual(
    frozenLines('SHA256SUMS'),
  );
  expect(sha256(readFrozen('SHA256SUMS'))).toBe('4a01c9229e5d85fc87fc3eea737dfe5daeaf48973428d60ecd8db934f142710b');
});
