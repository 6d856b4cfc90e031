import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { diffCatalogs } from '../../generator/commands/diff/diff.js';
import { toSubset } from '../../generator/schema/subsets.js';
import { walkSchema } from '../../generator/schema/walk.js';
import { BASICS, compileFiles, IMPORTS, LEAN } from '../support/compile.js';
import { ERAS, textOf } from '../support/mcp.js';
import { createProject } from '../support/project.js';
import { choosers, likelyValue, oracle, randomDocument } from '../support/random-schemas.js';
import { serveProject } from '../support/serve.js';

const GEMINI_FIELDS =
  `type format title description nullable enum default example anyOf items minItems maxItems properties
  required minProperties maxProperties minLength maxLength pattern minimum maximum`.split(/\s+/);
const nodesOf = (schema) => walkSchema(schema).map(([node]) => node);
const translate = (schema, subset) => toSubset(schema, subset, { translatesValues: true });

const REFUSED = {
  gemini: (node) =>
    Object.keys(node).some((keyword) => !GEMINI_FIELDS.includes(keyword)) ||
    Array.isArray(node.type) ||
    node.enum?.some((member) => typeof member !== 'string' || member === ''),
  'openai-strict': (node) =>
    ['oneOf', 'not', 'prefixItems', 'uniqueItems', 'propertyNames'].some((keyword) => keyword in node) ||
    ('$ref' in node && Object.keys(node).length > 1) ||
    node.format === 'uri',
};

test.each([
  [
    { type: 'integer', exclusiveMinimum: -1, exclusiveMaximum: 9.5 },
    { type: 'integer', minimum: 0, maximum: 9 },
  ],
  [
    { type: 'number', description: 'A rate.', exclusiveMinimum: 0 },
    { type: 'number', description: 'A rate.\nAlso: {"exclusiveMinimum":0}', minimum: 0 },
  ],
  [{ const: 'a' }, { type: 'string', enum: ['a'] }],
  [{ enum: [1, 2] }, { type: 'integer', description: 'Also: {"enum":[1,2]}' }],
  [
    { type: ['string', 'null'], enum: ['a', null] },
    { type: 'string', enum: ['a'], nullable: true },
  ],
  [{ type: ['string', 'number'] }, { anyOf: [{ type: 'string' }, { type: 'number' }] }],
  [
    { type: 'object', propertyNames: { type: 'string' }, additionalProperties: { type: 'number' } },
    { type: 'object', description: 'Also: {"additionalProperties":{"type":"number"}}' },
  ],
  [
    {
      properties: { oneOf: { type: 'string', 'x-mcp-header': 'A' } },
      default: { oneOf: 'a' },
      additionalProperties: false,
    },
    { properties: { oneOf: { type: 'string', 'x-mcp-header': 'A' } }, default: { oneOf: 'a' } },
  ],
])('for Gemini, %j is %j', (schema, listed) => expect(translate(schema, 'gemini')).toEqual(listed));

test.each(Object.keys(REFUSED))(
  'the form for %s has nothing that it refuses, and admits what the original does',
  (subset) => {
    let admitted = 0;
    const holds = fc.property(choosers, (choose) => {
      const original = randomDocument(choose);
      const text = JSON.stringify(original);
      // Gemini has no recursion. Strict mode closes objects, so it cannot offer keys by pattern.
      if (text.includes(subset === 'gemini' ? '"$' : 'patternProperties')) return;
      const listed = toSubset(original, subset, { translatesValues: subset === 'gemini' });
      expect(JSON.stringify(original)).toBe(text);
      expect(nodesOf(listed).filter(REFUSED[subset])).toEqual([]);
      const [wasValid, isValid] = [original, listed].map(oracle());
      const values = Array.from({ length: 40 }, () => likelyValue(choose, original, original)).filter((it) =>
        wasValid(it),
      );
      admitted += values.length;
      // Gemini's `nullable` stands for the `null` of an enum, where Ajv wants both.
      const lost = values.find(
        (value) => !isValid(value) && !(/null/.test(JSON.stringify(value)) && text.includes('enum')),
      );
      if (lost !== undefined) expect.fail(JSON.stringify({ original, listed, lost }));
    });
    fc.assert(holds, { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 300) });
    expect(admitted).toBeGreaterThan(1000);
  },
);

