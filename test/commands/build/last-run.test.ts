import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { resumeCompiler, saveRun } from '../../../generator/commands/build/last-run.js';
import { compile } from '../../../generator/compile.js';
import { Evaluator } from '../../../generator/frontends/typescript/evaluate/evaluator.js';
import { LEAN } from '../../support/compile.js';
import { createProject } from '../../support/project.js';
import { tool } from './support.js';

const taking = (id, type, head = '') =>
  tool(id, `execute: (input: { it: ${type} }): string => \`\${input.it}\``, { head });
const computed = tool('c', 'execute: (): string => TITLE', {
  head: "import { TITLE } from '../lib/title.js';",
  fields: 'title: TITLE.toUpperCase(),',
});

const ALL = ['a.ts', 'b.ts', 'c.ts'];

/** Each edit builds on those before it, and names the files that must be read again. `null` deletes a file. */
const EDITS = [
  ['nothing', {}, []],
  ['a tool', { 'tools/b.ts': taking('b', "'z' | 'y' | 'x' | Extra") }, ['b.ts']],
  ['a type that a tool imports indirectly', { 'lib/inner.ts': "export type Mode = 'x' | 'y' | 'z';" }, ['a.ts']],
  ['a value that is computed', { 'lib/title.ts': "export const TITLE = 'second';" }],
  ['a global type', { 'tools/globals.d.ts': "type Extra = 'v';" }, ALL],
  ['a mistake', { 'tools/b.ts': taking('b', 'symbol') }, ['b.ts']],
  ['its correction', { 'tools/b.ts': taking('b', 'number') }, ['b.ts']],
  ['a new tool, which takes the identifier of another', { 'tools/A.ts': taking('A', 'boolean') }, ['A.ts']],
  ['a deleted tool', { 'tools/A.ts': null }],
  ['the configuration', { 'toolwright.config.json': { clients: ['gemini'], deliveryKey: 'how' } }, ALL],
  ['the tsconfig', { 'tsconfig.json': { compilerOptions: { module: 'preserve', lib: ['es2022'], types: [] } } }, ALL],
  ['a file that now shadows an import', { 'lib/mode.ts': "export type Mode = 'shadow';" }, ALL],
  ['a damaged record', { '.toolwright/last-run.bin': 'damaged' }, ALL],
];

test('a record that is damaged, and can still be read, is not used', async () => {
  const { root } = createProject({ ...LEAN, 'tools/a.ts': taking('a', 'string') });
  const first = await resumeCompiler(root);
  const { files } = await first.run('emit');
  saveRun(first);
  const record = join(root, '.toolwright/last-run.bin');
  const bytes = readFileSync(record, 'latin1');
  expect(bytes).toContain('The tool a.');
  writeFileSync(record, bytes.replaceAll('The tool a.', 'The fool a.'), 'latin1');
  expect((await (await resumeCompiler(root)).run('emit')).files).toEqual(files);
});

test.each(["Omit<first.Item | second.Item, 'other'>", 'Merged'])(
  'the schema of %s does not depend on the files that are read with it',
  async (type) => {
    const shared = (name) => `export interface Item { /** Of ${name}. */ kind: '${name}' | 'any' }
declare global { interface Merged { /** Of ${name}. */ kind: string } }`;
    const imports = (...names) => names.map((name) => `import type * as ${name} from '../lib/${name}.js';`).join('\n');
    const edited = taking('b', type, imports('first', 'second'));
    const { root, write } = createProject({
      'tsconfig.json': { ...LEAN['tsconfig.json'], include: ['tools'] },
      'lib/first.ts': shared('first'),
      'lib/second.ts': shared('second'),
      'tools/a.ts': taking('a', 'second.Item', imports('second', 'first')),
      'tools/b.ts': edited,
    });
    const first = await resumeCompiler(root);
    const { files } = await first.run('emit');
    saveRun(first);
    write({ 'tools/b.ts': `${edited}// A comment.` });
    expect(files.size).toBeGreaterThan(0);
    expect((await (await resumeCompiler(root)).run('emit')).files).toEqual(files);
  },
);

test('a resumed compiler gives what a new one gives, and reads only what an edit can reach', async () => {
  const { root, write } = createProject({
    ...LEAN,
    'lib/inner.ts': "export type Mode = 'x' | 'y';",
    'lib/mode.d.ts': "export type { Mode } from './inner.js';",
    'lib/title.ts': "export const TITLE = 'first';",
    'tools/globals.d.ts': "type Extra = 'w';",
    'tools/a.ts': taking('a', 'Mode', "import type { Mode } from '../lib/mode.js';"),
    'tools/b.ts': taking('b', "'y' | 'x' | Extra"),
    'tools/c.ts': computed,
  });
  const read = vi.spyOn(Evaluator.prototype, 'read');
  onTestFinished(() => read.mockRestore());
  let before: unknown;
  for (const [edit, files, expected] of [['the first run', {}, ALL], ...EDITS]) {
    for (const [name, content] of Object.entries(files))
      content === null ? rmSync(join(root, name)) : write({ [name]: content });
    read.mockClear();
    const compiler = await resumeCompiler(root);
    const resumed = await compiler.run('emit');
    if (resumed.files.size > 0) saveRun(compiler);
    if (expected)
      expect(
        read.mock.calls.map(([file]) => basename(file.fileName)),
        edit,
      ).toEqual(expected);
    const clean = await compile({ root });
    expect([resumed.files, resumed.diagnostics], edit).toEqual([clean.files, clean.diagnostics]);
    if (!/nothing|tsconfig|record/.test(edit)) expect(resumed.files, edit).not.toEqual(before);
    before = resumed.files;
  }
});
