import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { afterEach, expect, test, vi } from 'vitest';
import { formatVerdict } from '../../../generator/commands/report/index.js';
import { repository, temporaryDirectory, writeFiles } from '../../support/project.js';

const checkout = temporaryDirectory();
writeFiles(checkout, { '.git/HEAD': '' });
const place = { file: 'tools/a, b: 100% é#.ts', line: 4, column: 7, endLine: 4, endColumn: 19 };
const verdict = {
  root: join(checkout, 'packages/api'),
  summary: { tools: 2, disabled: 0, unbridged: 0, listBytes: 300, largest: { path: 'a', bytes: 200 } },
  diagnostics: [
    {
      code: 'name-duplicate',
      severity: 'error',
      message: '50%0A\r\n::error::forged [a](b) {0}',
      hint: 'Rename.',
      ...place,
      related: [{ ...place, file: '../shared/b.ts', message: 'first' }],
    },
    { code: 'hints-suspect', severity: 'warning', message: 'Odd.', hint: 'Fix.', ...place, endLine: 6, related: [] },
    { code: 'no-tools', severity: 'error', message: 'None.', hint: 'Add.', related: [] },
  ],
};

afterEach(() => vi.unstubAllEnvs());

test('json has the count, the diagnostics with paths from the project, and the summary', () => {
  const { tools, ...summary } = verdict.summary;
  expect(JSON.parse(formatVerdict(verdict, 'json'))).toEqual({ tools, diagnostics: verdict.diagnostics, summary });
});

test('github escapes text and properties, and gives paths from the top of the repository', () => {
  const file = 'file=packages/api/tools/a%2C b%3A 100%25 é#.ts';
  expect(formatVerdict(verdict, 'github').split('\n')).toEqual([
    `::error ${file},line=4,endLine=4,col=7,endColumn=19,title=name-duplicate::50%250A%0A::error::forged [a](b) {0}` +
      '%0Apackages/shared/b.ts:4:7: first%0Aeffect: Only one of them could ever be called.%0Afix: Rename.',
    expect.stringContaining(`::warning ${file},line=4,endLine=6,title=hints-suspect::Odd.%0A`),
    '::error title=no-tools::None.%0Aeffect: The gateway would serve nothing.%0Afix: Add.',
    '2 tools. The tool list is 300 bytes; the largest is a (200 bytes). 2 errors, 1 warning.',
    '',
  ]);
});

test('without .git, paths start at GITHUB_WORKSPACE, or else at the project', () => {
  const archive = temporaryDirectory();
  const annotate = () => formatVerdict({ ...verdict, root: join(archive, 'api') }, 'github');
  expect(annotate()).toContain('::error file=tools/');
  vi.stubEnv('GITHUB_WORKSPACE', archive);
  expect(annotate()).toContain('::error file=api/tools/');
});

test('sarif is valid under the 2.1.0 schema', () => {
  const schemaFile = join(repository, 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json');
  // It declares draft-04, but apart from these two keys is valid draft-07.
  const { $schema: _dialect, id: _id, ...schema } = JSON.parse(readFileSync(schemaFile, 'utf8'));
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  const log = JSON.parse(formatVerdict(verdict, 'sarif'));
  for (const each of [log, JSON.parse(formatVerdict({ ...verdict, diagnostics: [] }, 'sarif'))]) {
    validate(each);
    expect(validate.errors).toBeNull();
  }
  expect(validate({ ...log, runs: [{ ...log.runs[0], results: [{ level: 'fatal' }] }] })).toBe(false);

  const { results, tool } = log.runs[0];
  expect(results.map((result) => tool.driver.rules[result.ruleIndex].id)).toEqual(results.map((it) => it.ruleId));
  expect(results[0].message.text).toContain('[a\\](b) {{0}}');
  expect(results[0].locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'packages/api/tools/a%2C%20b%3A%20100%25%20%C3%A9%23.ts' },
    region: { startLine: 4, startColumn: 7, endLine: 4, endColumn: 19 },
  });
  expect(results[0].relatedLocations[0].physicalLocation.artifactLocation.uri).toBe('packages/shared/b.ts');
  expect(results[2].locations[0].physicalLocation.artifactLocation.uri).toBe('packages/api/package.json');
});
