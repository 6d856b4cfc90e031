import { expect, test } from 'vitest';
import { generate } from '../../generator/index.js';
import { createTestClient } from '../../runtime/testing.js';
import { importRegistry, LEAN, MANIFEST, typecheck } from '../support/compile.js';
import { createProject } from '../support/project.js';

const TEXTS = [
  '*/ throw new Error("comment") /*',
  '`${globalThis.leaked = true}`',
  '{{> header}} {{{name}}} {{#each tools}}',
  `'); throw 1; // " \\ \\' \\`,
  'one\ntwo\r\nthree\u2028four\u2029',
  '\n// @ts-nocheck\n@ts-expect-error',
  '$text0$ $& $1',
  'require("ajv/dist/runtime/equal").default;',
  '__proto__',
  'constructor',
  'toString',
  '$ref',
  '[k: string]',
  '日本語 🙂',
  '',
];
const DESCRIPTION = `${TEXTS.join('')}\ud800`;
const IDS = [
  '__proto__',
  'constructor',
  'toString',
  'class',
  'tool',
  'Tool',
  'promise',
  'con',
  '1st',
  'a_b',
  'aB',
  'a/constructor',
];

const properties = Object.fromEntries(
  TEXTS.map((text) => [
    text,
    { type: 'string', description: text, title: 'Promise', enum: [text], tsType: 'string; leak()' },
  ]),
);
const schema = {
  type: 'object',
  properties: { ...properties, shape: { const: JSON.parse('{"__proto__":{"$ref":"https://example.com/x"}}') } },
  required: TEXTS,
  additionalProperties: false,
};

test('hostile text reaches the registry, the catalog, the types and the validators as text', async () => {
  const project = createProject({
    ...LEAN,
    'toolwright.config.json': {
      name: TEXTS[0],
      clients: [],
      nodes: Object.fromEntries(TEXTS.map((text, index) => [index ? text : 'a', text])),
      rules: { 'text-invisible': 'off' },
    },
    "tools/it's `a` ${dir} 工具/echo.ts":
      'export default (input: any, gateway: any) => ({ ...input, ...gateway.configuration.extra });',
    "tools/it's `a` ${dir} 工具/all.tool.json": IDS.map((id, index) => ({
      ...MANIFEST,
      id,
      label: TEXTS[index],
      description: DESCRIPTION,
      permission: TEXTS.filter(Boolean),
      defaultConfiguration: { enabled: true, texts: Object.fromEntries(TEXTS.map((text) => [text, text])) },
      inputSchema: schema,
      outputSchema: schema,
      handler: './echo.ts',
    })),
  });
  const { diagnostics } = await generate({ root: project.root });
  expect(diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(await typecheck(project)).toBe('');
  expect(project.read('generated/types.ts')).not.toMatch(/leak\(\)|^ *[/*].*(?<!\\)@ts-/m);

  const registry = await importRegistry(project);
  const catalog = JSON.parse(project.read('generated/catalog.json'));
  expect(registry.name).toBe(TEXTS[0]);
  for (const tools of [registry.tools, catalog.tools]) {
    expect(tools.map(({ path }) => path)).toEqual(IDS.toSorted());
    for (const tool of tools) {
      expect([tool.title, tool.description]).toEqual([TEXTS[IDS.indexOf(tool.path)], DESCRIPTION]);
      expect(JSON.stringify(tool.inputSchema)).toBe(JSON.stringify(schema));
    }
  }
  expect(Object.keys(registry.tools[0].provider.configuration.texts)).toEqual(TEXTS);

  const client = createTestClient(registry);
  const input = Object.fromEntries([...TEXTS.map((text) => [text, text]), ['shape', schema.properties.shape.const]]);
  for (const id of IDS) expect(JSON.stringify(await client.call(id, input))).toBe(JSON.stringify(input));
  for (const key of ['__proto__', 'constructor', 'shape']) {
    const wrong = Object.fromEntries([...Object.entries(input), [key, {}]]);
    await expect(client.call('class', wrong)).rejects.toMatchObject({ code: 'invalid_argument' });
  }
  expect(globalThis.leaked).toBeUndefined();
});
