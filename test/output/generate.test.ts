import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync, watch } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generate } from '../../generator/index.js';
import { BASICS, IMPORTS, LEAN, MANIFEST } from '../support/compile.js';
import { createProject } from '../support/project.js';

const remote = (id, more) => ({ ...MANIFEST, id, http: { method: 'GET', url: 'https://example.com/' }, ...more });
const many = (count, description = 'A tool.') =>
  Array.from({ length: count }, (_, index) =>
    remote(`t${index}`, { inputSchema: { properties: { [description]: { type: 'string' } } } }),
  );
const MANY_CONFIG = { 'toolwright.config.yml': 'clients: []' };

function outputOf({ root }) {
  const out = join(root, 'generated');
  const names = readdirSync(out, { recursive: true }).filter((name) => statSync(join(out, name)).isFile());
  return Object.fromEntries(names.sort().map((name) => [name, readFileSync(join(out, name), 'utf8')]));
}

test('a build with errors exits 1, prints JSON as asked, and leaves the old output untouched', async () => {
  const project = createProject({ 'tools/a.tool.json': [remote('a')] });
  expect((await project.run(['generate'])).code).toBe(0);
  const before = outputOf(project);
  project.write({ 'tools/a.tool.json': [remote('b')], 'tools/b.tool.yml': '\nid: not valid' });
  const { code, stdout } = await project.run(['generate', '--format', 'json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).diagnostics).toContainEqual(
    expect.objectContaining({
      code: 'name-invalid',
      severity: 'error',
      file: 'tools/b.tool.yml',
      line: 2,
      column: 5,
      endLine: 2,
      endColumn: 14,
    }),
  );
  expect(outputOf(project)).toEqual(before);
});

test('check writes nothing, takes paths in place of the sources, and counts warnings', async () => {
  const project = createProject({ 'elsewhere/a.tool.json': [remote('a', { permission: undefined })] });
  const codeOf = async (...args) => (await project.run(args)).code;
  expect(
    await Promise.all([
      codeOf('check'),
      codeOf('check', 'elsewhere'),
      codeOf('check', 'elsewhere', '--max-warnings', '0'),
      codeOf('check', 'nowhere'),
      codeOf('check', '--format', 'xml'),
      codeOf('generate', 'elsewhere', '--check'),
    ]),
  ).toEqual([1, 0, 1, 2, 2, 1]);
  expect(readdirSync(project.root).sort()).toEqual(['elsewhere', 'node_modules', 'package.json']);
});

test("drift is found and mended, and only Toolwright's own files are deleted", async () => {
  const project = createProject({ 'tools/a.tool.json': [remote('a'), remote('b'), remote('c')] });
  const { root } = project;
  await generate({ root });
  const kept = statSync(join(root, 'generated/validators/c.mjs')).ino;
  project.write({
    'tools/a.tool.json': [remote('a'), remote('c')],
    'generated/mine.ts': 'mine',
    'generated/client.ts': 'edited',
  });
  project.write({ 'generated/validators/c.mjs': project.read('generated/validators/c.mjs').replaceAll('\n', '\r\n') });
  rmSync(join(root, 'generated/validators/a.mjs'));
  const before = outputOf(project);
  expect((await generate({ root, check: true })).drift).toEqual({
    changed: expect.arrayContaining(['client.ts', 'registry.ts']),
    missing: ['validators/a.mjs'],
    extra: ['validators/b.mjs'],
  });
  expect(outputOf(project)).toEqual(before);

  await generate({ root });
  expect((await generate({ root, check: true })).drift).toEqual({ changed: [], missing: [], extra: [] });
  expect(Object.keys(outputOf(project))).toEqual(expect.arrayContaining(['mine.ts', 'validators/a.mjs']));
  expect(existsSync(join(root, 'generated/validators/b.mjs'))).toBe(false);
  expect(statSync(join(root, 'generated/validators/c.mjs')).ino).toBe(kept);
});

test("a user's file with the name of a generated one is not overwritten", async () => {
  const project = createProject({ 'tools/a.tool.json': [remote('a')], 'src/types.ts': 'mine' });
  expect(await project.run(['generate', '--out', 'src'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('types.ts was not generated'),
  });
  expect(readdirSync(join(project.root, 'src'))).toEqual(['types.ts']);
});

test('output is the same bytes wherever the project is, and however its files were saved', async () => {
  const files = {
    'tools/a.ts': `${IMPORTS}/**\n * One.\n * Two.\n */\nexport default defineTool({ id: 'a', enabled: true, permission: [], label: \`x\ny\`,\n execute(input: {\n /**\n  * Three.\n  * @minimum 1\n  */\n n: number }) {} });\n`,
    'tools/b.tool.yml':
      'id: b\ndescription: |\n  One.\n  Two.\ndefaultConfiguration:\n  enabled: true\npermission: []\nhttp:\n  method: GET\n  url: https://example.com/\n',
  };
  const windows = Object.fromEntries(
    Object.entries(files).map(([name, text]) => [name, `\ufeff${text.replaceAll('\n', '\r\n')}`]),
  );
  const projects = [files, windows].map((each) => createProject({ ...LEAN, ...each }));
  for (const { root } of projects) expect((await generate({ root })).diagnostics).toEqual([]);
  expect(outputOf(projects[1])).toEqual(outputOf(projects[0]));
  expect(JSON.stringify(outputOf(projects[0]))).not.toContain(projects[0].root);
});

test('the short cut for an unchanged project notices every kind of change', async () => {
  const project = createProject({
    ...LEAN,
    'shared/input.ts': 'export interface Input { aaa: string }',
    'tools/a.ts': `${IMPORTS}import type { Input } from '../shared/input.js';
      export default defineTool({ id: 'a', ${BASICS}, execute(input: Input) {} });`,
  });
  const { root } = project;
  const catalogAfter = async (change) => {
    await generate({ root });
    change();
    await generate({ root });
    return project.read('generated/catalog.json');
  };
  const sameSizeAndTime = () => {
    const { atime, mtime } = statSync(join(root, 'shared/input.ts'));
    project.write({ 'shared/input.ts': 'export interface Input { bbb: string }' });
    utimesSync(join(root, 'shared/input.ts'), atime, mtime);
  };
  expect(await catalogAfter(sameSizeAndTime)).toContain('bbb');
  expect(await catalogAfter(() => project.write({ 'tools/new/b.tool.json': [remote('added')] }))).toContain('added');
  expect(await catalogAfter(() => project.write({ 'toolwright.config.yml': 'name: renamed' }))).toContain('renamed');
  expect(await catalogAfter(() => project.write({ 'generated/catalog.json': '{}' }))).toContain('renamed');
  expect(await catalogAfter(() => project.write({ '.toolwright/last-build.json': '{"key' }))).toContain('renamed');

  // With nothing changed, the record of the last build is not written again.
  const record = () => statSync(join(root, '.toolwright/last-build.json')).ino;
  const before = record();
  expect((await generate({ root })).summary.tools).toBe(2);
  expect(record()).toBe(before);
});

test('after a run that was killed part-way, and after two at once, the output is that of a clean build', async () => {
  const clean = createProject({ ...MANY_CONFIG, 'tools/a.tool.json': many(400, 'new') });
  const project = createProject({ ...MANY_CONFIG, 'tools/a.tool.json': many(450, 'old') });
  await Promise.all([clean.run(['generate']), project.run(['generate'])]);
  project.write({ 'tools/a.tool.json': many(400, 'new') });

  const doomed = project.start(['generate']);
  const watcher = watch(
    join(project.root, 'generated/validators'),
    (_event, name) => name.includes('.toolwright-') && doomed.child.kill('SIGKILL'),
  );
  await doomed.exited;
  watcher.close();

  expect(
    (await Promise.all([project.spawn(['generate']), project.spawn(['generate'])])).map(({ code }) => code),
  ).toEqual([0, 0]);
  expect(outputOf(project)).toEqual(outputOf(clean));
});

test('a loop of symbolic links is entered once', async () => {
  const project = createProject({ 'tools/inner/a.tool.json': [remote('a')] });
  symlinkSync('..', join(project.root, 'tools/inner/up'));
  symlinkSync('self', join(project.root, 'tools/self'));
  expect(await generate({ root: project.root })).toMatchObject({ diagnostics: [], summary: { tools: 1 } });
});
