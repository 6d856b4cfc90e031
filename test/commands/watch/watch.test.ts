import { readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { compiledRegistry } from '../../../generator/commands/cli/sources.js';
import { Compiler, compile } from '../../../generator/compile.js';
import { capture } from '../../support/cli.js';
import { BASICS, IMPORTS, LEAN, MANIFEST } from '../../support/compile.js';
import { gatewayOf } from '../../support/gateway.js';
import { connectHttp, ERAS, textOf } from '../../support/mcp.js';
import { createProject, writeFiles } from '../../support/project.js';
import { serveProject } from '../../support/serve.js';
import { snapshot } from '../build/support.js';

const tool = (id, type, preamble = '', result = '') =>
  `${IMPORTS}${preamble}\nexport default defineTool({ id: ${id}, ${BASICS}, execute(input: ${type}) { return ${result}; } });`;
const SHARED = "import { type Input, ID } from '../shared/index.js';";
const plugin = (id) => `<?php
namespace Drupal\\shop\\Plugin\\mcp_server\\Tool;
#[\\Drupal\\mcp_server\\Attribute\\Tool(id: '${id}', label: 'A', description: 'A tool.')]
class Ping extends \\Drupal\\mcp_server\\Plugin\\ToolPluginBase {
  protected function defaultConfiguration(): array { return ['enabled' => TRUE]; }
  function execute($arguments, $gateway): mixed { return NULL; }
}`;

// Each file's possible contents, the first being the start. `null` deletes it.
const VERSIONS = {
  'tools/a.ts': [
    tool('ID', 'Input', SHARED),
    tool("'a2'", "Pick<Input, 'mode'> & Ambient", SHARED),
    tool("'a_b'", '{}'),
    null,
    'export const =',
  ],
  'tools/b.ts': [
    tool("'aB'", "{ mode: Exclude<'y' | 'z' | 'x', 'z'> } & Ambient"),
    tool("'b'", '{}', "import '../shared/augment.js';"),
    null,
  ],
  'tools/sub/c.tool.json': [
    null,
    [{ ...MANIFEST, id: 'c', handler: '../../shared/handler.ts' }],
    [{ ...MANIFEST, id: 'c2', device: 'd', handler: '../../shared/handler.ts' }],
  ],
  'shared/index.ts': [
    "export * from './types.js'; export const ID = 'a';",
    "export * from './types.js'; export const ID = 'moved';",
  ],
  'shared/types.ts': [
    "export interface Input { mode: 'x' | 'y' }",
    "export interface Input { /** New. */ mode: 'y' | 'x'; n?: number }",
    'export interface Input { mode: 1 }',
    null,
  ],
  'shared/handler.ts': [
    "import type { Input } from './types.js'; export default (input: Input) => {};",
    'export default (input: Ambient) => {};',
  ],
  'shared/augment.ts': ['export {}; declare global { interface Ambient { added?: 1 } }', 'export {};'],
  'globals.d.ts': ['interface Ambient { one?: string }', 'interface Ambient { two?: string }'],
  'toolwright.config.yml': [
    null,
    'maxWireNameLength: 16\nsources: [{ path: tools, mount: very/long/mount }]',
    'name: other',
  ],
  'tools/shop/shop.info.yml': ['name: Shop'],
  'tools/shop/src/Plugin/mcp_server/Tool/Ping.php': [plugin('ping'), plugin('pong'), null],
};

function apply(project, name, version) {
  if (version === null) rmSync(join(project.root, name), { force: true });
  else project.write({ [name]: version });
}

test('any series of edits ends in the same bytes and diagnostics as a clean build', async () => {
  const edit = fc.constantFrom(
    ...Object.entries(VERSIONS).flatMap(([name, versions]) => versions.map((version) => [name, version])),
  );
  let built = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 8, maxLength: 8 }), async (edits) => {
      const project = createProject({
        'tsconfig.json': { compilerOptions: { module: 'nodenext', lib: ['es5'], types: [] } },
      });
      for (const [name, [first]] of Object.entries(VERSIONS)) apply(project, name, first);
      const compiler = new Compiler({ root: project.root });
      await compiler.run('emit');
      for (const [name, version] of edits) {
        apply(project, name, version);
        compiler.refresh();
        const [incremental, clean] = [await compiler.run('emit'), await compile({ root: project.root })];
        expect(incremental.diagnostics).toEqual(clean.diagnostics);
        expect(incremental.files).toEqual(clean.files);
        if (clean.files.size > 0) built++;
      }
    }),
    { seed: 2, numRuns: Number(process.env.WATCH_RUNS ?? 8) },
  );
  expect(built).toBeGreaterThan(20);
});

