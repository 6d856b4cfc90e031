import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { check, formatVerdict, generate } from '../generator/index.js';
import { BASICS, IMPORTS, LEAN, typecheck } from './support/compile.js';
import { createProject, repository, runNode } from './support/project.js';

const pages = [
  'README.md',
  ...readdirSync(join(repository, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const read = (page) => readFileSync(join(repository, page), 'utf8');
const blocks = (page, language) =>
  Array.from(read(page).matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm')), ([, code]) => code);
const fileNameOf = (code) => /^(?:\/\/|#) (\S+\.\w+)\n/.exec(code)?.[1];

// The reference page shows fragments, and has a test of its own.
const withSamples = pages.filter((page) => page !== 'docs/diagnostics.md' && /^(```ts|# tools\/)/m.test(read(page)));

test.each(withSamples)('the samples in %s make a project that compiles and passes tsc', async (page) => {
  expect(blocks(page, 'ts').filter((code) => !fileNameOf(code))).toEqual([]);
  const named = [...blocks(page, 'ts'), ...blocks(page, 'yaml')].filter(fileNameOf);
  const project = createProject({
    ...LEAN,
    'tools/filler.ts': `${IMPORTS}export default defineTool({ id: 'filler', ${BASICS}, execute() {} });`,
    ...Object.fromEntries(named.map((code) => [fileNameOf(code), code])),
  });
  for (const name of ['hono', '@hono', 'express', '@types/express', '@modelcontextprotocol', 'vite', 'esbuild']) {
    symlinkSync(join(repository, 'node_modules', name), join(project.root, 'node_modules', name));
  }
  const { diagnostics } = await generate({ root: project.root });
  expect(diagnostics.filter(({ code }) => code !== 'client-property-key')).toEqual([]);
  expect(await typecheck(project, ['**/*.ts'])).toBe('');
});

test("the README's error is what the compiler prints", async () => {
  const [tool] = blocks('README.md', 'ts');
  const { root } = createProject({ ...LEAN, [fileNameOf(tool)]: tool.replace('  enabled: true,\n', '') });
  expect(formatVerdict(await check({ root }), 'pretty')).toContain(blocks('README.md', 'text')[0]);
});

test("the configuration page's sample is valid", async () => {
  const { root } = createProject({
    'toolwright.config.yml': blocks('docs/configuration.md', 'yaml')[0],
    'tools/a': '',
    'web/modules/custom/a': '',
  });
  expect((await check({ root })).diagnostics.map(({ code }) => code)).toEqual(['no-tools']);
});

test('every link leads to a page and a heading, and the README lists every page', () => {
  const headingsOf = (page) =>
    Array.from(read(page).matchAll(/^#+ (.*)$/gm), ([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    Array.from(read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)/g)).flatMap(([link, file, heading]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(repository, target)) && (!heading || headingsOf(target).includes(heading))
        ? []
        : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
  expect(pages.slice(1).filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test("the host module's sample passes its own test", async () => {
  const project = createProject({
    ...LEAN,
    ...Object.fromEntries(blocks('docs/host.md', 'ts').map((code) => [fileNameOf(code), code])),
  });
  await generate({ root: project.root });
  await build({
    absWorkingDir: project.root,
    entryPoints: ['host.check.ts'],
    outfile: 'check.mjs',
    bundle: true,
    format: 'esm',
    packages: 'external',
  });
  const { code, stderr } = await runNode(['check.mjs'], { cwd: project.root });
  expect([code, stderr]).toEqual([0, expect.stringContaining('local called files/list')]);
});

test('the samples of resources and prompts pass their own test', async () => {
  const named = [...blocks('docs/resources.md', 'ts'), ...blocks('docs/resources.md', 'yaml')].filter(fileNameOf);
  const project = createProject({ ...LEAN, ...Object.fromEntries(named.map((code) => [fileNameOf(code), code])) });
  await generate({ root: project.root });
  const options = { bundle: true, format: 'esm', packages: 'external' };
  await build({ absWorkingDir: project.root, entryPoints: ['docs.test.ts'], outfile: 'check.mjs', ...options });
  expect(await runNode(['check.mjs'], { cwd: project.root })).toMatchObject({ code: 0, stderr: '' });
});

test("the App's sample compiles into one page", async () => {
  const project = createProject({
    ...LEAN,
    'app/clock.html': blocks('docs/apps.md', 'html')[0],
    ...Object.fromEntries(blocks('docs/apps.md', 'typescript').map((code) => [fileNameOf(code), code])),
  });
  const packages = 'node_modules/@modelcontextprotocol';
  symlinkSync(join(repository, packages), join(project.root, packages));
  expect((await generate({ root: project.root })).diagnostics).toEqual([]);
  expect(project.read('generated/assets/clock__view.mjs')).toContain('ui/initialize');
});
