import { expect, test } from 'vitest';
import { BASICS, compileFiles, IMPORTS } from '../../support/compile.js';

async function compiled(head, execute, types = ['node']) {
  const { entries, problems } = await compileFiles({
    'tsconfig.json': { compilerOptions: { module: 'nodenext', lib: ['es2023'], types } },
    'tools/a.ts': `${IMPORTS}${head}\nexport default defineTool({ id: 'a', ${BASICS}, ${execute} });`,
  });
  return { schema: entries[0]?.inputSchema, codes: problems().map(({ code }) => code) };
}

test.each([
  ['a global', '', 'Extract<BufferEncoding, `utf${string}`>', 'utf8'],
  ['a namespace', '', 'NodeJS.Platform', 'linux'],
  ['a module', "import type { RmOptions } from 'node:fs';", 'keyof RmOptions', 'recursive'],
])("a type from %s of Node's is read", async (_, head, type, member) => {
  const { schema } = await compiled(head, `execute: (input: { it: ${type} }): string => input.it + '!'`);
  expect(schema.properties.it.enum).toContain(member);
});

test("a check that looks into a handler's body sees Node's types", async () => {
  expect((await compiled('', "execute: () => fetch('https://example.com')")).codes).toContain('type-unsupported');
  const copied = "execute: (): unknown => structuredClone({ content: [{ type: 'text', text: 'x' }] })";
  expect((await compiled('', copied)).codes).toContain('result-ambiguous');
});

test("a definition that needs none of Node's types is the same without them", async () => {
  const parts = ["import { EOL } from 'node:os';", 'execute: (input: { it: number }): string => `${input.it}${EOL}`'];
  const withThem = await compiled(...parts);
  expect(withThem.schema.properties).toEqual({ it: { type: 'number' } });
  expect(await compiled(...parts, [])).toEqual(withThem);
});
