import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { catalogue } from '../../../generator/diagnostics/catalogue/index.js';
import { createProject, repository } from '../../support/project.js';
import { referenceMarkdown } from './reference-page.js';

const project = createProject();

test('the reference page holds the catalogue (`npx vitest run test/commands/report/reference -u` rewrites it)', async () => {
  const page = join(repository, 'docs/diagnostics.md');
  const [introduction] = /^.*?\n## Codes\n/s.exec(readFileSync(page, 'utf8'));
  await expect(`${introduction}\n${referenceMarkdown()}\n`).toMatchFileSnapshot(page);
});

test('every portability rule gives its evidence', () => {
  const lacking = Object.entries(catalogue).filter(([code, entry]) => code.startsWith('client-') && !entry.evidence);
  expect(lacking).toEqual([]);
});

test("explain prints a code's entry, or lists them all", async () => {
  const { code, stdout } = await project.spawn(['explain', 'client-array-items']);
  const { summary, consequence, fix, evidence, example } = catalogue['client-array-items'];
  expect(code).toBe(0);
  for (const part of [summary, consequence, fix, evidence, example.wrong, example.right])
    expect(stdout).toContain(part);
  const listed = JSON.parse((await project.run(['explain', '--json'])).stdout);
  expect(listed.map((entry) => entry.code)).toEqual(Object.keys(catalogue).sort());
});

test.each([
  ['name-duplicat', 'Did you mean `name-duplicate`?'],
  ['constructor', '`toolwright explain` lists them all.'],
])('explain refuses %s', async (name, advice) => {
  const stderr = `error: There is no diagnostic \`${name}\`. ${advice}\n`;
  expect(await project.run(['explain', name])).toEqual({ code: 2, stdout: '', stderr });
});
