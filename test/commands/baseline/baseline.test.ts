import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyBaseline, baselineOf } from '../../../generator/commands/baseline/baseline.js';
import { createProject } from '../../support/project.js';
import { manifest, YAML } from '../fix/cases.js';

const arrays = (...names) =>
  manifest(`inputSchema:\n  properties:\n${names.map((name) => `    ${name}: { type: array }`).join('\n')}`);
const WRITTEN = `{
  "format": 1,
  "findings": [
    {"file":"tools/a.tool.yml","code":"client-array-items","message":"This array has no \`items\`, which OpenAI and VS Code will refuse.","count":2}
  ]
}
`;

async function checkWith(files, baseline = WRITTEN) {
  const project = createProject({ ...files, 'baseline.json': baseline });
  return project.run(['check', '--baseline', 'baseline.json']);
}

test('a baseline is one finding a line, and the same wherever the lines stand', async () => {
  for (const text of [arrays('a', 'b'), `\n\n# moved\n${arrays('c', 'a')}`]) {
    const project = createProject({ [YAML]: text });
    expect(await project.run(['check', '--write-baseline', 'ci/baseline.json'])).toMatchObject({ code: 0 });
    expect(project.read('ci/baseline.json')).toBe(WRITTEN);
  }
});

test('it excuses what it lists, after lines have moved and as Windows saves it', async () => {
  const result = await checkWith({ [YAML]: `\n\n${arrays('b', 'a')}` }, `\ufeff${WRITTEN.replaceAll('\n', '\r\n')}`);
  expect(result).toMatchObject({ code: 0, stderr: 'baseline.json excuses 2 findings.\n' });
});

test('a new twin fails, and so does the same finding in another file', async () => {
  const twin = await checkWith({ [YAML]: arrays('a', 'b', 'c') });
  expect([twin.code, twin.stdout]).toEqual([
    1,
    expect.stringContaining('allows 2 of these in this file, and there are 3'),
  ]);
  const other = await checkWith({
    [YAML]: arrays('a', 'b'),
    'tools/b.tool.yml': arrays('a').replace('id: a', 'id: b'),
  });
  expect([other.code, other.stdout]).toEqual([1, expect.stringContaining('1 error')]);
});

test('a mended finding is pointed out, and fails nothing', async () => {
  expect(await checkWith({ [YAML]: arrays('a') })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('1 that did not occur'),
  });
});

test('a size in a message may change, but a name may not', () => {
  const finding = (message) => ({ file: 'a', code: 'client-schema-size', message, hint: '' });
  const baseline = baselineOf([finding('`a1` has 5,210 bytes.')]);
  expect(applyBaseline([finding('`a1` has 5,300 bytes.')], baseline).fresh).toEqual([]);
  expect(applyBaseline([finding('`a2` has 5,210 bytes.')], baseline).fresh).toHaveLength(1);
});

test('it still matches after a message is reworded', async () => {
  const older = WRITTEN.replace(/This array has no .*refuse\./, '`items` is missing from this array.');
  expect(older).not.toBe(WRITTEN);
  expect(await checkWith({ [YAML]: arrays('a', 'b') }, older)).toMatchObject({
    code: 0,
    stderr: 'baseline.json excuses 2 findings.\n',
  });
});

test('what hides other findings is never accepted, and a broken configuration writes nothing', async () => {
  const project = createProject({ [YAML]: 'id: [' });
  expect((await project.run(['check', '--write-baseline', 'a.json'])).code).toBe(1);
  expect(JSON.parse(project.read('a.json'))).toEqual({ format: 1, findings: [] });
  project.write({ 'toolwright.config.yml': 'nope: 1' });
  expect((await project.run(['check', '--write-baseline', 'b.json'])).code).toBe(2);
  expect(existsSync(join(project.root, 'b.json'))).toBe(false);
});

test('another file is never overwritten', async () => {
  const project = createProject({ [YAML]: arrays('a') });
  expect(await project.run(['check', '--write-baseline', YAML])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is not a baseline'),
  });
  expect(project.read(YAML)).toBe(arrays('a'));
});

test.each([
  ['<<<<<<< HEAD', 'cannot be read'],
  ['[]', 'has no `format`'],
  ['{ "format": 2 }', 'Upgrade Toolwright'],
  ['{ "format": 1, "findings": [{ "code": "a", "message": "b" }] }', 'in finding 1'],
])('the baseline %s is refused', async (text, cause) => {
  expect(await checkWith({ [YAML]: manifest() }, text)).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
});