test('generate --watch follows imported types, new folders, renames and a replaced folder', async () => {
  const project = createProject(LEAN);
  for (const name of ['tools/a.ts', 'shared/index.ts', 'shared/types.ts']) apply(project, name, VERSIONS[name][0]);
  const watcher = project.start(['generate', '--watch']);
  await watcher.waitFor(/watching for changes/);
  const shows = (text) =>
    vi.waitFor(() => expect(project.read('generated/catalog.json')).toContain(text), { timeout: 30_000 });

  project.write({ 'shared/saved.tmp': 'export interface Input { renamed: 1 }' });
  renameSync(join(project.root, 'shared/saved.tmp'), join(project.root, 'shared/types.ts'));
  await shows('renamed');
  project.write({ 'tools/deep/er/b.ts': tool("'nested'", '{}') });
  await shows('nested');
  rmSync(join(project.root, 'tools'), { recursive: true });
  await watcher.waitFor(/no-tools/);
  project.write({ 'tools/c.ts': tool("'reborn'", '{}') });
  await shows('reborn');
  project.write({ 'tools/c.ts': tool("'again'", '{}') });
  await shows('again');
  project.write({ 'toolwright.config.yml': 'name: configured' });
  await shows('configured');
  expect((await project.run(['generate', '--check'])).code).toBe(0);
});

test('serve --watch serves each good edit, and the last good registry through a broken one', async () => {
  const project = createProject({
    ...LEAN,
    'words.ts': "export const word = () => 'one';",
    'tools/say.ts': tool("'say'", '{}', "import { word } from '../words.js';", 'word()'),
    'tools/here.ts': tool("'here'", '{}', '', 'import.meta.url'),
  });
  const server = project.start(['serve', '--watch', '--no-auth', '--port', '0']);
  const client = await connectHttp(ERAS[1], await server.listening());
  const says = (text) =>
    vi.waitFor(async () => expect(textOf(await client.call('say', {}))).toBe(text), { timeout: 30_000 });
  await says('one');
  project.write({ 'words.ts': "export const word = () => 'two';" });
  await says('two');

  project.write({ 'tools/here.ts': 'export const = ;' });
  await server.waitFor(/syntax-error[\s\S]*still serving/);
  expect(textOf(await client.call('here', {}))).toBe(`file://${project.root}/tools/here.ts`);

  project.write({ 'tools/here.ts': tool("'there'", '{}') });
  await vi.waitFor(async () => expect(await client.names()).toContain('there'), { timeout: 30_000 });
  expect(await server.stop()).toBe(0);
  expect(readdirSync(join(project.root, '.toolwright'))).toEqual(['.gitignore']);
});

/** Gives a gateway in this process the registries that `serve --watch` would give its own. */
async function watching(files, prepare = () => {}) {
  const project = createProject({ ...LEAN, ...files });
  prepare(project.root);
  const stderr = capture(process.stderr);
  onTestFinished(stderr.release);
  const options = { project: project.root, watch: true };
  const { registry, close } = await compiledRegistry.open(options, (next) => gateway.setRegistry(next));
  onTestFinished(close);
  const { gateway, connect } = gatewayOf(registry.tools, { registry });
  const client = await connect(ERAS[1]);
  const says = (text) =>
    vi.waitFor(async () => expect(textOf(await client.call('say', {}))).toContain(text), { timeout: 15_000 });
  return { project, output: stderr.text, says };
}

const saying = (result, preamble = '') => tool("'say'", '{}', preamble, result);

test('watch mode follows the subfolders of a folder that took the place of another', async () => {
  const { project, says } = await watching({ 'tools/a/b/say.ts': saying("'one'"), 'new/b/say.ts': saying("'two'") });
  renameSync(join(project.root, 'tools/a'), join(project.root, 'old'));
  renameSync(join(project.root, 'new'), join(project.root, 'tools/a'));
  await says('two');
  project.write({ 'tools/a/b/say.ts': saying("'three'") });
  await says('three');
});

test('watch mode follows the target of a linked file', async () => {
  const tsconfig = { ...LEAN['tsconfig.json'], include: ['tools'] };
  const files = { 'tsconfig.json': tsconfig, 'shared/say.ts': saying("'one'"), 'tools/empty.ts': '' };
  const { project, says } = await watching(files, (root) =>
    symlinkSync('../shared/say.ts', join(root, 'tools/say.ts')),
  );
  for (const word of ['two', 'three']) {
    project.write({ 'shared/say.ts': saying(`'${word}'`) });
    await says(word);
  }
});

