import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { passesNatively } from '../../../generator/commands/build/native-check.js';
import { Compiler } from '../../../generator/compile.js';
import { FRONT_ENDS } from '../../../generator/frontends/index.js';
import { createProject } from '../../support/project.js';
import { tool } from './support.js';

const FIRST = "export const first = (all: string[]): string => all[0] ?? '';";
const tsconfig = (options) => ({ compilerOptions: { module: 'NodeNext', lib: ['es2023'], types: [], ...options } });

async function nativeVerdict({ root }) {
  const compiler = new Compiler({ root });
  const { config } = await compiler.run('check');
  const frontEnd = await compiler.collector.frontEnd(FRONT_ENDS.typescript);
  const { programs, files } = frontEnd.forTypeCheck([join(root, 'tools/ping.ts')], { config });
  return passesNatively({ root, files, options: programs.options });
}

test("the native checker has the project's options and paths, also where Toolwright is not installed", async () => {
  const layout = { rootDir: 'src', outDir: 'out', composite: true, declarationMap: true };
  const project = createProject({
    'tsconfig.json': tsconfig({ ...layout, noUncheckedIndexedAccess: true, paths: { '@/*': ['./src/*'] } }),
    'src/first.ts': FIRST,
    'tools/ping.ts': tool('ping', "execute: () => first(['a'])", { head: "import { first } from '@/first.js';" }),
  });
  expect(await nativeVerdict(project)).toBe(true);
  rmSync(join(project.root, 'node_modules'), { recursive: true });
  expect(await nativeVerdict(project)).toBe(true);
  project.write({ 'src/first.ts': FIRST.replace(" ?? ''", '') });
  expect(await nativeVerdict(project)).toBe(false);
  expect(readdirSync(join(project.root, '.toolwright'))).toEqual(['.gitignore']);
});

test.each([
  ['a library that is newer than the default target', 'String(Array.fromAsync([]))', '', 2550],
  ['JSDoc that TypeScript 7 takes for `any`', "String(paint('red'))", "import { paint } from '../src/paint.js';", 2345],
])('the native checker does not let through %s', async (_what, value, head, code) => {
  const project = createProject({
    'tsconfig.json': tsconfig(head ? {} : { lib: undefined }),
    'src/paint.js': `/** @enum {number} */
export const Colour = { red: 1 };
/** @param {Colour} colour */
export const paint = (colour) => colour;`,
    'tools/ping.ts': tool('ping', `execute: (): string => ${value}`, { head }),
  });
  const { diagnostics } = JSON.parse((await project.run(['build', '--json'])).stdout);
  expect(diagnostics).toMatchObject([{ code: 'type-error', message: expect.stringContaining(`(TS${code})`) }]);
});

test('a project with an option that TypeScript 7 removed still builds, and its types are still checked', async () => {
  const project = createProject({
    'tsconfig.json': tsconfig({ baseUrl: '.', module: 'preserve' }),
    'src/first.ts': FIRST,
    'tools/ping.ts': tool('ping', "execute: () => first(['a'])", { head: "import { first } from 'src/first';" }),
  });
  expect(await nativeVerdict(project)).toBe(false);
  expect(await project.run(['build'])).toMatchObject({ code: 0 });
  project.write({ 'src/first.ts': `${FIRST}\nexport const size: number = 'large';` });
  const { diagnostics } = JSON.parse((await project.run(['build', '--json'])).stdout);
  expect(diagnostics).toMatchObject([{ code: 'type-error', file: 'src/first.ts', line: 2, column: 14 }]);
});
