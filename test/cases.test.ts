// Each folder of fixtures/cases is a project. Run vitest with -u to write what it gives to the folder's expected/.
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatVerdict, generate } from '../generator/index.js';
import { importRegistry, LEAN, typecheck } from './support/compile.js';
import { createProject, repository } from './support/project.js';

const cases = join(repository, 'fixtures/cases');
const STRICTEST = {
  noUnusedLocals: true,
  noUncheckedIndexedAccess: true,
  exactOptionalPropertyTypes: true,
  verbatimModuleSyntax: true,
};

test.each(readdirSync(cases))('%s', async (name) => {
  const project = createProject(LEAN);
  cpSync(join(cases, name, 'input'), project.root, { recursive: true });
  const generation = await generate({ root: project.root });
  const expected = (file) => join(cases, name, 'expected', file);
  await expect(formatVerdict(generation, 'pretty')).toMatchFileSnapshot(expected('diagnostics.txt'));

  // Ajv's code is run by other tests, and not compared.
  const files = generation.drift.missing.filter((file) => !file.startsWith('validators/'));
  for (const file of files) await expect(project.read(`generated/${file}`)).toMatchFileSnapshot(expected(file));
  const stored = readdirSync(expected(''), { recursive: true }).filter((file) => file.includes('.'));
  expect([...files, 'diagnostics.txt']).toEqual(expect.arrayContaining(stored));
  if (files.length === 0) return;

  expect(await typecheck(project, ['generated'], STRICTEST)).toBe('');
  const registry = await importRegistry(project);
  expect(registry.tools).toHaveLength(generation.summary.tools);
  for (const { provider } of registry.tools.filter((tool) => tool.provider.kind === 'handler')) {
    expect((await provider.load()).execute).toBeTypeOf('function');
  }
});
