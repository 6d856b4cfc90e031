import { describe, expect, test } from 'vitest';
import { Compiler } from '../../../generator/compile.js';
import { portabilityCodes } from '../../../generator/diagnostics/catalogue/portability.js';
import { MODULE, plugin, TOOLS } from '../../frontends/drupal/site.js';
import { LEAN } from '../../support/compile.js';
import { createProject } from '../../support/project.js';
import { CASES } from './rule-cases.js';

const BASE = {
  id: 'a',
  description: 'A.',
  defaultConfiguration: '{ enabled: true }',
  permission: '[]',
};

/** A manifest with these lines, and whichever required fields they lack. */
function manifest(lines) {
  const missing = Object.entries(BASE).filter(([key]) => !new RegExp(`^${key}:`, 'm').test(lines));
  // Only a device needs a handler, which costs a TypeScript program.
  const provider = /^device:/m.test(lines)
    ? 'handler: ../run.ts'
    : 'http: { method: POST, url: "https://example.com" }';
  return [...missing.map(([key, value]) => `${key}: ${value}`), provider, lines].join('\n');
}

/** Each diagnostic, with the source text that it marks. */
async function check(files, config = '', goal = 'emit') {
  const project = createProject({
    ...LEAN,
    'run.ts': 'export default () => "";',
    'toolwright.config.yml': config,
    ...files,
  });
  const { diagnostics, entries: tools } = await new Compiler({ root: project.root }).run(goal);
  const found = diagnostics.map((it) => ({
    ...it,
    marked:
      it.file &&
      project
        .read(it.file)
        .split('\n')
        [it.line - 1].slice(it.column - 1, it.endColumn - 1),
  }));
  return Object.assign(found, { tools });
}

const checkManifest = (lines, config) => check({ 'tools/a.tool.yml': manifest(lines.replace(/[«»]/g, '')) }, config);
const codes = (found) => found.map(({ code }) => code);
const numbered = (length, lines = '') =>
  Array.from({ length }, (_, index) => manifest(`id: t${index}\n${lines}`)).join('\n---\n');

describe.each(CASES)('$code: $says', ({ code, clients, trips, nearMiss, says, severity }) => {
  const config = `clients: [${clients ?? ''}]`;

  test('is reported at its cause', async () => {
    const found = await checkManifest(trips, config);
    const [before, marked] = trips.split(/[«»]/);
    expect([...found]).toMatchObject([
      {
        code,
        severity: severity ?? portabilityCodes[code].severity,
        message: expect.stringContaining(says),
        column: before.split('\n').at(-1).length + 1,
        marked,
      },
    ]);
    if (clients) expect(codes(await checkManifest(trips, 'clients: []'))).toEqual([]);
  });

  test('spares the near miss', async () => {
    expect(codes(await checkManifest(nearMiss, config))).toEqual([]);
  });
});

test('every rule has a case', () => {
  const covered = new Set([...CASES.map(({ code }) => code), 'client-tool-count']);
  expect([...covered].sort()).toEqual(Object.keys(portabilityCodes).sort());
});

test("the count of tools includes the gateway's own, and a compact listing ends it", async () => {
  const listing = (length, config) => check({ 'tools/all.tool.yml': numbered(length) }, config, 'check');
  expect([...(await listing(127))]).toMatchObject([
    { code: 'client-tool-count', severity: 'warning', message: expect.stringContaining('128 for OpenAI and VS Code') },
  ]);
  expect(codes(await listing(126))).toEqual([]);
  expect(codes(await listing(126, 'search: true'))).toEqual(['client-tool-count']);
  expect(codes(await listing(127, 'listing: compact'))).toEqual([]);
  expect(codes(await listing(128, 'controlTools: false'))).toEqual([]);
  expect(codes(await listing(127, 'clients: [gemini]'))).toEqual([]);
  expect(codes(await listing(511, 'clients: [gemini]'))).toEqual(['client-tool-count']);
});

