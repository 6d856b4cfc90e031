import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fix } from '../../../generator/commands/fix/fix.js';
import { selectEdits } from '../../../generator/commands/fix/select.js';
import { Compiler } from '../../../generator/compile.js';
import { catalogue } from '../../../generator/diagnostics/catalogue/index.js';
import { check } from '../../../generator/index.js';
import { applyEdits } from '../../../generator/model/edits.js';
import { diagnose, mutants } from '../../frontends/drupal/mutants.js';
import { LEAN, typecheck } from '../../support/compile.js';
import { createProject } from '../../support/project.js';
import { after, before, manifest, SAFE, SCRIPT, UNFIXED, UNSAFE, YAML } from './cases.js';

const mapTexts = (files, change) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, change(text, name)]));
const asWindowsSaves = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;

function open(files) {
  const project = createProject({ ...LEAN, ...files });
  return {
    ...project,
    texts: () => mapTexts(files, (_text, name) => project.read(name)),
    fix: (unsafe) => fix({ root: project.root }, { unsafe }),
  };
}

const rows = [...SAFE.map((row) => ['safe', ...row]), ...UNSAFE.map((row) => ['unsafe', ...row])];

test.each(rows.map(([level, code, files, left = []]) => ({ level, code, files, left })))(
  'fix %#: $code is $level',
  async ({ level, code, files, left }) => {
    // A TypeScript project is slow to open, so it gets only the harder form.
    for (const save of SCRIPT in files ? [asWindowsSaves] : [(text) => text, asWindowsSaves]) {
      const [wrong, right] = [before, after].map((pick) => mapTexts(files, (text) => save(pick(text))));
      const project = open(wrong);
      if (level === 'unsafe') {
        const { verdict } = await project.fix(false);
        expect(project.texts()).toEqual(wrong);
        expect(verdict.diagnostics).toContainEqual(expect.objectContaining({ code, fixable: 'unsafe' }));
      } else {
        expect((await check(project)).diagnostics).toContainEqual(expect.objectContaining({ code, fixable: 'safe' }));
      }
      const { verdict } = await project.fix(level === 'unsafe');
      expect(project.texts()).toEqual(right);
      expect(verdict.diagnostics.map((each) => each.code)).toEqual(left);
    }
  },
);

test('fixed TypeScript passes tsc', async () => {
  const scripts = rows.flatMap(([, , files]) => files[SCRIPT] ?? []);
  const project = createProject(Object.fromEntries(scripts.map((text, index) => [`tools/${index}.ts`, after(text)])));
  project.write({ 'tools/other.ts': 'export class ToolError {}' });
  expect(await typecheck(project, ['tools'], { types: [] })).toBe('');
});

test.each(Object.entries(UNFIXED))('nothing is changed for %s', async (_name, files) => {
  const project = open(files);
  const { verdict } = await project.fix(true);
  expect(project.texts()).toEqual(files);
  expect(verdict.diagnostics).not.toEqual([]);
  expect(verdict.diagnostics.filter(({ fixable }) => fixable)).toEqual([]);
});

test('the catalogue marks the codes that have a fix', async () => {
  const drupal = [];
  for (const mutant of mutants.filter((each) => each.fix)) drupal.push(...(await diagnose(mutant, mutant.text)));
  const seen = [...rows, ...drupal.filter(({ fixable }) => fixable).map(({ fixable, code }) => [fixable, code])];
  const safe = new Set(seen.filter(([level]) => level === 'safe').map(([, code]) => code));
  const levels = Object.fromEntries(seen.map(([, code]) => [code, safe.has(code) ? 'safe' : 'unsafe']));
  // The tests of the bridge cover these two.
  const expected = { ...levels, 'bridge-key-unknown': 'safe', 'bridge-tool-missing': 'unsafe' };
  const marked = Object.entries(catalogue).flatMap(([code, { fixable }]) => (fixable ? [[code, fixable]] : []));
  expect(Object.fromEntries(marked)).toEqual(expected);
});

