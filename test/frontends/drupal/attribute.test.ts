import { expect, test } from 'vitest';
import { checkPlugin, ENABLED, GUARDED, MODULE } from './site.js';

const SHARED = `${MODULE}/src/Shared.php`;
const shared = (members) => ({ [SHARED]: `<?php namespace Drupal\\acme;\nclass Shared {\n${members}\n}` });

test.each([
  ["label: t('Ping')", "definition-invalid: t('Ping')", /refuses a call/],
  ['label: static::NAME', 'definition-invalid: static', /refuses `static`/],
  [`inputSchema: ['not' => ["$ref" => '#']]`, 'definition-invalid: "$ref"', /`\$` starts a variable/],
  ['openWorld: TRUE, openWorld: TRUE', 'definition-invalid: openWorld', /given twice/],
  ["'late'", "definition-invalid: 'late'", /positional argument after a named one/],
  ['label: self::NAME', 'definition-invalid: self::NAME', /has no constant `NAME`/],
  ['label: Gone::NAME', 'value-not-static: Gone', /`Gone` is not imported/],
  ['label: \\Far\\Away::NAME', 'value-not-static: \\Far\\Away', /Away` was not found/],
  ['label: SITE_NAME', 'value-not-static: SITE_NAME', /not declared in this file/],
  ["label: 'a' + 'b'", "definition-invalid: 'a' + 'b'", /cannot apply `\+`/],
  ["label: ['a'][1]", "definition-invalid: ['a'][1]", /no element `1`/],
  ['label: new Markup\\TranslatableMarkup("a")', 'definition-invalid: Markup\\TranslatableMarkup', /no class/],
  ["inputSchema: ['not' => new stdClass()]", 'definition-invalid: stdClass', /not imported/],
  ["inputSchema: ['not' => new \\DateTime()]", 'definition-invalid: new \\DateTime()', /no JSON form/],
  ["inputSchema: ['maximum' => INF]", 'definition-invalid: INF', /cannot carry/],
  ["inputSchema: ['properties' => (object) []]", 'php-version: (object) []', /needs PHP 8.5/],
  ['readonly: TRUE', 'attribute-argument-unknown: readonly', /no argument `readonly`/],
  ['readOnly: TRUE', 'hints-suspect: TRUE', /also destructive/],
])('%s', async (args, mark, message) => {
  const { marks, diagnostics } = await checkPlugin({ args });
  expect(marks).toEqual([mark]);
  expect(diagnostics[0].message).toMatch(message);
});

test('every unknown value in a schema is reported in one run', async () => {
  const { marks } = await checkPlugin({ args: "inputSchema: ['title' => A, 'properties' => ['x' => B, ...C]]" });
  expect(marks).toEqual(['value-not-static: A', 'value-not-static: B', 'value-not-static: C']);
});

test('a mistake in a schema is marked in the file of the constant that holds it', async () => {
  const args = "inputSchema: ['type' => 'object', 'properties' => ['a' => []] + [...\\Drupal\\acme\\Shared::ALL['x']]]";
  const { marks, diagnostics } = await checkPlugin(
    { args },
    shared("const ALL = ['x' => ['n' => ['type' => self::KIND]]];\nconst KIND = 'int';"),
  );
  expect(marks).toEqual(["schema-invalid: 'int'"]);
  expect(diagnostics[0]).toMatchObject({ file: SHARED, line: 4 });
});

test.each([
  ["private const A = 'a';", 'definition-invalid: \\Drupal\\acme\\Shared::A'],
  ['const A = new \\stdClass();', 'definition-invalid: new \\stdClass()'],
  ['const A = ;', 'value-not-static: \\Drupal\\acme\\Shared'],
])('a constant that PHP would not give: %s', async (members, mark) => {
  expect((await checkPlugin({ args: 'label: \\Drupal\\acme\\Shared::A' }, shared(members))).marks).toEqual([mark]);
});

test('`[]` is an object only where a schema or a map belongs', async () => {
  const body = `${ENABLED} ${GUARDED} const NONE = [];`;
  const properties = `'items' => self::NONE, 'required' => [],
    'list' => ['type' => 'array', 'items' => self::NONE, 'default' => self::NONE],
    'map' => ['type' => 'object', 'properties' => [], 'additionalProperties' => [], 'required' => [], 'anyOf' => [[]]]`;
  const { marks, tools } = await checkPlugin({ body, args: `inputSchema: ['properties' => [${properties}]]` });
  expect(marks).toEqual([]);
  expect(tools[0].definition.fields.inputSchema.properties).toEqual({
    items: {},
    required: {},
    list: { type: 'array', items: {}, default: [] },
    map: { type: 'object', properties: {}, additionalProperties: {}, required: [], anyOf: [{}] },
  });
});

test("without schemas, a plugin has Drupal's defaults", async () => {
  const { tools } = await checkPlugin({
    args: 'outputSchema: NULL, deriver: NULL, module_dependencies: [\\Far\\Unread::X]',
  });
  expect(tools[0].inputSchema).toEqual({ type: 'object', properties: {} });
  expect(tools[0].outputSchema).toBeUndefined();
  expect(tools[0].provider).toEqual({ kind: 'upstream', upstream: 'site', remoteName: 'ping' });
});

test('`[]` as the value of an object is `{}`', async () => {
  const samples = "'default' => [], 'examples' => [[]]";
  const properties = `['map' => ['type' => ['object', 'null'], ${samples}], 'list' => ['type' => 'array', ${samples}]]`;
  const { marks, tools } = await checkPlugin({ args: `inputSchema: ['properties' => ${properties}]` });
  expect(marks).toEqual([]);
  expect(tools[0].inputSchema.properties).toEqual({
    map: { type: ['object', 'null'], default: {}, examples: [{}] },
    list: { type: 'array', default: [], examples: [[]] },
  });
});
