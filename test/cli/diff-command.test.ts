import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCatalog } from '../../generator/commands/diff/catalog.js';
import { UsageError } from '../../runtime/shared/errors.js';
import { catalogOf } from '../commands/diff/catalogs.js';
import { createProject, repository } from '../support/project.js';

const fixture = (name) => join(repository, 'fixtures/diff', name);
const project = createProject();

test.each([
  ['expected.txt', []],
  ['expected.json', ['--json']],
  ['expected.md', ['--format', 'markdown']],
])('a breaking change exits with 1 and prints %s', async (expected, flags) => {
  const { code, stdout } = await project.run(['diff', fixture('old.json'), fixture('new.json'), ...flags]);
  expect(code).toBe(1);
  await expect(stdout).toMatchFileSnapshot(fixture(expected));
});

test('a BOM and CRLF change nothing', async () => {
  project.write({ 'saved.json': `\ufeff${readFileSync(fixture('old.json'), 'utf8').replaceAll('\n', '\r\n')}` });
  const result = await project.run(['diff', 'saved.json', fixture('old.json')]);
  expect(result).toEqual({ code: 0, stdout: 'No changes.\n', stderr: '' });
});

test('a missing file exits with 2', async () => {
  const { code, stderr } = await project.run(['diff', 'absent.json', fixture('old.json')]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: Cannot read the catalog absent.json: .*\n$/)]);
});

test.each(
  [
    ['', 'is not a catalog: it is empty'],
    ['<<<<<<< HEAD', 'is not a catalog: it is not JSON'],
    ['null', 'is not a catalog: it has no `format` number'],
    [{ name: 'acme' }, 'is not a catalog: it has no `format` number'],
    [{ format: 2 }, 'has format 2, and this release reads catalogs up to format 1. Upgrade Toolwright.'],
    [{ format: 1 }, "is not a catalog: it must have required property 'tools'"],
    [catalogOf({ delivery: 'post' }), 'is not a catalog: /tools/0/delivery must be'],
    [catalogOf({ inputSchema: { required: 5 } }), 'is not a catalog: /tools/0/inputSchema/required must be array'],
    [{ format: 1, tools: [...catalogOf().tools, ...catalogOf().tools] }, 'is not a catalog: it lists `a` twice'],
    [`{"format":1,"tools":${'['.repeat(50_000)}${']'.repeat(50_000)}}`, 'is not a catalog: it is past the limit'],
    [Buffer.from('\ufeff{}', 'utf16le'), 'is not UTF-8 text'],
  ].map(([content, message]) => [message, content]),
)('bad.json %s', async (message, content) => {
  project.write({ 'bad.json': content });
  const error = await readCatalog(join(project.root, 'bad.json')).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(`bad.json ${message}`);
});
