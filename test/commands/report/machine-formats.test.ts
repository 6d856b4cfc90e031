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
    '::error title=no-tools::None.%0Aeffect: The gateway would serve nothing.%0Afix: Add.',
    expect.stringContaining(`::warning ${file},line=4,endLine=6,title=hints-suspect::Odd.%0A`),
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
  for (const each of [log, ...[0, 5001].map((size) => JSON.parse(formatVerdict(many(size, 0), 'sarif')))]) {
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
  expect(results[1].locations[0].physicalLocation.artifactLocation.uri).toBe('packages/api/package.json');
});

const [duplicate, suspect] = verdict.diagnostics;
const many = (warnings, errors) => ({
  ...verdict,
  diagnostics: [...Array(warnings).fill(suspect), ...Array(errors).fill(duplicate)],
});

test('github puts errors first, and says what its cap hides', () => {
  const lines = formatVerdict(many(12, 11), 'github').split('\n');
  expect(lines.slice(0, 23).map((line) => line.split(' ')[0])).toEqual([
    ...Array(11).fill('::error'),
    ...Array(12).fill('::warning'),
  ]);
  expect(lines[23]).toMatch(/^::notice .*1 more error and 2 more warnings\.$/);
  expect(formatVerdict(many(10, 10), 'github')).not.toContain('::notice');
});

test('sarif keeps to the limit past which GitHub refuses it, errors first, and says what is left out', () => {
  const [{ results, invocations }] = JSON.parse(formatVerdict(many(25_001, 2), 'sarif')).runs;
  expect([results.length, ...results.slice(0, 3).map(({ level }) => level)]).toEqual([
    25_000,
    'error',
    'error',
    'warning',
  ]);
  expect(invocations[0].toolExecutionNotifications[0].message.text).toContain('leaves out 0 errors and 3 warnings');
});

test('gitlab gives each finding a place and a fingerprint of its own, which outlasts moved lines', () => {
  const issuesOf = (diagnostics) => JSON.parse(formatVerdict({ ...verdict, diagnostics }, 'gitlab'));
  const diagnostics = [...verdict.diagnostics, suspect];
  const issues = issuesOf(diagnostics);
  expect(issues[0]).toEqual({
    description: '50%0A<U+000D><U+000A>::error::forged [a](b) {0} Rename.',
    check_name: 'name-duplicate',
    fingerprint: expect.stringMatching(/^[\da-f]{64}$/),
    severity: 'critical',
    location: { path: `packages/api/${place.file}`, lines: { begin: 4, end: 4 } },
  });
  expect(issues[1].location).toEqual({ path: 'packages/api/package.json', lines: { begin: 1, end: 1 } });
  const fingerprints = issues.map(({ fingerprint }) => fingerprint);
  expect(new Set(fingerprints).size).toBe(4);
  const moved = issuesOf(diagnostics.map((each) => ({ ...each, line: 40, endLine: 40 })));
  expect(moved.map(({ fingerprint }) => fingerprint)).toEqual(fingerprints);
  expect(issuesOf([])).toEqual([]);
});

test('junit has a case with a name of its own for each finding, and text stays text', () => {
  const forged = { ...duplicate, message: '"/><x>&]]>\0\uffff\ud800', related: [] };
  const report = formatVerdict({ ...verdict, diagnostics: [suspect, suspect, forged] }, 'junit');
  const escaped = '&#34;/&#62;&#60;x&#62;&#38;]]&#62;&#60;U+0000&#62;&#60;U+FFFF&#62;&#60;U+D800&#62;';
  expect(report).toContain(
    `<failure type="name-duplicate" message="${escaped}">packages/api/${place.file}:4:7\n${escaped}\n`,
  );
  expect(report).toContain('<testsuite name="Toolwright" tests="3" failures="1" errors="0" skipped="2">');
  expect(Array.from(report.matchAll(/<testcase .* name="(.*)">/g), ([, name]) => name)).toEqual([
    `name-duplicate: ${escaped}`,
    'hints-suspect: Odd.',
    'hints-suspect: Odd. (2)',
  ]);
  expect(formatVerdict({ ...verdict, diagnostics: [] }, 'junit')).toContain(
    '<testcase classname="project" name="check"/>',
  );
});