describe('in a project', () => {
  const filesOf = (clients, more = '', bound = 0) => ({
    ...LEAN,
    'toolwright.config.json': { clients, search: true, deliveryKey: '_delivery' },
    'tools/a.ts': `${IMPORTS}import { z } from 'zod';
      interface Tree { /** Below it. */ child: Tree | null }
      const shape = z.discriminatedUnion('kind', [
        z.object({ kind: z.literal('dot') }),
        z.strictObject({ kind: z.literal('disc'), radius: z.number().gt(${bound}) }),
      ]);
      const inputSchema = z.strictObject({ shape, at: z.tuple([z.string(), z.int()]), link: z.url().nullable() });
      export const draw = defineTool({ id: 'draw', ${BASICS}, inputSchema, execute: () => 'drawn' });
      export const typed = defineTool({ id: 'typed', ${BASICS}, execute: (_: { n: 1 | 2; s: string | null; k: 'a' }) => 'ok' });
      export const either = defineTool({ id: 'either', ${BASICS}, execute: (_: { pet: { cat: string } | { dog: string } | null }) => 'ok' });
      export const far = defineTool({ id: 'far', ${BASICS}, device: 'd', delivery: 'both', execute: () => '' });
      ${more}`,
  });
  const tree = `export const tree = defineTool({ id: 'tree', ${BASICS}, execute: (_: { /** The top. */ top: Tree }) => '' });`;
  const good = { shape: { kind: 'disc', radius: 1 }, at: ['a', 1], link: null };

  test.each([
    ['gemini', ''],
    ['openai-strict', tree],
  ])('%s accepts every listed tool, and calls are checked against the original', async (subset, more) => {
    const { connect } = await serveProject(createProject(filesOf([subset], more)));
    for (const era of ERAS) {
      const client = await connect(era);
      const listed = await client.list();
      expect(listed.map(({ name }) => name)).toEqual(
        expect.arrayContaining(['far', 'tb_search', 'tb_device_operations']),
      );
      const nodes = listed.flatMap(({ inputSchema }) => nodesOf(inputSchema));
      expect(nodes.filter(REFUSED[subset])).toEqual([]);
      for (const { type, properties = {}, required = [], additionalProperties } of subset === 'gemini' ? [] : nodes) {
        if ([type].flat().includes('object'))
          expect([required.toSorted(), additionalProperties]).toEqual([Object.keys(properties).sort(), false]);
      }

      const answer = async (name, input) => textOf(await client.call(name, input));
      expect(await answer('draw', good)).toBe('drawn');
      for (const bad of [{ extra: 1 }, { shape: { kind: 'disc', radius: 0 } }, { at: [1, 'a'] }, { link: 'no' }]) {
        expect(await answer('draw', { ...good, ...bad })).toMatch(/^invalid_argument/);
      }
      expect(await answer('typed', { n: 3, s: null, k: 'a' })).toMatch(/^invalid_argument: `n`/);
      expect(await answer('either', { pet: { dog: 'Rex' } })).toBe('ok');
      expect(await answer('tb_help', { extra: 1 })).toMatch(/^invalid_argument/);
      expect(await answer('tb_list_nodes', { path: null, depth: null })).toContain('draw');
      expect(await answer('far', { _delivery: null })).toBe(await answer('far', {}));
    }
  });

  test('an object that does take other keys is still refused for strict mode', async () => {
    const open = `export const open = defineTool({ id: 'open', ${BASICS}, inputSchema: z.looseObject({}), execute: () => '' });`;
    const { diagnostics } = await compileFiles(filesOf(['openai-strict'], open));
    expect(diagnostics).toMatchObject([{ code: 'client-strict-schema', message: expect.stringContaining('is open') }]);
  });

  test('only the listing depends on the client, so diff sees every real change and no other', async () => {
    const { files: plain } = await compileFiles(filesOf(undefined));
    const { files: gemini } = await compileFiles(filesOf(['gemini']));
    const { files: narrowed } = await compileFiles(filesOf(['gemini'], '', 5));
    expect([...plain.values()].join()).not.toMatch(/listedSchema|schemaSubset/);
    expect([...plain.keys()].filter((name) => plain.get(name) !== gemini.get(name))).toEqual([
      'registry.ts',
      'catalog.json',
    ]);
    const diff = (...pair) => diffCatalogs(...pair.map((files) => JSON.parse(files.get('catalog.json'))));
    expect(diff(plain, gemini).changes).toEqual([]);
    expect(diff(gemini, narrowed).compatible).toBe(false);
  });
});
