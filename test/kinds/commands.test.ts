// What the commands do with resources and prompts.
import { cpSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { diffCatalogs } from '../../generator/commands/diff/diff.js';
import { watch } from '../../generator/commands/watch/watch.js';
import { compileFiles, LEAN, MANIFEST, typecheck } from '../support/compile.js';
import { openEditor } from '../support/editor.js';
import { connectStdio } from '../support/mcp.js';
import { createProject, temporaryDirectory } from '../support/project.js';

const GREET = { id: 'greet', arguments: [{ name: 'who', required: true }], template: 'Greet {{who}}.', ...MANIFEST };
const README = { id: 'readme', uri: 'docs://readme', file: '../README.md', ...MANIFEST };

test('new writes a resource and a prompt that pass check, and that the typed client knows', async () => {
  const project = createProject({
    ...LEAN,
    'use.ts': `import { createClient } from './generated/client.js';
      const client = createClient({ url: '' });
      await client.read('notes/one', { name: 'a' });
      await client.getPrompt('explain', { topic: 'a', level: 'expert' });
      // @ts-expect-error
      await client.getPrompt('explain', { topic: 'a', level: 'other' });
      // @ts-expect-error
      await client.read('notes/one');
      // @ts-expect-error
      await client.read('explain', { topic: 'a' });`,
  });
  expect(await project.run(['new', 'resource', 'notes/one'])).toMatchObject({ code: 0, stderr: '' });
  expect(await project.run(['new', 'prompt', 'explain'])).toMatchObject({ code: 0, stderr: '' });
  const { stdout, stderr } = await project.run(['generate']);
  expect(stdout + stderr).toContain('0 tools, 1 resource, 1 prompt. 0 errors, 0 warnings.');
  expect(await typecheck(project, ['generated', 'use.ts'])).toBe('');
});

test('dist/ holds exactly the files that can be read, and serves them from anywhere', async () => {
  const project = createProject({
    ...LEAN,
    'tools/a.resource.yml': [
      README,
      { id: 'guides', uri: 'guides://{+path}', file: '../my guides/{path}.md', ...MANIFEST },
      { id: 'none', uri: 'none://{name}', file: '../{name}.none', ...MANIFEST },
      { id: 'view', uri: 'ui://view', file: 'view.html', ...MANIFEST },
    ],
    'tools/a.prompt.yml': [
      GREET,
      {
        id: 'short',
        inputSchema: { properties: { a: { type: 'string', maxLength: 1 } } },
        template: '{{a}}',
        ...MANIFEST,
      },
    ],
    'tools/view.html': '<p>View',
    'README.md': '# Read me',
    'outside.md': 'no',
    'my guides/deep/b.md': 'B',
    'my guides/secrets.md': 'S',
    'my guides/.hidden.md': 'no',
    'my guides/other.txt': 'no',
  });
  symlinkSync('../outside.md', join(project.root, 'my guides/link.md'));
  const { code, stdout, stderr } = await project.run(['build', '--no-typecheck']);
  expect([code, stdout + stderr]).toEqual([0, expect.stringMatching(/resource-confidential.*my guides\/secrets\.md/s)]);
  const shipped = readdirSync(join(project.root, 'dist/files'), { recursive: true }).sort();
  expect(shipped).toEqual([
    '.keep',
    'README.md',
    'my guides',
    'my guides/deep',
    'my guides/deep/b.md',
    'my guides/secrets.md',
  ]);

  const elsewhere = temporaryDirectory();
  cpSync(join(project.root, 'dist'), elsewhere, { recursive: true });
  for (const name of ['README.md', 'my guides', 'generated', 'tools'])
    rmSync(join(project.root, name), { recursive: true });
  const { client } = await connectStdio('2025-11-25', [join(elsewhere, 'server.mjs'), 'serve', '--stdio'], {
    cwd: temporaryDirectory(),
  });
  const read = async (uri) => (await client.readResource({ uri })).contents[0];
  expect(await read('docs://readme')).toMatchObject({ text: '# Read me', mimeType: 'text/markdown' });
  expect(await read('guides://deep/b')).toMatchObject({ text: 'B' });
  expect(await read('ui://view')).toMatchObject({ text: '<p>View', mimeType: 'text/html;profile=mcp-app' });
  expect((await client.getPrompt({ name: 'greet', arguments: { who: 'Ada' } })).messages[0].content.text).toBe(
    'Greet Ada.',
  );
  await expect(client.getPrompt({ name: 'short', arguments: { a: 'long' } })).rejects.toThrow(/1 character/);
});

test('watch mode follows a page, and a file that goes and comes back', async () => {
  const project = createProject({
    'tools/a.resource.yml': [README, { id: 'view', uri: 'ui://view', file: '../app/view.html', ...MANIFEST }],
    'README.md': 'A',
    'app/view.html': '<link rel=stylesheet href="styles/a.css">',
    'app/styles/a.css': 'a { color: red }',
  });
  const builds = [];
  const onBuild = ({ diagnostics }) => builds.push(diagnostics.map(({ code }) => code));
  const watcher = await watch({ root: project.root, onBuild, onError: (error) => builds.push(error) });
  onTestFinished(() => watcher.close());
  const until = (check) => vi.waitFor(check, { timeout: 20_000 });
  project.write({ 'app/styles/a.css': 'a { color: tan }' });
  await until(() => expect(project.read('generated/assets/view.mjs')).toContain('color:tan'));
  rmSync(join(project.root, 'README.md'));
  await until(() => expect(builds.at(-1)).toEqual(['reference-missing']));
  project.write({ 'README.md': 'B', 'tools/a.resource.yml': README });
  await until(() => expect(readdirSync(join(project.root, 'generated'))).not.toContain('assets'));
  expect(builds.at(-1)).toEqual([]);
});

test('an editor finds a project of prompts alone, and checks its unsaved text', async () => {
  const file = 'tools/a.prompt.yml';
  const editor = await openEditor(createProject({ [file]: GREET }).root);
  expect(await editor.hover(file, 'greet')).toMatch(/The prompt `greet`.*"name": "who"/s);
  await editor.replace(file, '{{who}}', '{{whho}}');
  expect(await editor.problems()).toEqual([`prompt-argument-invalid at ${file}: whho`]);
  await editor.apply((await editor.fixes(file))[0]);
  expect([editor.textOf(file).includes('{{who}}'), await editor.problems()]).toEqual([true, []]);
});

const catalogOf = async ({ resource, prompt }) => {
  const { files, diagnostics } = await compileFiles({
    'tools/a.resource.yml': {
      id: 'page',
      uri: 'd://{slug}{?a}',
      mimeType: 'text/plain',
      upstream: 'crm',
      ...MANIFEST,
      ...resource,
    },
    'tools/a.prompt.yml': { ...GREET, ...prompt },
    'toolwright.config.yml': { upstreams: { crm: { url: 'http://127.0.0.1:1/' } } },
  });
  expect(diagnostics).toEqual([]);
  return JSON.parse(files.get('catalog.json'));
};
const WHO = GREET.arguments[0];

test.each([
  [{ prompt: { template: 'Hello {{who}}' } }, []],
  [{ prompt: { arguments: [WHO, { name: 'tone' }], template: '{{who}} {{tone}}' } }, ['compatible input.tone']],
  [
    { prompt: { arguments: [WHO, { name: 'tone', required: true }], template: '{{who}} {{tone}}' } },
    ['breaking input.tone'],
  ],
  [{ prompt: { arguments: [{ ...WHO, enum: ['Ada'] }] } }, ['breaking input.who']],
  [{ prompt: { wireName: 'hello', permission: 'greet' } }, ['breaking wireName', 'breaking permissions']],
  [{ resource: { uri: 'e://{slug}{?a}' } }, ['breaking uri']],
  [{ resource: { uri: 'd://{slug}{?a,b}' } }, ['compatible input.b']],
  [{ resource: { uri: 'd://{slug}' } }, ['breaking input.a']],
  [{ resource: { inputSchema: { properties: { slug: { type: 'string', maxLength: 3 } } } } }, ['breaking input.slug']],
  [{ resource: { mimeType: 'text/html', size: 1 } }, ['breaking mimeType', 'compatible size']],
])('diff judges %j', async (edit, expected) => {
  const { changes } = diffCatalogs(await catalogOf({}), await catalogOf(edit));
  expect(changes.map(({ impact, at }) => `${impact} ${at}`)).toEqual(expected);
});

test('diff takes a catalog with neither list, and refuses a damaged one', async () => {
  const now = await catalogOf({});
  const { resources, prompts, ...old } = now;
  const codesOf = (...catalogs) => diffCatalogs(...catalogs).changes.map(({ impact, code }) => `${impact} ${code}`);
  expect(codesOf(old, now)).toEqual(['compatible prompt-added', 'compatible resource-added']);
  expect(codesOf(now, old)).toEqual(['breaking prompt-removed', 'breaking resource-removed']);
  expect(() => diffCatalogs(old, { ...now, resources: [{ ...resources[0], uri: 1 }] })).toThrow(
    '/resources/0/uri must be string',
  );
});
