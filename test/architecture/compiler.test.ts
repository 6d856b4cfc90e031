import { expect, test } from 'vitest';
import { between, foldersOnCircles, imports, packagesOf } from './imports.js';

/** A part imports only from the rows above its own, so the parts of one row never import each other. */
const LAYERS = [
  ['model', 'helpers.ts', 'package-files.ts'],
  ['diagnostics', 'own-cache.ts'],
  ['source', 'schema'],
  ['config'],
  ['frontends', 'lower', 'check', 'emit', 'output', 'compare'],
  ['kinds'],
  ['compile.ts'],
  ['commands'],
  ['cli', 'index.ts'],
];

const partOf = (file) => /^generator\/([^/]+)/.exec(file)?.[1];
const layerOf = (file) => LAYERS.findIndex((parts) => parts.includes(partOf(file)));
const within = between(/^generator\//, /^generator\//);

test('every part has a layer, and imports only from earlier layers', () => {
  expect(within.flatMap(({ from, to }) => [from, to]).filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(within.filter(({ from, to }) => partOf(from) !== partOf(to) && layerOf(to) >= layerOf(from))).toEqual([]);
});

test('no front end imports another', () => {
  const frontEndOf = (file) => /^generator\/frontends\/([^/]+)\//.exec(file)?.[1];
  const crossing = within.filter(({ from, to }) => frontEndOf(from) && frontEndOf(to));
  expect(crossing.filter(({ from, to }) => frontEndOf(from) !== frontEndOf(to))).toEqual([]);
});

test('kinds meet only in their table, and the phases know none of them', () => {
  const kindOf = (file) => /^generator\/kinds\/([^/]+)\//.exec(file)?.[1];
  const intoKinds = within.filter(({ from, to }) => kindOf(to) && kindOf(from) !== kindOf(to));
  expect(intoKinds.filter(({ from }) => !/^generator\/(kinds\/index\.ts|compile\.ts|commands\/)/.test(from))).toEqual(
    [],
  );
});

test('the commands form no circle', () => {
  expect(foldersOnCircles((file) => /^generator\/commands\/([^/]+)/.exec(file)?.[1])).toEqual([]);
});

test('only the commands reach past runtime/shared', () => {
  const fromPhases = imports.filter(({ from }) => /^generator\/(?!commands\/|cli\/)/.test(from));
  const reached = new Set(fromPhases.flatMap(({ to }) => /^runtime\/[^/]+/.exec(to) ?? []));
  expect([...reached]).toEqual(['runtime/shared']);
});

test('large libraries load only when they are used', () => {
  expect(packagesOf('generator/compile.ts').filter((name) => /#typescript|php-parser|handlebars/.test(name))).toEqual(
    [],
  );
  expect(
    packagesOf('generator/cli/main.ts').filter((name) => /#typescript|yaml|esbuild|handlebars/.test(name)),
  ).toEqual([]);
});
