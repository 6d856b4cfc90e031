import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Compiler } from '../../generator/compile.js';
import { manifest, SCRIPT, YAML } from '../commands/fix/cases.js';
import { check, ENABLED, GUARDED, plugin, TOOLS } from '../frontends/drupal/site.js';
import { BASICS, compileFiles, IMPORTS, LEAN } from '../support/compile.js';
import { createProject } from '../support/project.js';

const OPEN = 'toolwright-ignore access-unrestricted: it is public';
const ARRAY = 'toolwright-ignore client-array-items: only Claude calls it';
const codesOf = async (files) => (await compileFiles(files)).diagnostics.map(({ code }) => code);
const open = (id, description = "'D.'") =>
  `export const ${id} = defineTool({\n  description: ${description},\n  id: '${id}',\n  enabled: true,\n  execute() {},\n});\n`;
const schema = (text) => manifest(`inputSchema:\n  properties:\n${text.replace(/^/gm, '    ')}`);

test.each([
  ['above a statement', `// ${OPEN}\n${open('a')}`, []],
  ['in a block, above a doc comment', `/* ${OPEN} */\n/** Kept. */\n\n${open('a')}`, []],
  ['at the end of a line', open('a').replace("'a',", `'a', // ${OPEN}`), []],
  ['for the next statement alone', `// ${OPEN}\n${open('a')}${open('b')}`, ['access-unrestricted']],
  ['below the place', `${open('a')}// ${OPEN}\n`, ['access-unrestricted', 'ignore-unused']],
  ['in a string', open('a', `'// ${OPEN}'`), ['access-unrestricted']],
  ['in a template', open('a', `\`\${1}\n// ${OPEN}\n\``), ['access-unrestricted']],
  ['in a regular expression', `const r = /[// ${OPEN}]/; ${open('a')}`, ['access-unrestricted']],
  ['in the middle of a sentence', `// Write ${OPEN}\n${open('a')}`, ['access-unrestricted']],
  ['in a doc comment', `/** ${OPEN} */\n${open('a')}`, ['ignore-invalid', 'access-unrestricted']],
])('a TypeScript comment %s', async (_name, text, codes) => {
  expect(await codesOf({ [SCRIPT]: IMPORTS + text })).toEqual(codes);
});

test('a comment reaches a type in a file outside the sources', async () => {
  const files = {
    'types.ts':
      'export interface Input {\n  // toolwright-ignore tag-unknown: for another generator\n  /**\n   * @faker name\n   */\n  x: string;\n}',
    [SCRIPT]: `${IMPORTS}import type { Input } from '../types.js';\nexport default defineTool({ id: 'a', ${BASICS}, execute(input: Input) {} });`,
  };
  expect(await codesOf(files)).toEqual([]);
  expect(await codesOf({ ...files, 'types.ts': files['types.ts'].replace('toolwright-', '') })).toEqual([
    'tag-unknown',
  ]);
});

test.each([
  ['above a block', schema(`# ${ARRAY}\nx:\n  type: array`), []],
  ['for that block alone', schema(`x: # ${ARRAY}\n  type: array\ny:\n  type: array`), ['client-array-items']],
  ['with CRLF and a BOM', `\ufeff${schema(`# ${ARRAY}\nx:\n  type: array`).replaceAll('\n', '\r\n')}`, []],
  [
    'with two codes',
    schema('# toolwright-ignore client-array-items, pattern-slow: why\nx: { type: array }'),
    ['ignore-unused'],
  ],
  ['in quotes', schema(`x: { type: array, description: " # ${ARRAY}" }`), ['client-array-items']],
  ['in a block of text', schema(`x:\n  description: |\n    # ${ARRAY}\n  type: array`), ['client-array-items']],
])('a YAML comment %s', async (_name, text, codes) => {
  expect(await codesOf({ [YAML]: text })).toEqual(codes);
});

test.each([
  ['toolwright-ignore', 'is not in the expected form'],
  ['toolwright-ignore-next-line client-array-items: why', 'is not in the expected form'],
  ['toolwright-ignore client-array-items', 'gives no reason'],
  ['toolwright-ignore client-array-items:  ', 'gives no reason'],
  ['toolwright-ignore constructor: why', 'is not a diagnostic code'],
  ['toolwright-ignore enabled-missing: why', 'is a core error'],
  ['toolwright-ignore ignore-unused: why', 'cannot be ignored'],
])('`%s` is a warning, and excuses nothing', async (comment, cause) => {
  const { diagnostics } = await compileFiles({ [YAML]: schema(`# ${comment}\nx: { type: array }`) });
  expect(diagnostics).toMatchObject([
    { code: 'ignore-invalid', severity: 'warning', message: expect.stringContaining(cause) },
    { code: 'client-array-items' },
  ]);
});

test('a core error stays, and while it does no comment is called unused', async () => {
  const text = `# toolwright-ignore name-invalid: why\n${manifest('id: a b', `# ${ARRAY}`)}`;
  expect(await codesOf({ [YAML]: text })).toEqual(['ignore-invalid', 'name-invalid']);
});

test('a PHP comment covers the attribute and its class, and a string covers nothing', async () => {
  const codes = async (text) => (await check({ [`${TOOLS}/Ping.php`]: text })).diagnostics.map(({ code }) => code);
  const above = (comment, body = ENABLED) => plugin({ body }).replace('#[Tool', `${comment}\n#[Tool`);
  for (const comment of [`// ${OPEN}`, `# ${OPEN}`, `/**\n * Pings.\n *\n * ${OPEN}\n */`]) {
    expect(await codes(above(comment))).toEqual([]);
  }
  expect(await codes(above(`const A = <<<TEXT\n// ${OPEN}\nTEXT;`))).toEqual(['access-unrestricted']);
  expect(await codes(above(`// ${OPEN}`, ENABLED + GUARDED))).toEqual(['ignore-unused']);
});

test('generate and build accept an ignored error, and unsaved text counts', async () => {
  const project = createProject({ ...LEAN, [YAML]: schema(`x: { type: array } # ${ARRAY}`) });
  for (const command of [['generate'], ['build', '--no-typecheck']]) {
    expect(await project.run([...command, '--max-warnings', '0'])).toMatchObject({ code: 0 });
  }
  const compiler = new Compiler(project);
  expect((await compiler.run('check')).diagnostics).toEqual([]);
  compiler.workspace.unsaved.set(join(project.root, YAML), schema('x: { type: array }'));
  compiler.refresh();
  expect((await compiler.run('check')).diagnostics).toMatchObject([{ code: 'client-array-items' }]);
});

test("a comment for one of build's own findings is used there, and not called unused by check", async () => {
  const text = (comment) =>
    `${IMPORTS}export default defineTool({ id: 'a', ${BASICS},\n  // ${comment}\n  execute: (input: { name: string }) => import(input.name) });`;
  const project = createProject({ ...LEAN, [SCRIPT]: text('Loads it.') });
  expect((await project.run(['build', '--no-typecheck'])).stdout).toContain('warning[file-not-shipped]');
  project.write({ [SCRIPT]: text('toolwright-ignore file-not-shipped: it is installed on the server') });
  expect(await project.run(['build', '--no-typecheck', '--max-warnings', '0'])).toMatchObject({ code: 0 });
});