test('the default delivery key draws one warning for the project, and a bad one of its own an error', async () => {
  const devices = (config) => check({ 'tools/all.tool.yml': numbered(3, 'device: d\ndelivery: both') }, config);
  expect([...(await devices())]).toMatchObject([
    { code: 'client-property-key', severity: 'warning', hint: expect.stringContaining('deliveryKey: _delivery') },
  ]);
  expect(codes(await devices('deliveryKey: _delivery'))).toEqual([]);
  expect([...(await devices('deliveryKey: "@via"'))]).toMatchObject([{ severity: 'error', marked: '"@via"' }]);
});

test('`clients` selects a rule, and `rules` tunes it or excuses a tool', async () => {
  const files = { 'tools/all.tool.yml': numbered(2, 'inputSchema: { properties: { x: { type: array } } }') };
  const levels = async (config) => (await check(files, config)).map(({ severity }) => severity);
  expect(await levels('')).toEqual(['error', 'error']);
  expect(await levels('clients: [anthropic]')).toEqual([]);
  expect(await levels('rules: { client-array-items: off }')).toEqual([]);
  expect(await levels('rules: { client-array-items: { level: warning, except: [t0] } }')).toEqual(['warning']);
});

test('a property named like a keyword is a property, and data is data', async () => {
  const data = '{ type: array, anyOf: [], maxLenght: 1, minimum: 2, maximum: 1, pattern: "(?=(a+)+$)" }';
  const found = await checkManifest(`inputSchema:
  properties:
    anyOf: { type: string }
    x-mcp-header: { type: string }
    requird: { type: object, properties: { type: { const: array }, const: { type: string } } }
    items: { type: object, default: ${data}, enum: [${data}], examples: [${data}] }`);
  expect(codes(found)).toEqual([]);
});

test("an invisible character in a node's description is found in the configuration", async () => {
  const found = await checkManifest('id: n/a', 'nodes: { n: "x\\u2066" }');
  expect([...found]).toMatchObject([{ code: 'text-invisible', file: 'toolwright.config.yml', marked: '"x\\u2066"' }]);
});

test.each([
  ['instructions: "x\\u2066"', 'text-invisible', '"x\\u2066"'],
  [`instructions: ${'a'.repeat(2049)}`, 'client-description-length', 'a'.repeat(2049)],
  ['clients: [openai-strict, gemini]', 'client-subset-keyword', 'gemini'],
  ['{ clients: [openai-strict], listing: compact }', 'client-subset-keyword', 'compact'],
])('a setting that a client cannot take is a warning in the configuration (%#)', async (config, code, marked) => {
  expect([...(await checkManifest('', config))]).toMatchObject([{ code, severity: 'warning', marked }]);
});

describe('what no rule needs to find', () => {
  test('is rewritten', async () => {
    const found = await checkManifest(`id: 1-a.b/c
inputSchema: { $schema: "http://json-schema.org/draft-04/schema#" }
outputSchema:
  $schema: "http://json-schema.org/draft-07/schema#"
  $id: "urn:a"
  properties: { any: true, pair: { items: [{ $ref: "#/definitions/n" }] } }
  definitions: { n: { type: number } }`);
    expect(codes(found)).toEqual([]);
    const [{ wireName, inputSchema, outputSchema }] = found.tools;
    expect({ wireName, inputSchema, outputSchema }).toEqual({
      wireName: 't_1_a_b__c',
      inputSchema: { type: 'object', properties: {} },
      outputSchema: { type: 'object', properties: { any: {}, pair: { prefixItems: [{ type: 'number' }] } } },
    });
  });

  test.each([
    ['wireName: a/b', 'name-invalid'],
    ['outputSchema: { type: string }', 'schema-invalid'],
    ['outputSchema: { properties: { x: { items: [{}] } } }', 'schema-invalid'],
    ['outputSchema: { properties: { x: { exclusiveMinimum: true } } }', 'schema-invalid'],
    ['outputSchema: { properties: { x: { $ref: "#/$defs/gone" } } }', 'schema-invalid'],
    ['outputSchema: { properties: { x: { pattern: a\\_b } } }', 'schema-invalid'],
  ])('or is refused: %s', async (lines, code) => {
    expect(codes(await checkManifest(lines))).toEqual([code]);
  });
});

