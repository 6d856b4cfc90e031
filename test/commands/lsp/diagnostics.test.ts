import { readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LEAN } from '../../support/compile.js';
import { checkFindings, openEditor } from '../../support/editor.js';
import { createProject, repository, temporaryDirectory } from '../../support/project.js';
import { BRIDGE, fixtureFiles, manifest, PLUGIN, tool, under, WORDS } from './samples.js';

const PATIENTLY = { timeout: 60_000 };

test.each(readdirSync(join(repository, 'fixtures/cases')))('the case %s has the findings of check', async (name) => {
  const { root } = createProject({ ...LEAN, 'toolwright.config.yml': '', ...fixtureFiles(`cases/${name}/input`) });
  expect(await (await openEditor(root)).findings()).toEqual(await checkFindings(root));
});

test('unsaved text of every form has the findings that check gives once it is saved', async () => {
  const site = fixtureFiles('drupal/site');
  const config = site['toolwright.config.yml'].replace('sources:\n', 'sources:\n  - tools\n');
  const project = createProject({ ...WORDS, ...site, 'toolwright.config.yml': config });
  const editor = await openEditor(project.root);
  const edits = [
    ['tools/greet.ts', 'enabled: true, ', ''],
    ['tools/words.tool.yml', 'description', 'descripton'],
    ['input.ts', 'string', 'Map<string, string>'],
    [PLUGIN, 'description:', 'descripton:'],
    [BRIDGE, 'acme:tag_order', 'acme:tag_ordre'],
    ['toolwright.config.yml', 'upstreams:', 'upstrems:'],
  ];
  for (const [name, before, after] of edits) {
    const earlier = await editor.findings();
    await editor.replace(name, before, after);
    const unsaved = await editor.findings();
    expect(unsaved).not.toEqual(earlier);
    project.write({ [name]: editor.textOf(name) });
    expect(unsaved).toEqual(await checkFindings(project.root));
  }
});

test('an edit raises and clears findings in files that are not open, and closing goes back to the disk', async () => {
  const editor = await openEditor(createProject(WORDS).root);
  expect(await editor.problems()).toEqual([]);
  await editor.replace('tools/words.ts', 'count', 'total');
  expect(await editor.problems()).toEqual(['handler-missing at tools/words.tool.yml: ./words.ts#count']);
  await editor.replace('tools/words.ts', 'total', 'count');
  expect(await editor.problems()).toEqual([]);
  await editor.type('tools/not/yet/saved.ts', tool('greet'));
  expect(await editor.problems()).toEqual(["name-duplicate at tools/not/yet/saved.ts: 'greet'"]);
  await editor.close('tools/not/yet/saved.ts');
  expect(await editor.problems()).toEqual([]);
});

test('changes on the disk are followed, but not under an open file', async () => {
  const project = createProject(WORDS);
  const editor = await openEditor(project.root);
  await editor.type('tools/greet.ts');
  expect(await editor.problems()).toEqual([]);
  project.write({ 'tools/greet.ts': '(', 'tools/more/new.tool.yml': manifest('new', './gone.ts') });
  await expect.poll(editor.problems, PATIENTLY).toEqual(['handler-missing at tools/more/new.tool.yml: ./gone.ts']);
  rmSync(join(project.root, 'tools/more'), { recursive: true });
  await expect.poll(editor.diagnostics, PATIENTLY).toEqual([]);
});

test('a package that is installed later is seen', async () => {
  const project = createProject({ ...WORDS, 'input.ts': "export type { Input } from 'inputs';" });
  const editor = await openEditor(project.root);
  expect(await editor.problems()).toHaveLength(1);
  project.write(under('node_modules/inputs', { 'package.json': { types: 'a.d.ts' }, 'a.d.ts': WORDS['input.ts'] }));
  project.write({ 'package-lock.json': {} });
  await expect.poll(editor.problems, PATIENTLY).toEqual([]);
});

test.each([
  ['a mark that the editor hides', '\ufeff', ''],
  ['a mark that the editor sends', '\ufeff', '\ufeff'],
  ['no mark', '', ''],
])('places are right with CRLF, characters outside the BMP and %s', async (_, onDisk, inEditor) => {
  const line = (id) => `- { description: 😀𝒳, id: ${id}, defaultConfiguration: { enabled: true }, permission: [], `;
  const text = `${line('a')}handler: ./words.ts#no }\r\n# 😀\r\n${line('b')}handler: ./words.ts#none }\r\n`;
  const editor = await openEditor(createProject({ ...WORDS, 'tools/a.tool.yml': onDisk + text }).root);
  const expected = ['no', 'none'].map((name) => `handler-missing at tools/a.tool.yml: ./words.ts#${name}`);
  expect(await editor.problems()).toEqual(expected);
  await editor.type('tools/a.tool.yml', inEditor + text);
  expect(await editor.problems()).toEqual(expected);
  expect(await editor.hover('tools/a.tool.yml', ', defaultConfiguration')).toContain('`a`');
  expect(await editor.hover('tools/a.tool.yml', ' a, default')).toBeUndefined();
});

test("a PHP file's byte order mark is still reported when the editor hides it", async () => {
  const site = fixtureFiles('drupal/site');
  const editor = await openEditor(createProject({ ...site, [PLUGIN]: `\ufeff${site[PLUGIN]}` }).root);
  await editor.type(PLUGIN, site[PLUGIN]);
  expect(await editor.problems()).toContain(`php-byte-order-mark at ${PLUGIN}: `);
});

test('a folder that was opened through a link keeps that name', async () => {
  const link = join(temporaryDirectory(), 'my tools #1');
  symlinkSync(createProject(WORDS).root, link);
  const editor = await openEditor(link);
  await editor.replace('tools/words.ts', 'count', 'total');
  expect(await editor.problems()).toEqual(['handler-missing at tools/words.tool.yml: ./words.ts#count']);
});

test('a source that is a link follows the unsaved text of its target', async () => {
  const { root } = createProject({ ...WORDS, 'shared/a.tool.yml': '[]' });
  symlinkSync(join(root, 'shared'), join(root, 'tools/shared'));
  const editor = await openEditor(root);
  await editor.type('shared/a.tool.yml', manifest('a', './gone.ts'));
  await expect.poll(editor.problems, PATIENTLY).toEqual(['handler-missing at shared/a.tool.yml: ./gone.ts']);
});

test('a buffer that is no file is left alone', async () => {
  const editor = await openEditor(createProject(WORDS).root);
  const textDocument = { uri: 'untitled:Untitled-1', languageId: 'yaml', version: 1, text: '{' };
  await editor.connection.sendNotification('textDocument/didOpen', { textDocument });
  const at = { textDocument, position: { line: 0, character: 0 } };
  expect(await editor.connection.sendRequest('textDocument/hover', at)).toBeNull();
  expect([await editor.problems(), editor.faults]).toEqual([[], []]);
});