test('whatever the mistakes, --fix opens nothing, comments and line endings stay, and a second run changes nothing', async () => {
  const choices = [
    ['permission: admin', 'permision: admin', 'permissions: []', 'permission: admin\npermissions: []', ''],
    [
      'defaultConfiguration: { enabled: true }',
      'defaultConfiguration: { enabled: "true" }',
      'enabled: true',
      'enabled: false',
      'defaultConfigration: { enabled: true }',
      'defaultConfiguration:\n  enabld: "true"',
      '',
    ],
    ['description: D.', 'descripton: D\u200b.', 'description: 5'],
    ['', 'readOnly: "true"', 'readonly: "yes"', 'timeoutms: "9"', 'lable: A\nlabell: B'],
    [
      '',
      'derivatives: { x: { permision: [] } }',
      'derivative: { x: { permission: [] } }',
      'derivatives: { x: { enabld: true } }',
    ],
    [
      '',
      'inputschema: { properties: { name: { type: arary, itmes: strng, max: "3" } }, requird: nmae }',
      'inputSchema:\n  properties:\n    a: { type: list, min: 1, minItmes: 2 }',
    ],
    ['http: { method: get, url: "https://example.com/" }', 'htttp: { metod: post, url: "https://example.com/" }'],
  ];
  const definition = fc
    .tuple(...choices.map((lines) => fc.constantFrom(...lines)))
    .chain((lines) => fc.shuffledSubarray(lines, { minLength: lines.length }));
  const property = fc.asyncProperty(definition, fc.boolean(), fc.boolean(), async (lines, isWindows, unsafe) => {
    const plain = ['id: a', ...lines.filter(Boolean)].map((line, index) => `${line} # note ${index}\n`).join('');
    const written = isWindows ? asWindowsSaves(plain) : plain;
    const project = open({ [YAML]: written });
    const { verdict } = await project.fix(unsafe);
    const fixed = project.read(YAML);
    expect(fixed.match(/\ufeff|# note.*\r?\n/g)).toEqual(written.match(/\ufeff|# note.*\r?\n/g));
    expect(fixed.replace(isWindows ? /\r\n/g : /\n/g, '')).not.toMatch(/[\r\n]/);
    expect(verdict.diagnostics.map(({ code }) => code)).not.toContain('syntax-error');
    expect(await project.fix(unsafe)).toEqual({ verdict, fixes: 0, changed: [], skipped: [] });
    expect(project.read(YAML)).toBe(fixed);

    const { entries, diagnostics } = await new Compiler(project).run('check');
    if (diagnostics.some(({ severity }) => severity === 'error')) return;
    for (const { permissions } of entries) expect(permissions).toEqual(/permis/.test(plain) ? ['admin'] : []);
    const wasOn = plain.includes('defaultConfiguration: { enabled: true }');
    if (!unsafe && !wasOn) expect(entries).toEqual([]);
  });
  await fc.assert(property, { seed: 14, numRuns: Number(process.env.FUZZ_CASES ?? 100) });
}, 600_000);

test('of two fixes that overlap, one waits whole, and a shared edit is made once', () => {
  const edit = (start, end, text) => ({ span: { file: 'a', start, end }, text });
  const shared = edit(0, 0, '>');
  const { edits, taken } = selectEdits([
    [shared, edit(0, 3, 'X')],
    [edit(5, 6, 'Y'), edit(2, 4, 'Z')],
    [shared, edit(3, 3, '+')],
  ]);
  expect([applyEdits('abcdef', edits.get('a')), taken]).toEqual(['>X+def', 2]);
});

const MISSPELT = manifest('⟦lable→label⟧: A');

test('a link stays a link, its file is edited once, and its mode stays', async () => {
  const project = open({ 'shared/a.yml': before(MISSPELT), 'one/.keep': '', 'two/.keep': '' });
  project.write({ 'toolwright.config.yml': 'sources: [one, { path: two, mount: two }]' });
  for (const folder of ['one', 'two']) symlinkSync('../shared/a.yml', join(project.root, folder, 'a.tool.yml'));
  chmodSync(join(project.root, 'shared/a.yml'), 0o775);
  expect(await project.fix(false)).toMatchObject({ changed: ['shared/a.yml'], verdict: { diagnostics: [] } });
  expect(project.read('one/a.tool.yml')).toBe(after(MISSPELT));
  expect(lstatSync(join(project.root, 'one/a.tool.yml')).isSymbolicLink()).toBe(true);
  expect(statSync(join(project.root, 'shared/a.yml')).mode & 0o777).toBe(0o775);
  expect(readdirSync(join(project.root, 'shared'))).toEqual(['a.yml']);
});

test.each([
  ['node_modules/p/a.tool.yml', ''],
  ['vendor/p/a.tool.yml', ''],
  ['generated/a.tool.yml', ''],
  ['other/a.tool.yml', '# @generated by a script\n'],
  ['other/a.tool.yml', '# toolwright-import 1 abc\n'],
])('%s is left alone, whether it is named or linked (%j)', async (name, header) => {
  const files = { [name]: header + before(MISSPELT), 'tools/.keep': '' };
  const project = open(files);
  symlinkSync(join(project.root, name), join(project.root, YAML));
  for (const paths of [[], [name]]) {
    const { verdict } = await fix({ root: project.root, paths }, { unsafe: true });
    expect(verdict.diagnostics.map(({ code, fixable }) => [code, fixable])).toEqual([
      ['definition-invalid', undefined],
    ]);
  }
  expect(project.texts()).toEqual(files);
});

test('a file that is read-only, or not UTF-8, is skipped with the reason', async () => {
  const latin1 = Buffer.from(`# café\n${before(MISSPELT).replace('id: a', 'id: b')}`, 'latin1');
  const project = open({ [YAML]: before(MISSPELT), 'tools/b.tool.yml': latin1 });
  chmodSync(join(project.root, YAML), 0o444);
  const { code, stderr } = await project.run(['check', '--fix']);
  expect([code, stderr]).toEqual([
    1,
    expect.stringMatching(/a.tool.yml: it is read-only\n.*b.tool.yml: it is not UTF-8/),
  ]);
  expect([project.read(YAML), readFileSync(join(project.root, 'tools/b.tool.yml'))]).toEqual([
    before(MISSPELT),
    latin1,
  ]);
});

test('a report says what each flag can mend, and the flags report what is left', async () => {
  const project = open({ [YAML]: before(manifest('⟦lable→label⟧: A', 'id: a⟦→\ndefaultConfiguration: {}⟧')) });
  expect((await project.run(['check'])).stdout).toContain(
    '`toolwright check --fix` can mend 1 finding, and `--fix-unsafe` 1 more.',
  );
  const { code, stdout, stderr } = await project.spawn(['check', '--fix', '--json']);
  expect([code, stderr]).toEqual([1, `fixed ${YAML}\nMended 1 finding in 1 file.\n`]);
  expect(JSON.parse(stdout).diagnostics).toMatchObject([{ code: 'enabled-missing', fixable: 'unsafe' }]);
  expect((await project.run(['check', '--fix-unsafe'])).code).toBe(0);
});