test('watch mode follows an imported dot file', async () => {
  const { project, says } = await watching({
    '.word.ts': "export default 'one';",
    'tools/say.ts': saying('word', "import word from '../.word.js';"),
  });
  for (const word of ['two', 'three']) {
    project.write({ '.word.ts': `export default '${word}';` });
    await says(word);
  }
});

test('serve --watch follows files that only the bundler reads', async () => {
  const { project, says } = await watching({
    'lib/word.mjs': "export default 'one';",
    'lib/word.d.mts': 'declare const word: string; export default word;',
    'texts/end.txt': '.',
    'tools/say.ts': saying('word + end', "import word from '../lib/word.mjs'; import end from '../texts/end.txt';"),
  });
  project.write({ 'lib/word.mjs': "export default 'two';" });
  await says('two.');
  project.write({ 'texts/end.txt': '!' });
  await says('two!');
});

test('serve --watch loads a handler again once its package is installed', async () => {
  const { project, says } = await watching({ 'tools/say.ts': saying('word', "import word from 'word';") });
  await says('internal');
  project.write({
    'node_modules/word/package.json': { name: 'word' },
    'node_modules/word/index.js': "module.exports = 'installed';",
    'package.json': { name: 'acme', type: 'module', dependencies: { word: '1' } },
  });
  await says('installed');
});

test('serve --watch says that it is still serving after a broken configuration', async () => {
  const { project, output, says } = await watching({ 'tools/say.ts': saying("'one'") });
  project.write({ 'toolwright.config.yml': 'sourcs: [tools]' });
  await vi.waitFor(() => expect(output()).toMatch(/config-invalid[\s\S]*still serving/), { timeout: 15_000 });
  await says('one');
});

const answerOf = async (project) => (await (await serveProject(project)).http('say', { body: {} })).body;

test('served code may be CommonJS, and knows where it was written', async () => {
  const project = createProject({
    ...LEAN,
    'lib/old.cjs': "exports.old = require('node:path').basename(__filename);",
    'lib/new.mjs': 'export const url = import.meta.url;',
    'tools/say.ts': saying(
      "[old, url, __dirname].join(' ')",
      "import { old } from '../lib/old.cjs'; import { url } from '../lib/new.mjs';",
    ),
  });
  expect(await answerOf(project)).toBe(`old.cjs file://${project.root}/lib/new.mjs ${project.root}/tools`);
});

test("served code that asks where it is keeps the project's compiler options", async () => {
  const preamble = `let seen = '';
    function note(_target: object, key: unknown) { seen = typeof key; }
    class Entity { @note save() { return import.meta.url; } }`;
  const project = createProject({
    'tsconfig.json': { compilerOptions: { ...LEAN['tsconfig.json'].compilerOptions, experimentalDecorators: true } },
    'tools/say.ts': saying('seen', preamble),
  });
  expect(await answerOf(project)).toBe('string');
});

test('serve --watch repairs a generated/ that is restored or deleted from outside', async () => {
  const typed = (type) => tool("'say'", `{ word?: ${type} }`, '', "'said'");
  const { project, output } = await watching({ 'tools/say.ts': typed('string') });
  const out = join(project.root, 'generated');
  const old = snapshot(out);
  project.write({ 'tools/say.ts': typed('number') });
  await vi.waitFor(() => expect(output()).toContain('serving the new registry'), { timeout: 15_000 });
  const current = snapshot(out);
  expect(current).not.toEqual(old);
  for (const disturb of [() => writeFiles(out, old), () => rmSync(out, { recursive: true })]) {
    disturb();
    await vi.waitFor(() => expect(snapshot(out)).toEqual(current), { timeout: 15_000 });
  }
});

test('a linked manifest finds its handler beside the link, or else beside the real file', async () => {
  const project = createProject({
    ...LEAN,
    'shared/say.tool.json': { ...MANIFEST, id: 'say', handler: './say.ts' },
    'shared/say.ts': "export default () => 'real';",
    'tools/empty.ts': '',
  });
  symlinkSync('../shared/say.tool.json', join(project.root, 'tools/say.tool.json'));
  expect(await answerOf(project)).toBe('real');
  project.write({ 'tools/say.ts': "export default () => 'link';" });
  expect(await answerOf(project)).toBe('link');
});
