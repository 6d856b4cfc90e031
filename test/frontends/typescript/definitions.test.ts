import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { BASICS, compileFiles, IMPORTS } from '../../support/compile.js';

const SHARED = `
import { writeFileSync } from 'node:fs';
writeFileSync(new URL('ran', import.meta.url), '');
export const REGION = 'eu';
export const TEXT = { short: 'Short', lines: ['a', 'b'], client: new Map() } as const;
export enum Level { Low = 'low', High = 'high' }
export enum Count { One = 1, Two }
export class Names { static readonly main = 'main'; static loose = 'loose'; }
export let changing = 'a';
export function change() { changing = 'b'; }
export const grown = ['a'];
grown.push('b');
export const loop: string = other;
export const other: string = loop;
export default 'fallback';
`;

const KNOWN = [
  ['`Forecast for ${s.REGION}, ${1 + 2}`', 'Forecast for eu, 3'],
  ["'a' + s.REGION + 2 * 3", 'aeu6'],
  ["s.TEXT['short']", 'Short'],
  ["s.TEXT.lines.join('\\n')", 'a\nb'],
  ['s.TEXT.lines[1]', 'b'],
  ['s.Level.High + s.Count.Two', 'high2'],
  ["Object.values(s.Level).join(', ')", 'low, high'],
  ['s.Names.main', 'main'],
  ['s.Names.loose', 'loose'],
  ['s.grown.join()', 'a,b'],
  ['s.TEXT.lines.map((line) => line).join()', 'a,b'],
  ['fallback', 'fallback'],
  ['data.nested.text', 'From JSON'],
  ['short', 'Short'],
  ["({ ...s.TEXT, short: 'Over' } satisfies object).short as string", 'Over'],
  ["s.REGION === 'eu' ? 'yes' : process.env.X", 'yes'],
  ["(s.TEXT as any).missing?.deeper ?? 'none'", 'none'],
  ['`\n  Trimmed.\n`.trim()', 'Trimmed.'],
  ['String.raw`a\\b`', 'a\\b'],
];

// Each row: an expression, the file that is blamed, and the text that is marked.
const UNKNOWN = [
  ['process.env.NAME', 'own', 'process.env.NAME'],
  ["'a' + describe()", 'own', 'describe()'],
  ['`${Date.now()}`', 'own', 'Date.now()'],
  ['s.changing', 'shared.ts', "changing = 'b'"],
  ['s.TEXT.client', 'shared.ts', 'new Map()'],
  ['s.loop', 'shared.ts', 'loop'],
];

const described = (id, expression) => `${IMPORTS}
import * as s from '@app/shared.js';
import fallback from '@app/shared.js';
import data from '../data.json';
const { short } = s.TEXT;
export default defineTool({ id: '${id}', enabled: true, permission: [], execute() {}, description: ${expression} });`;

const plain = (id, more = '') => `{ id: '${id}', ${BASICS}, execute() {}, ${more} }`;
const metadata = (id) => `{ id: '${id}', description: 'A tool.', permission: [] }`;

