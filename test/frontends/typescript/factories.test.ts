import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { beforeAll, describe, expect, test } from 'vitest';
import { BASICS, compileFiles, IMPORTS, typecheck } from '../../support/compile.js';
import { cliPath, createProject } from '../../support/project.js';

const plain = (id) => `defineTool({ id: ${id}, ${BASICS}, execute() {} })`;

describe('tools that are made or listed', () => {
  let result;
  beforeAll(async () => {
    result = await compileFiles({
      'kit.ts': `${IMPORTS}export const make = (id: string) => ${plain('id')};
        export const outside = ${plain("'outside'")};`,
      'tools/own.ts': `${IMPORTS}export const own = ${plain("'own'")}; export const made = [own];`,
      'tools/barrel.ts': `import { own } from './own.js'; import { outside } from '../kit.js'; import { all } from './pushed.js';
        export default [own, outside, ...all]; export const some = [own].filter(() => process.env.ALL);`,
      'tools/pushed.ts': `${IMPORTS}export const all: unknown[] = [];
        for (const id of ['p1', 'p2']) all.push(${plain('id')});`,
      'tools/pair.ts':
        "import { make } from '../kit.js'; export const [first, second] = ['first', 'second'].map(make);",
      'tools/guarded.ts': `${IMPORTS}const make = (id: string, checkAccess?: () => boolean) => defineTool({ id, ${BASICS}, checkAccess, execute() {} });
        /** Unused. */ export default [make('open'), make('closed', () => false)];`,
      'tools/twice.ts': "import { make } from '../kit.js'; export default ['same', 'same'].map(make);",
      'tools/named.ts': "import { make } from '../kit.js'; export default [make('fine'), make('Not valid')];",
      'tools/lost.ts': "import { make } from '../kit.js'; const lost = make('lost');",
      'tools/unused.ts': `${IMPORTS}function unused() { return ${plain("'unused'")}; }`,
      'tools/keyed.ts': `${IMPORTS}export const byId = Object.fromEntries(['k'].map((id) => [id, ${plain('id')}]));`,
      'tools/mixed.ts': `${IMPORTS}export default [${plain("'mixed'")}, { id: 'bare' }];`,
      'tools/depends.ts': "import { make } from '../kit.js'; export default process.env.ALL ? [make('depends')] : [];",
      'tools/doubtful.ts':
        "import { outside as hidden } from '../hidden.js'; export default [hidden].filter(() => process.env.ALL);",
      'hidden.ts': `${IMPORTS}export const outside = ${plain("'hidden'")};`,
    });
  });

  test('are each one tool, loaded by the nearest export', () => {
    expect(['own', 'barrel', 'pushed', 'pair'].flatMap((name) => result.problems(`tools/${name}.ts`))).toEqual([]);
    const loaders = ['own', 'outside', 'p2', 'second'].map((id) => result.tool(id).provider);
    expect(loaders.map(({ file, exportName, index }) => [file.split('/').at(-1), exportName, index])).toEqual([
      ['own.ts', 'own', undefined],
      ['barrel.ts', 'default', 1],
      ['pushed.ts', 'all', 1],
      ['pair.ts', 'second', undefined],
    ]);
  });

  test('check access only where they were given a check', () =>
    expect(['open', 'closed'].map((id) => result.tool(id).provider.checksAccess)).toEqual([false, true]));

  test.each([
    ['lost', 'definition-invalid', 'make'],
    ['unused', 'definition-invalid', 'defineTool'],
    ['keyed', 'definition-invalid', 'defineTool'],
    ['mixed', 'definition-invalid', "{ id: 'bare' }"],
    ['depends', 'value-not-static', 'process.env.ALL'],
    ['doubtful', 'value-not-static', 'process.env.ALL'],
  ])('are never absent in silence: %s', (name, code, at) =>
    expect(result.problems(`tools/${name}.ts`)).toMatchObject([{ code, at }]),
  );

  test('are checked like any other', () => {
    const codes = result.diagnostics.map(({ code }) => code);
    expect(codes.filter((code) => code.startsWith('name-')).sort()).toEqual(['name-duplicate', 'name-invalid']);
  });
});

test('their handlers type-check, and run under serve and in dist/', async () => {
  const project = createProject({
    'tools/crud.ts': `${IMPORTS}import { z } from 'zod';
      const table = (name: string, prefix: string | undefined) => [
        defineTool({ id: name + '/one', ${BASICS}, inputSchema: { id: z.number() }, execute: ({ id }) => prefix + name + id }),
        defineTool({ id: name + '/text', ${BASICS}, execute: (input: { text: string }) => name + input.text }),
        defineTool({ id: name + '/sum', ${BASICS}, execute: (input: { n: number }) => name + input.n,
          inputSchema: { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] } }),
      ];
      export default ['user', 'team'].flatMap((name) => table(name, process.env.PREFIX));`,
    'tools/generic.ts': `${IMPORTS}function simple<Input>(id: string, run: (input: Input) => string) {
        return defineTool({ id, enabled: true, permission: [], execute: (input: Input) => run(input) });
      }
      /** Shouts. */
      export const shout = simple('shout', ({ text }: { text: string }) => text.toUpperCase());`,
  });
  expect(await project.run(['build', '--max-warnings', '0'])).toMatchObject({ code: 0 });
  expect(await typecheck(project, ['generated'], { noUncheckedIndexedAccess: true })).toBe('');
  for (const args of [[cliPath], [join(project.root, 'dist/server.mjs')]]) {
    const client = new Client({ name: 'test', version: '1' });
    const env = { ...process.env, PREFIX: '#' };
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [...args, 'serve', '--stdio'],
        cwd: project.root,
        env,
        stderr: 'ignore',
      }),
    );
    const call = async (name, given) => (await client.callTool({ name, arguments: given })).content[0].text;
    const answers = [
      await call('team__one', { id: 1 }),
      await call('user__text', { text: '?' }),
      await call('team__sum', { n: 2 }),
      await call('shout', { text: 'a' }),
    ];
    await client.close();
    expect(answers).toEqual(['#team1', 'user?', 'team2', 'A']);
  }
});
