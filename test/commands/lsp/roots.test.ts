import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkFindings, openEditor } from '../../support/editor.js';
import { createProject } from '../../support/project.js';
import { BRIDGE, fixtureFiles, MODULE, PLUGIN, under } from './samples.js';

const remote = (id) => `id: ${id}
description: Fetches a page.
defaultConfiguration: { enabled: true }
permission: []
http: { method: GET, url: "https://example.com/" }
`;
const namesIn = async (editor) => (await editor.symbols()).map((symbol) => symbol.split(' ')[0]).sort();

test('projects in subfolders are found, with or without a configuration, and kept apart', async () => {
  const { root } = createProject({
    'apps/one/tools/a.tool.yml': remote('same'),
    'apps/two/toolwright.config.yml': 'sources: [{ path: mcp }, { path: ../../shared, mount: shared }]',
    'apps/two/mcp/a.tool.yml': remote('same'),
    'apps/three/toolwright.config.yml': 'sources: [{ path: ../../shared, mount: shared }]',
    'shared/a.tool.yml': remote('a'),
  });
  const editor = await openEditor(root);
  expect([await namesIn(editor), await editor.problems()]).toEqual([['same', 'same', 'shared/a'], []]);
  await editor.replace('shared/a.tool.yml', 'GET', 'GOT');
  expect(await editor.problems()).toEqual(['definition-invalid at shared/a.tool.yml: GOT']);
});

test.each([
  ['too deep for the search', ['.']],
  ['above the open folder', ['a/b/c/d/e/tools']],
  ['in no open folder', []],
])('opening a file finds a project that is %s', async (_, folders) => {
  const name = 'a/b/c/d/e/tools/a.tool.yml';
  const editor = await openEditor(createProject({ [name]: remote('a') }).root, { folders });
  await editor.replace(name, 'GET', 'GOT');
  expect(await editor.problems()).toEqual([`definition-invalid at ${name}: GOT`]);
});

test('folders that the editor adds and removes bring and take their findings', async () => {
  const { root } = createProject({ 'one/tools/a.tool.yml': '1', 'two/tools/a.tool.yml': '2' });
  const editor = await openEditor(root, { folders: ['one'] });
  expect(await editor.problems()).toEqual(['definition-invalid at one/tools/a.tool.yml: 1']);
  const [removed, added] = ['one', 'two'].map((name) => [{ name, uri: editor.uriOf(name) }]);
  await editor.connection.sendNotification('workspace/didChangeWorkspaceFolders', { event: { added, removed } });
  expect(await editor.problems()).toEqual(['definition-invalid at two/tools/a.tool.yml: 2']);
});

test('a new configuration takes over from the project below it', async () => {
  const editor = await openEditor(createProject({ 'app/tools/a.tool.yml': remote('a') }).root);
  expect(await namesIn(editor)).toEqual(['a']);
  await editor.type('toolwright.config.yml', 'sources: [{ path: app/tools, mount: app }]');
  expect(await namesIn(editor)).toEqual(['app/a']);
});

test('code that has nothing to do with MCP draws no findings', async () => {
  const files = { 'tools/release.ts': 'const (', 'blog/blog.info.yml': 'name: Blog', 'blog/src/Post.php': '<?php {' };
  const editor = await openEditor(createProject(files).root);
  for (const name of Object.keys(files)) await editor.type(name);
  expect([await editor.problems(), editor.faults]).toEqual([[], []]);
});

test.each([
  ['module', MODULE],
  ['site', '.'],
])('a Drupal %s with no configuration has the findings of check in its folder', async (_, folder) => {
  const { 'toolwright.config.yml': _config, ...site } = fixtureFiles('drupal/site');
  const project = createProject(under('site', { ...site, 'composer.json': '{}' }));
  const root = join(project.root, 'site', folder);
  const editor = await openEditor(root);
  expect(await namesIn(editor)).toContain('orders.list');
  const name = join('/', PLUGIN).slice(join('/', folder, '/').length);
  await editor.replace(name, 'description:', 'descripton:');
  const findings = await editor.findings();
  project.write({ [`site/${PLUGIN}`]: editor.textOf(name) });
  expect(findings).toEqual(await checkFindings(root));
  expect(findings.join()).toContain('descripton');
  if (folder === '.') expect(await editor.definitions(BRIDGE, 'acme:')).toHaveLength(1);
});