let result;
beforeAll(async () => {
  result = await compileFiles({
    'tsconfig.json': '{ // Comments are allowed.\n "extends": "./base.json" }',
    'base.json': { compilerOptions: { module: 'preserve', types: [], lib: ['es2023'], paths: { '@app/*': ['./*'] } } },
    'shared.ts': SHARED,
    'data.json': { nested: { text: 'From JSON' } },
    ...Object.fromEntries(KNOWN.map(([code], index) => [`tools/k${index}.ts`, described(`k${index}`, code)])),
    ...Object.fromEntries(UNKNOWN.map(([code], index) => [`tools/n${index}.ts`, described(`n${index}`, code)])),
    'kit.ts': `export { defineTool as make } from 'toolwright'; export * from 'toolwright';
      import { defineTool } from 'toolwright';
      export const factory = (id: string) => defineTool({ id, ${BASICS}, execute() {} });
      export const outside = defineTool(${plain('outside')});`,
    'tools/aliased.ts': `import { make as tool } from '../kit.js'; import * as kit from '../kit.js';
      const { defineTool: d } = kit;
      export const a = tool(${plain('renamed')});
      export const b = kit.defineTool(${plain('namespaced')});
      const c = d(${plain('destructured')});
      export { c as 'odd name' };`,
    'tools/barrel.ts': "export * from './aliased.js'; export { outside } from '../kit.js';",
    'tools/impostor.ts': `const defineTool = (x: unknown) => x; export default defineTool(${plain('impostor')});`,
    'tools/private.ts': `${IMPORTS}const hidden = defineTool(${plain('hidden')});`,
    'tools/grouped.ts': "import { factory } from '../kit.js'; export default { a: factory('a') };",
    'tools/variable.ts': `${IMPORTS}export let variable = defineTool(${plain('variable')});`,
    'tools/unwrapped.ts': `export default ${plain('unwrapped')};`,
    'tools/undecorated.ts': `${IMPORTS}export class A extends ToolPluginBase { execute() {} }`,
    'tools/parts.ts': `${IMPORTS}export const parts = ${plain('parts')}; export default defineTool(parts);
      export class Base extends ToolPluginBase { defaultConfiguration() { return { enabled: true }; } execute() {} }
      @Tool(${metadata('child')}) export class Child extends Base {}`,
    'tools/reassigned.ts': `${IMPORTS}@Tool(${metadata('reassigned')}) export class A extends ToolPluginBase {
      readonly on: boolean = true; constructor() { super(); this.on = false; }
      defaultConfiguration() { return { enabled: this.on }; } execute() {} }`,
    'tools/overloaded.ts': `${IMPORTS}function execute(input: { a: string }): void; function execute(input: { b: string }): void;
      function execute(input: object) {} export default defineTool({ id: 'overloaded', ${BASICS}, execute });`,
    'tools/between.ts': `${IMPORTS}import { Enabled } from '../base.js';
      @Tool({ id: 'between', permission: [] })
      /** From the comment. */
      export class A extends Enabled<{}> {}`,
    'tools/unimported.ts': `export default defineTool(${plain('unimported')});`,
    'tools/documented.ts': `${IMPORTS}/** From the comment. */\nexport default defineTool({ id: 'documented', enabled: true, permission: [], execute() {} });`,
    'tools/off.ts': `${IMPORTS}export default defineTool({ id: 'not valid', enabled: false, label: process.env.X, execute(input: bigint) {} });`,
    'tools/several.ts': `${IMPORTS}export default defineTool({ id: 'several', label: a(), description: b(), readonly: true, enabled: true, permission: [] });`,
    'tools/ignored.test.ts': `${IMPORTS}defineTool(${plain('in-a-test')});`,
    'base.ts': `${IMPORTS}export abstract class Enabled<Input> extends ToolPluginBase {
        protected readonly retries: number = 1;
        protected override defaultConfiguration() { const on = true; return { enabled: on, retries: this.retries }; }
        execute(input: Input) {}
      }
      export abstract class Guarded extends Enabled<{ to: string }> { override checkAccess() { return false; } }`,
    'tools/classes.ts': `${IMPORTS}import { Enabled, Guarded } from '../base.js';
      @Tool({ id: 'inherits', description: 'A tool.' })
      export class Inherits extends Guarded {
        protected override readonly retries = 5;
        protected override defaultConfiguration() { return { ...super.defaultConfiguration(), mode: 'x' }; }
      }
      @Tool(${metadata('switched-off')})
      export class Off extends Enabled<{}> { protected override defaultConfiguration() { return { ...super.defaultConfiguration(), enabled: false }; } }`,
    'tools/forgot.ts': `${IMPORTS}@Tool(${metadata('forgot')}) export class A extends ToolPluginBase { execute() {} }`,
    'tools/foreign.ts': `import { Enabled } from '../base.js'; const Tool = (x: unknown) => () => {};
      @Tool(${metadata('foreign')}) export class A extends Enabled<{}> {}`,
    'tools/branching.ts': `${IMPORTS}@Tool(${metadata('branching')}) export class A extends ToolPluginBase {
      defaultConfiguration() { if (Math.random()) return { enabled: true }; return {}; } execute() {} }`,
    'tools/needy.ts': `${IMPORTS}import { Enabled } from '../base.js';
      @Tool(${metadata('needy')}) export class A extends Enabled<{}> { constructor(db: object) { super(); } }`,
    'tools/huge.ts': `${IMPORTS}const a0 = ['text'];${Array.from({ length: 40 }, (_, n) => `const a${n + 1} = [a${n}, a${n}];`).join('')}
      export default defineTool(${plain('huge', 'inputSchema: { examples: a40 }')});`,
    'tools/long.ts': `${IMPORTS}const a0 = 'text';${Array.from({ length: 40 }, (_, n) => `const a${n + 1} = a${n} + a${n};`).join('')}
      export default defineTool(${plain('long', 'label: a40')});`,
    'tools/deep.ts': `export const deep = ${'['.repeat(50_000)}${']'.repeat(50_000)};`,
  });
});

