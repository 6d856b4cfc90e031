import { existsSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Ajv } from 'ajv';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { check, formatVerdict, generate } from '../generator/index.js';
import { BASICS, compileFiles, IMPORTS, LEAN, typecheck } from './support/compile.js';
import { blocks, FENCE, filesOf, MANUAL, read, samplesOf } from './support/manual.js';
import { createProject, repository, runNode } from './support/project.js';

const pages = ['README.md', 'CONTRIBUTING.md', ...MANUAL];

const CONFIG_SCHEMA = JSON.parse(read('schemas/config.schema.json'));

// These have tests of their own: one shows fragments, and the other a mistake.
const TESTED_ELSEWHERE = ['docs/diagnostics.md', 'docs/tutorial.md'];
const withSamples = pages.filter(
  (page) => !TESTED_ELSEWHERE.includes(page) && /^(```[jt]s\n|# tools\/)/m.test(read(page)),
);

/** Generates a project from a page's samples, and runs one of them. */
async function runSample(page, entry) {
  const project = createProject({ ...LEAN, ...filesOf(page, 'ts', 'yaml') });
  await generate({ root: project.root });
  const options = { bundle: true, format: 'esm', packages: 'external' };
  await build({ absWorkingDir: project.root, entryPoints: [entry], outfile: 'check.mjs', ...options });
  return runNode(['check.mjs'], { cwd: project.root });
}

test.each(withSamples)('the samples in %s make a project that compiles and passes tsc', async (page) => {
  expect(samplesOf(page).filter(({ language, file }) => language === 'ts' && !file)).toEqual([]);
  const project = createProject({
    ...LEAN,
    'tools/filler.ts': `${IMPORTS}export default defineTool({ id: 'filler', ${BASICS}, execute() {} });`,
    ...filesOf(page, 'ts', 'js', 'yaml'),
  });
  for (const name of ['hono', '@hono', 'express', '@types/express', '@modelcontextprotocol', 'vite', 'esbuild']) {
    symlinkSync(join(repository, 'node_modules', name), join(project.root, 'node_modules', name));
  }
  const { diagnostics } = await generate({ root: project.root });
  expect(diagnostics.filter(({ code }) => code !== 'client-property-key')).toEqual([]);
  const scripts = Object.keys(filesOf(page, 'js'));
  expect(await typecheck(project, ['**/*.ts', ...scripts], { checkJs: scripts.length > 0 })).toBe('');
});

test("the README's TypeScript error is what the compiler prints", async () => {
  const { 'tools/remind.ts': tool } = filesOf('README.md', 'ts');
  const mistaken = tool.replace('/** @format date-time */\n  at: string', 'at: Date');
  const { root } = createProject({ ...LEAN, 'tools/remind.ts': mistaken });
  expect(formatVerdict(await check({ root }), 'pretty')).toContain(blocks('README.md', 'text')[0]);
});

test("the Drupal guide's plugin passes, and with the README's mistake gives the README's error", async () => {
  const [[file, plugin]] = Object.entries(filesOf('docs/drupal.md', 'php'));
  const [module] = file.split('/src/');
  const site = createProject({ [`${module}/acme.info.yml`]: 'name: Acme\ntype: module\n', [file]: plugin });
  const run = () => site.run(['check'], { cwd: join(site.root, module) });
  expect((await run()).stdout).toMatch(/^1 tool\. .* 0 errors, 0 warnings\.\n$/);

  const [, mistake] = /a plugin that returns `(.+?)`/.exec(read('README.md'));
  site.write({ [file]: plugin.replace("['enabled' => TRUE]", mistake) });
  expect((await run()).stdout).toContain(blocks('README.md', 'text')[1]);
});

test("the configuration page's sample is valid", async () => {
  const { root } = createProject({
    'toolwright.config.yml': blocks('docs/configuration.md', 'yaml')[0],
    'tools/a': '',
    'web/modules/custom/a': '',
  });
  expect((await check({ root })).diagnostics.map(({ code }) => code)).toEqual(['no-tools']);
});

test('every link leads to a page and a heading, and the index lists every page', () => {
  const headingsOf = (page) =>
    Array.from(
      read(page)
        .replace(FENCE, '')
        .matchAll(/^#+ (.*)$/gm),
      ([, title]) =>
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
  const unlisted = MANUAL.filter((page) => !read('docs/README.md').includes(`(${basename(page)})`));
  expect(unlisted).toEqual(['docs/README.md']);
});

test("the host module's sample passes its own test", async () => {
  const { code, stderr } = await runSample('docs/host.md', 'host.check.ts');
  expect([code, stderr]).toEqual([0, expect.stringContaining('local called files/list')]);
});

test.each([
  ['docs/resources.md', 'docs.test.ts'],
  ['docs/generated.md', 'double.test.ts'],
])('the samples in %s pass their own test', async (page, entry) => {
  expect(await runSample(page, entry)).toMatchObject({ code: 0, stderr: '' });
});

test('the page on schemas shows the schema that its type gives', async () => {
  const { tool } = await compileFiles(filesOf('docs/schemas.md', 'ts'));
  expect(tool('search').inputSchema).toEqual(JSON.parse(blocks('docs/schemas.md', 'json')[0]));
});

test('the configuration page names every key, and every key of a source', () => {
  const { properties } = CONFIG_SCHEMA;
  const page = read('docs/configuration.md');
  const rows = Array.from(page.split('\n## Rules')[0].matchAll(/^\| `([$\w]+)/gm), ([, key]) => key);
  expect(rows.sort()).toEqual(Object.keys(properties).sort());
  const inner = [properties.sources.items.anyOf[1], properties.drupal].flatMap((schema) =>
    Object.keys(schema.properties),
  );
  expect(inner.filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
});

test("every page's sample of the configuration fits its schema", () => {
  const validate = new Ajv({ strict: false, validateFormats: false }).compile(CONFIG_SCHEMA);
  const samples = pages.flatMap(samplesOf).filter(({ file }) => file === 'toolwright.config.yml');
  expect(samples.length).toBeGreaterThan(5);
  for (const { code } of samples) expect(validate(parse(code)) || validate.errors, code).toBe(true);
});

test("the App's sample compiles into one page", async () => {
  const project = createProject({
    ...LEAN,
    'app/clock.html': blocks('docs/apps.md', 'html')[0],
    ...filesOf('docs/apps.md', 'typescript'),
  });
  const packages = 'node_modules/@modelcontextprotocol';
  symlinkSync(join(repository, packages), join(project.root, packages));
  expect((await generate({ root: project.root })).diagnostics).toEqual([]);
  expect(project.read('generated/assets/clock__view.mjs')).toContain('ui/initialize');
});
