import { expect, test } from 'vitest';
import { generate } from '../../generator/index.js';
import { BASICS, IMPORTS, LEAN, MANIFEST, typecheck } from '../support/compile.js';
import { createProject } from '../support/project.js';

const inputSchema = {
  properties: { city: { type: 'string' }, days: { type: 'integer', default: 3 }, note: { type: 'string' } },
  required: ['city'],
};
const outputSchema = {
  properties: { tags: { type: 'array', items: { type: 'string' } }, extra: { type: 'object' } },
  required: ['tags'],
};
const schemas = `inputSchema: ${JSON.stringify(inputSchema)}, outputSchema: ${JSON.stringify(outputSchema)}`;

const HANDLERS = {
  exact: ['(input: { city: string; days: number; note?: string })', '({ tags: [input.city] })'],
  frozen: ['(input: { city: string })', "({ tags: ['a'] as const, extra: {} as Extra })"],
  wrong_type: ['(input: { city: number })', '({ tags: [] })'],
  wrong_optional: ['(input: { city: string; note: string })', '({ tags: [] })'],
  wrong_extra: ['(input: { city: string; country: string })', '({ tags: [] })'],
  wrong_result: ['(input: { city: string })', '({ tags: [1] })'],
  wrong_text: ['(input: { city: string })', "'done'"],
};

test('a handler that disagrees with its written schema fails tsc on the registry, in every form', async () => {
  const files = {};
  for (const [name, [parameters, result]] of Object.entries(HANDLERS)) {
    files[`tools/${name}.ts`] = `${IMPORTS}interface Extra { a: number }
      export const object = defineTool({ id: '${name}/object', ${BASICS}, ${schemas}, async execute${parameters} { return ${result}; } });
      @Tool({ id: '${name}/class', description: 'A tool.', permission: [], ${schemas} })
      export class AsClass extends ToolPluginBase {
        override defaultConfiguration() { return { enabled: true }; }
        execute${parameters} { return ${result}; }
      }
      export const plain = ${parameters} => ${result};`;
    const manifest = { ...MANIFEST, inputSchema, outputSchema, handler: `./${name}.ts#plain` };
    files[`tools/${name}.tool.json`] = [
      { ...manifest, id: `${name}/function` },
      { ...manifest, id: `${name}/device`, device: 'lobby' },
    ];
  }
  const project = createProject({ ...LEAN, ...files });
  expect((await generate({ root: project.root })).diagnostics).toEqual([]);

  const errors = await typecheck(project, ['generated/registry.ts']);
  const blamed = [...errors.matchAll(/^(\S+)\((\d+),\d+\): error/gm)].map(([, file, line]) => {
    const above = project.read(file).split('\n').slice(0, Number(line)).join('\n');
    return [...above.matchAll(/path: '(.*)'/g)].at(-1)?.[1] ?? file;
  });
  const wrong = Object.keys(HANDLERS).filter((name) => name.startsWith('wrong'));
  expect(blamed.sort()).toEqual(
    wrong.flatMap((name) => ['class', 'device', 'function', 'object'].map((form) => `${name}/${form}`)).sort(),
  );
});

test.each([
  ['.ts', { allowImportingTsExtensions: true }, "'../tools/a.ts'"],
  ['', { module: 'preserve' }, "'../tools/a'"],
])('importExtension %j', async (importExtension, options, specifier) => {
  const project = createProject({
    ...LEAN,
    'toolwright.config.json': { importExtension },
    'tools/a.ts': `${IMPORTS}export default defineTool({ id: 'a', ${BASICS}, inputSchema: {}, execute() {} });`,
  });
  await generate({ root: project.root });
  expect(project.read('generated/registry.ts')).toContain(`import(${specifier})`);
  expect(await typecheck(project, ['generated'], options)).toBe('');
});
