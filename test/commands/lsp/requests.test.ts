import { expect, test } from 'vitest';
import { compileFiles, LEAN } from '../../support/compile.js';
import { openEditor } from '../../support/editor.js';
import { createProject } from '../../support/project.js';
import { BRIDGE, fixtureFiles, MODULE, manifest, PLUGIN, WORDS } from './samples.js';

const fencedIn = (markdown) => JSON.parse(/^```json\n(.*)\n```$/ms.exec(markdown)[1]);

test('a hover gives the wire name and the schema that clients are sent, from unsaved text', async () => {
  const files = { ...WORDS, 'toolwright.config.yml': 'clients: [gemini]' };
  const editor = await openEditor(createProject(files).root);
  await editor.replace('input.ts', 'text: string', 'text: string; limit?: number');
  const hover = await editor.hover('tools/words.tool.yml', 'text/count');
  expect(hover).toMatch(/^The tool `text\/count` has the wire name `text__count`\.\n/);
  const saved = await compileFiles({ ...files, 'input.ts': editor.textOf('input.ts') });
  expect(fencedIn(hover).inputSchema).toEqual(saved.tool('text/count').listedSchema);
  expect(await editor.hover('tools/words.ts', 'count')).toBe(hover);
  expect(await editor.hover('tools/greet.ts', "'greet'")).toContain('`greet`');
  expect(await editor.hover('tools/greet.ts', 'execute')).toBeUndefined();
});