describe('in TypeScript', () => {
  const tool = (id, rest) =>
    `export const ${id} = defineTool({ id: '${id}', description: 'A.', enabled: true, permission: [], ${rest} });`;
  const source = (...lines) => ({ 'tools/a.ts': ["import { defineTool } from 'toolwright';", ...lines].join('\n') });

  test('a finding points into a shared type, once, and into a written schema', async () => {
    const found = await check(
      source(
        "interface Input { 'a b': string; deep: { list: {",
        '/** @minimum 9 @maximum 1 */ n: number }[] } }',
        tool('one', "execute: (_: Input) => ''"),
        tool('two', "execute: (_: Input) => ''"),
        tool('three', "inputSchema: { properties: { x: { type: 'string', maxLenght: 1 } } }, execute: () => ''"),
      ),
    );
    expect([...found]).toMatchObject([
      { code: 'client-property-key', line: 2, marked: "'a b'" },
      { code: 'schema-bounds-crossed', line: 3 },
      { code: 'schema-keyword-unknown', line: 6, marked: 'maxLenght' },
    ]);
  });

  test('ordinary types and Zod schemas draw only the warning that `unknown` deserves', async () => {
    const found = await check(
      source(
        "import { z } from 'zod';",
        `interface Ordinary { a: string | null; b?: number | string[]; c: [string, number]; d: Record<string, number>;
          e: { kind: 'x' } | { kind: 'y'; n: number }; f: unknown[]; g: { deep: unknown }; tree: { root: Tree } }`,
        'interface Tree { children: Tree[] }',
        tool('typed', 'execute: (input: Ordinary): Ordinary => input'),
        `const inputSchema = z.object({ a: z.string().nullable(), b: z.union([z.number(), z.array(z.string())]),
          c: z.tuple([z.string(), z.number()]), d: z.record(z.string(), z.number()), e: z.email(), f: z.unknown(),
          g: z.enum(['x', 'y']).default('x'), h: z.int().min(1).max(9).default(3) });`,
        tool('zod', "inputSchema, execute: () => ''"),
      ),
    );
    expect(codes(found)).toEqual(['client-untyped-property']);
  });
});

test('in PHP, a finding points at the array entry', async () => {
  const args =
    "inputSchema: ['properties' => ['a' => ['type' => 'object', 'properties' => ['b' => ['type' => 'array']]]]]";
  const found = await check(
    { [`${MODULE}/acme.info.yml`]: 'name: Acme', [`${TOOLS}/Ping.php`]: plugin({ args }) },
    '{ sources: [{ path: web, upstream: site }], upstreams: { site: { command: [drush] } } }',
  );
  expect([...found]).toMatchObject([{ code: 'client-array-items', file: `${TOOLS}/Ping.php`, marked: "'array'" }]);
});

test.each([
  ['{ type: string, min: 1 }', 'Did you mean `minLength`?'],
  ['{ type: array, items: {}, maxLength: 1 }', 'Did you mean `maxItems`?'],
  ['{ type: integer, maxLength: 1 }', 'Did you mean `maximum`?'],
  ['{ type: object, name: { type: string } }', 'If it is a property, move it into `properties`.'],
  ['{ type: object, additionalProperty: { type: string } }', 'Did you mean `additionalProperties`?'],
])('the fix for %s suits its type', async (schema, hint) => {
  const found = await checkManifest(`inputSchema: { properties: { x: ${schema} } }`);
  expect(found.map((diagnostic) => diagnostic.hint)).toEqual([hint]);
});
