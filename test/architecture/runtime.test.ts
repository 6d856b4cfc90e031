import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/project.js';
import { between, loadedBy, packagesOf } from './imports.js';

test('the runtime never imports the generator', () => {
  expect(between(/^generator\//, /^runtime\//).length).toBeGreaterThan(0);
  expect(between(/^runtime\//, /^generator\//)).toEqual([]);
});

test('what authors and client programs import has no dependencies', () => {
  expect(loadedBy('runtime/authoring/index.ts').filter((name) => !name.startsWith('runtime/authoring/'))).toEqual([]);
  expect(loadedBy('runtime/client/index.ts').filter((name) => !name.startsWith('runtime/'))).toEqual([]);
});

test("the public declarations make a user's type check read no other package", () => {
  const files = new Set(
    ['index', 'testing', 'authoring/index', 'client/index'].map((name) => `lib/runtime/${name}.js`),
  );
  for (const file of files) {
    const text = file.startsWith('lib/') ? readFileSync(join(repository, file.replace(/js$/, 'd.ts')), 'utf8') : '';
    for (const [, name] of text.matchAll(/ from '(.*?)'/g))
      files.add(name.startsWith('.') ? join(dirname(file), name) : name);
  }
  expect([...files].filter((name) => !/^(lib\/|node:)/.test(name))).toEqual([]);
});

test('optional parts load only when they are used', () => {
  expect(packagesOf('runtime/index.ts').filter((name) => /kysely|libsql|^pg|minisearch|sdk/.test(name))).toEqual([]);
});