describe('a static value', () => {
  test.each(KNOWN.map((row, index) => [...row, index]))('%s', (_code, value, index) => {
    expect(result.problems(`tools/k${index}.ts`)).toEqual([]);
    expect(result.tool(`k${index}`).description).toBe(value);
  });

  test.each(UNKNOWN.map((row, index) => [...row, index]))('%s is refused at the cause', (_code, file, at, index) => {
    const own = `tools/n${index}.ts`;
    const found = result.problems().filter((problem) => problem.file === own || problem.related[0]?.file === own);
    expect(found).toMatchObject([{ code: 'value-not-static', file: file === 'own' ? own : file, at }]);
  });

  test('runs no unrelated statement', () => expect(existsSync(join(result.project.root, 'ran'))).toBe(false));

  test.each(['huge', 'long', 'deep'])('that is %s meets a limit', (name) => {
    expect(result.problems(`tools/${name}.ts`)).toMatchObject([{ code: 'limit-exceeded' }]);
  });
});

describe('a definition', () => {
  test('is matched by what its import resolves to', () => {
    const exports = ['renamed', 'namespaced', 'destructured', 'outside'].map(
      (id) => result.tool(id).provider.exportName,
    );
    expect(exports).toEqual(['a', 'b', 'odd name', 'outside']);
    expect(result.tool('impostor')).toBeUndefined();
    expect(result.problems('tools/impostor.ts')).toEqual([]);
  });

  test('that a barrel exports again is one tool, loaded from its own file', () => {
    expect(result.tool('renamed').provider.file).toMatch(/aliased\.ts$/);
    expect(result.diagnostics.filter(({ code }) => code === 'name-duplicate')).toEqual([]);
  });

  test.each([
    ['private', 'definition-invalid', 'not exported'],
    ['grouped', 'definition-invalid', 'not exported'],
    ['variable', 'definition-invalid', 'as a constant'],
    ['reassigned', 'value-not-static', 'a constructor sets it'],
    ['overloaded', 'type-unsupported', 'overloads'],
    ['unimported', 'definition-invalid', 'does not resolve'],
    ['forgot', 'enabled-missing', 'whether it is enabled'],
    ['foreign', 'attribute-wrong-import', "not Toolwright's"],
    ['branching', 'value-not-static', 'depends on chance'],
    ['needy', 'definition-invalid', 'constructor'],
  ])('in %s.ts is an error, and not an absent tool', (name, code, message) => {
    expect(result.problems(`tools/${name}.ts`)).toMatchObject([{ code, message: expect.stringContaining(message) }]);
  });

  test('with neither defineTool nor @Tool is warned of, unless a tool beside it builds on it', () => {
    for (const name of ['unwrapped', 'undecorated'])
      expect(result.problems(`tools/${name}.ts`)).toMatchObject([{ code: 'tool-undeclared', severity: 'warning' }]);
    expect(result.problems('tools/parts.ts')).toEqual([]);
  });

  test.each(['documented', 'between'])('takes its description from a doc comment (%s)', (id) =>
    expect(result.tool(id).description).toBe('From the comment.'),
  );

  test('that is disabled is left out unchecked, as are test files', () => {
    expect([...result.problems('tools/off.ts'), ...result.problems('tools/ignored.test.ts')]).toEqual([]);
    expect(result.summary.disabled).toBe(2);
  });

  test('reports all its problems in one run, each once', () => {
    expect(result.problems('tools/several.ts').map(({ code, at }) => [code, at])).toEqual([
      ['handler-missing', 'defineTool'],
      ['value-not-static', 'a()'],
      ['value-not-static', 'b()'],
      ['definition-invalid', 'readonly'],
    ]);
  });

  test('as a class inherits its configuration, access check and generic input', () => {
    expect(result.problems('tools/classes.ts')).toEqual([]);
    expect(result.tool('inherits')).toMatchObject({
      configuration: { enabled: true, retries: 5, mode: 'x' },
      provider: { style: 'class', checksAccess: true },
      inputSchema: { required: ['to'] },
    });
  });
});
