import { expect, test } from 'vitest';
import { BASICS, compileFiles, IMPORTS } from '../../support/compile.js';

const options = { module: 'preserve', lib: ['es2023'], types: [] };
const owner = { compilerOptions: { ...options, paths: { '@/*': ['./src/*'] } }, include: ['src', 'tools'] };

test.each([
  [
    'a solution-style tsconfig refers to',
    {
      'tsconfig.json': {
        files: [],
        references: [{ path: './tsconfig.other.json' }, { path: './app/tsconfig.app.json' }],
      },
      'tsconfig.other.json': { compilerOptions: options, include: ['app/src'], references: [{ path: '.' }] },
      'app/tsconfig.app.json': owner,
    },
  ],
  ['is nearest to the sources', { 'app/tsconfig.json': owner }],
])('paths come from the tsconfig that %s', async (_layout, files) => {
  const result = await compileFiles({
    ...files,
    'toolwright.config.yml': 'sources: [app/tools]',
    'app/src/input.ts': 'export interface Input { city: string }',
    'app/tools/a.ts': `${IMPORTS}import type { Input } from '@/input';
      export default defineTool({ id: 'a', ${BASICS}, execute(input: Input) {} });`,
  });
  expect(result.diagnostics).toEqual([]);
  expect(result.tool('a').inputSchema.required).toEqual(['city']);
});
