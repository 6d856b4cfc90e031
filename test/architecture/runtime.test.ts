import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../support/project.js';
import { between, loadedBy, packagesOf } from './imports.js';

/** A part imports only from the rows above its own, even for types or on first use, so there can be no circle. */
const LAYERS = [
  ['authoring'],
  ['shared'],
  ['client', 'identity', 'validation'],
  ['store', 'catalog'],
  ['call', 'providers'],
  ['core', 'operations'],
  ['transports', 'features', 'console'],
  ['gateway.ts'],
  ['node', 'index.ts', 'testing.ts'],
];

const partOf = (file) => /^runtime\/([^/]+)/.exec(file)?.[1];
const layerOf = (file) => LAYERS.findIndex((parts) => parts.includes(partOf(file)));
const within = between(/^runtime\//, /^runtime\//);
const sourceOf = (file) => readFileSync(join(repository, file), 'utf8');

test('every part has a layer, and imports only from earlier layers', () => {
  expect(within.flatMap(({ from, to }) => [from, to]).filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(within.filter(({ from, to }) => partOf(from) !== partOf(to) && layerOf(to) >= layerOf(from))).toEqual([]);
});

test('a feature may build on the tools feature, and on no other', () => {
  const featureOf = (file) => /^runtime\/features\/([^/]+)/.exec(file)?.[1];
  const crossing = within.filter(
    ({ from, to }) => featureOf(from) && featureOf(to) && featureOf(from) !== featureOf(to),
  );
  expect([...new Set(crossing.map(({ to }) => featureOf(to)))]).toEqual(['tools']);
});

test('identity, the catalog, the chain, the core and the transports know nothing of tools', () => {
  const files = new Set(between(/^runtime\/(identity|catalog|call|core|transports)\//, /./).map(({ from }) => from));
  const toolWords = /RegistryTool|ToolResult|ToolEntry|\.tools\b|'tools\/|\.provider\b/;
  expect(files.size).toBeGreaterThan(0);
  expect([...files].filter((file) => toolWords.test(sourceOf(file)))).toEqual([]);
});

test('importing the runtime loads at most 3,000 lines', () => {
  const files = loadedBy('runtime/index.ts').filter((name) => name.endsWith('.ts'));
  expect(files).toContain('runtime/call/chain.ts');
  expect(files.map(sourceOf).join('').split('\n').length).toBeLessThanOrEqual(3000);
});

test('the runtime imports the generator only for tools that came without their code for defaults and pruning', () => {
  expect(between(/^generator\//, /^runtime\//).length).toBeGreaterThan(0);
  const onDemand = 'generator/emit/validators/on-demand.ts';
  expect(between(/^runtime\//, /^generator\//)).toEqual([
    { from: 'runtime/validation/load.ts', to: onDemand, isEager: false },
  ]);
  expect(packagesOf(onDemand).filter((name) => !/^(ajv|fastest-levenshtein)/.test(name))).toEqual([]);
  expect(loadedBy(onDemand).filter((name) => /^node:(fs|module)/.test(name))).toEqual([]);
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

test('importing the runtime loads no package', () => {
  expect(packagesOf('runtime/index.ts')).toEqual([]);
});

test('sign-in loads no package but jose, and nothing of Node', () => {
  const loaded = loadedBy('runtime/features/sign-in/sign-in.ts');
  expect(loaded).toContain('runtime/identity/tokens/claims.ts');
  expect(loaded.filter((name) => !name.startsWith('runtime/'))).toEqual(['jose']);
});
