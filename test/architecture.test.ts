import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from './support/project.js';

const imports = ['generator', 'runtime']
  .flatMap((top) => readdirSync(join(repository, top), { recursive: true }).map((name) => `${top}/${name}`))
  .filter((file) => file.endsWith('.ts'))
  .flatMap((from) =>
    [
      ...readFileSync(join(repository, from), 'utf8').matchAll(
        /^(?:import|export)( type)?[^;'=]*? from '(.*?)'|\bimport\('(.*?)'\)/gm,
      ),
    ].map(([, isType, fixed, dynamic]) => {
      const specifier = fixed ?? dynamic;
      const to = specifier.startsWith('.')
        ? relative(repository, join(repository, dirname(from), specifier)).replace(/\.js$/, '.ts')
        : specifier;
      return { from, to, isEager: !isType && !dynamic };
    }),
  );

const between = (from, to) => imports.filter((edge) => from.test(edge.from) && to.test(edge.to));

function loadedBy(entry) {
  const loaded = new Set([entry]);
  for (const file of loaded) for (const { from, to, isEager } of imports) if (from === file && isEager) loaded.add(to);
  return [...loaded];
}

const packagesOf = (entry) => loadedBy(entry).filter((name) => !/^(node:|.*\.ts$)/.test(name));

test('the runtime never imports the generator', () => {
  expect(between(/^generator\//, /^runtime\//).length).toBeGreaterThan(0);
  expect(between(/^runtime\//, /^generator\//)).toEqual([]);
});

test('front ends, lowering, checks and emitters meet only in the model', () => {
  const phase = (file) => /^generator\/(frontends\/[a-z]+(?=\/)|lower|check|emit)\//.exec(file)?.[1];
  expect(imports.filter(({ from, to }) => phase(from) && phase(to) && phase(from) !== phase(to))).toEqual([]);
  expect(
    between(/^generator\/(model|schema|source|diagnostics|config)\//, /^generator\/(frontends|lower|check|emit|cli)\//),
  ).toEqual([]);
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
  expect(
    packagesOf('generator/compile.ts').filter((name) => /ts-morph|compiler\.cjs|php-parser|handlebars/.test(name)),
  ).toEqual([]);
  expect(
    packagesOf('generator/cli/main.ts').filter((name) => /ts-morph|compiler\.cjs|yaml|esbuild|handlebars/.test(name)),
  ).toEqual([]);
});
