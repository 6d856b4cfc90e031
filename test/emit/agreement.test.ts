import fc from 'fast-check';
import { expect, test } from 'vitest';
import { generate } from '../../generator/index.js';
import { BASICS, compileFiles, IMPORTS, MANIFEST, typecheck, validatorsOf } from '../support/compile.js';

// A random type, as its TypeScript text and a maker of values that are in it or only just outside.
const scalar = fc.constantFrom('a', 'b', 'c', 0, 1, 2.5, true, false, null, [], ['a'], [1, 'a']);
const leaf = (code, ...values) => fc.constant({ code, values: fc.constantFrom(...values) });
const nearly = ({ values }) => fc.oneof({ arbitrary: values, weight: 6 }, { arbitrary: scalar, weight: 1 });
const { type } = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 3, depthSize: 'large' },
    fc.oneof(
      leaf('string', 'a', 'z'),
      leaf('number', 1, 2.5),
      leaf('boolean', true, false),
      leaf("'a' | 'b'", 'a', 'b'),
      leaf('1 | null', 1, null),
      leaf('true', true),
    ),
    tie('type').map((item) => ({ code: `Array<${item.code}>`, values: fc.array(nearly(item), { maxLength: 2 }) })),
    fc
      .tuple(tie('type'), tie('type'))
      .map(([a, b]) => ({ code: `(${a.code}) | (${b.code})`, values: fc.oneof(a.values, b.values) })),
    fc
      .tuple(tie('type'), tie('type'))
      .map(([a, b]) => ({ code: `[${a.code}, ${b.code}]`, values: fc.tuple(nearly(a), nearly(b)) })),
    tie('type').map((item) => ({
      code: `Record<string, ${item.code}>`,
      values: fc.record({ x: nearly(item), y: nearly(item) }),
    })),
    fc.tuple(tie('type'), tie('type')).map(([a, b]) => ({
      code: `{ x: ${a.code} } & { y?: ${b.code} }`,
      values: fc.record({ x: nearly(a), y: nearly(b) }, { requiredKeys: [] }),
    })),
  ),
}));

test("a value passes the validator exactly when tsc accepts it as the handler's type, and as the generated one", async () => {
  const types = fc.sample(type, { seed: 11, numRuns: 120 });
  const compilation = await compileFiles({
    'tools/all.ts':
      IMPORTS +
      types
        .map(
          ({ code }, index) => `export type T${index} = { it: ${code} };
      export const t${index} = defineTool({ id: 't${index}', ${BASICS}, execute(input: T${index}) {} });`,
        )
        .join('\n'),
  });
  expect(compilation.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  // The same schemas again, written out, so that json-schema-to-typescript makes their types.
  const http = { method: 'GET', url: 'https://example.com/' };
  const written = compilation.tools.map(({ path, inputSchema }) => ({
    ...MANIFEST,
    id: `written/${path}`,
    inputSchema,
    http,
  }));
  compilation.project.write({ 'tools/written.tool.json': written });
  await generate({ root: compilation.root });

  const lines = ["import type * as own from './tools/all.js'; import type { ToolInput } from './generated/types.js';"];
  const verdicts = [];
  for (const [index, sampled] of types.entries()) {
    const { input } = await validatorsOf(compilation, `t${index}`);
    for (const value of fc.sample(nearly(sampled), { seed: index, numRuns: 12 })) {
      const isValid = input({ it: JSON.parse(JSON.stringify(value)) });
      verdicts.push(isValid);
      for (const name of [`own.T${index}`, `ToolInput<'t${index}'>`, `ToolInput<'written/t${index}'>`]) {
        lines.push(`${isValid ? '' : '// @ts-expect-error\n'}({ it: ${JSON.stringify(value)} }) satisfies ${name};`);
      }
    }
  }
  compilation.project.write({ 'values.ts': lines.join('\n') });
  expect(await typecheck(compilation.project, ['values.ts'])).toBe('');
  expect(Math.min(verdicts.filter(Boolean).length, verdicts.filter((isValid) => !isValid).length)).toBeGreaterThan(200);
});