test('a hover shows the derivatives of a definition, or the one under the cursor', async () => {
  const derivatives = `derivatives: { ${[...'abcdefg'].map((key) => `${key}${key}: {}`).join(', ')} }\n`;
  const editor = await openEditor(
    createProject({ ...WORDS, 'tools/words.tool.yml': manifest('x') + derivatives }).root,
  );
  const namesAt = async (text) => (await editor.hover('tools/words.tool.yml', text)).match(/(?<=name `)\w+|\d+ more/g);
  expect(await namesAt('x\n')).toEqual(['x__aa', 'x__bb', 'x__cc', 'x__dd', 'x__ee', '2 more']);
  expect(await namesAt('gg')).toEqual(['x__gg']);
});

test("users' text stays text in a hover", async () => {
  const description = 'a\n```\n![x](https://example.com/x.png) <img src=x> \u202e';
  const text = `${manifest('a').replace('Counts words.', JSON.stringify(description))}wireName: "a\` [b](c)\\n# d"\n`;
  const { root } = createProject({ ...WORDS, 'tools/words.tool.yml': text });
  const hover = await (await openEditor(root)).hover('tools/words.tool.yml', 'a\n');
  expect(hover.split('\n')[0]).toBe('The tool `a` has the wire name `a`.');
  expect(hover.match(/^\s*```/gm)).toHaveLength(2);
  expect(fencedIn(hover).description).toBe(description.replace('\u202e', '<U+202E>'));
});

test('a tool that an SDK server registers has a hover, unless its name is invalid', async () => {
  const server = `import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
const server = new McpServer({ name: 'a', version: '1' });
server.registerTool('get-page', { description: 'A tool.' }, () => ({ content: [] }));
server.registerTool('a\` [b](c)', { description: 'A tool.' }, () => ({ content: [] }));`;
  const files = { ...LEAN, 'toolwright.config.yml': 'sources: [{ path: src, reads: sdk }]', 'src/server.ts': server };
  const editor = await openEditor(createProject(files).root);
  expect(await editor.hover('src/server.ts', 'get-page')).toContain('has the wire name `get-page`');
  expect(await editor.hover('src/server.ts', '[b]')).toBeUndefined();
});

test('an editor without Markdown gets plain text', async () => {
  const editor = await openEditor(createProject(WORDS).root, { capabilities: {} });
  expect(await editor.hover('tools/greet.ts', "'greet'")).toMatch(/^The tool greet has the wire name greet\.\n\n\{\n/);
});

test('`handler` leads to its function, through a re-export, and to its file while that is broken', async () => {
  const editor = await openEditor(createProject(WORDS).root);
  const definitions = () => editor.definitions('tools/words.tool.yml', 'words.ts');
  expect(await definitions()).toEqual(['tools/words.ts: count']);
  await editor.type('total.ts', '/* 😀 */\r\nexport const total = () => {};');
  await editor.type('tools/words.ts', "export { total as count } from '../total.js';");
  expect(await definitions()).toEqual(['total.ts: total']);
  await editor.type('total.ts', '// Moved.\nconst other = 1;\nexport function total() {}');
  expect(await definitions()).toEqual(['total.ts: total']);
  await editor.type('tools/words.ts', 'export function (');
  expect(await definitions()).toEqual(['tools/words.ts: ']);
  expect(await editor.definitions('tools/words.tool.yml', 'Counts')).toEqual([]);
});

test('`tool_id` leads to its plugin, which shows the tool that it becomes', async () => {
  const editor = await openEditor(createProject(fixtureFiles('drupal/site')).root);
  const plugin = `${MODULE}/src/Plugin/tool/Tool/TagOrder.php`;
  expect(await editor.definitions(BRIDGE, 'acme:')).toEqual([`${plugin}: 'acme:tag_order'`]);
  expect(await editor.hover(plugin, 'acme:tag_order')).toContain('The tool `site/');
});

test('entries are symbols, found loosely by path or by wire name', async () => {
  const editor = await openEditor(createProject(WORDS).root);
  const count = 'at tools/words.tool.yml: text/count';
  expect(await editor.symbols()).toEqual(["greet at tools/greet.ts: 'greet'", `text/count ${count}`]);
  expect(await editor.symbols('TxCnt')).toEqual([`text/count ${count}`]);
  expect(await editor.symbols('text__c')).toEqual([`text__count ${count}`]);
  expect(await editor.symbols('counttext')).toEqual([]);
});

test('a safe fix is preferred, is offered only on its lines, and removes its finding', async () => {
  const site = fixtureFiles('drupal/site');
  const text = site[PLUGIN].replaceAll('\n', '\r\n');
  const editor = await openEditor(createProject(site).root);
  await editor.type(PLUGIN, text.replace('description:', '/* 😀 */ descripton:'));
  const [fix, ...others] = await editor.fixes(PLUGIN);
  expect([fix.title, fix.isPreferred, others]).toEqual(['Replace `descripton` with `description`', true, []]);
  const top = { line: 0, character: 0 };
  expect(await editor.fixes(PLUGIN, { start: top, end: top })).toEqual([]);
  await editor.apply(fix);
  expect(editor.textOf(PLUGIN)).toBe(text.replace('description:', '/* 😀 */ description:'));
  expect(await editor.fixes(PLUGIN)).toEqual([]);
});

test('a fix that turns a tool on is not preferred', async () => {
  const site = fixtureFiles('drupal/site');
  const editor = await openEditor(createProject(site).root);
  await editor.replace(BRIDGE, 'acme:tag_order', 'acme:tag_ordre');
  const [fix] = await editor.fixes(BRIDGE);
  expect(fix).toMatchObject({ title: expect.stringMatching(/ \(unsafe\)$/), isPreferred: false });
  await editor.apply(fix);
  expect(editor.textOf(BRIDGE)).toBe(site[BRIDGE]);
});

test('fixes mend a manifest with a byte order mark and CRLF, and TypeScript', async () => {
  const text = `\ufeffreadOnly: false\r\n${WORDS['tools/words.tool.yml'].replaceAll('\n', '\r\n')}`;
  const editor = await openEditor(createProject(WORDS).root);
  await editor.type('tools/words.tool.yml', text.replace('readOnly', 'readOnyl'));
  await editor.replace('tools/greet.ts', 'description', 'descripton');
  for (const name of ['tools/words.tool.yml', 'tools/greet.ts']) await editor.apply((await editor.fixes(name))[0]);
  expect([editor.textOf('tools/words.tool.yml'), editor.textOf('tools/greet.ts')]).toEqual([
    text,
    WORDS['tools/greet.ts'],
  ]);
  expect(await editor.problems()).toEqual([]);
});
