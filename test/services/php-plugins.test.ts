// PHP itself judges the fixed files, and which signatures can override the base class's.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diagnose, mutants } from '../frontends/drupal/mutants.js';
import { applyEdits, MODULE, TOOLS } from '../frontends/drupal/site.js';
import { createProject, repository, temporaryDirectory, writeFiles } from '../support/project.js';

const LOAD = join(repository, 'fixtures/drupal/oracle/load.php');

function phpAccepts(option, text) {
  const directory = temporaryDirectory();
  writeFiles(directory, { 'Plugin.php': text });
  const { status, error } = spawnSync('php', ['-n', option, join(directory, 'Plugin.php')]);
  if (error) throw error;
  return status === 0;
}

test.each(mutants.filter(({ fix }) => fix))('$name with $to for $from passes `php -l` once fixed', async (mutant) => {
  const fixed = applyEdits(mutant.text, await diagnose(mutant, mutant.text));
  expect([phpAccepts('-l', fixed), await diagnose(mutant, fixed)]).toEqual([true, []]);
  if (mutant.name === 'Whisper') expect(phpAccepts(LOAD, fixed)).toBe(true);
});

test('`check --fix-unsafe` and `new tool` leave files that PHP loads', async () => {
  const { original, path } = mutants.find(({ name }) => name === 'Whisper');
  const broken = original
    .replace(/\n {2}protected function defaultConfiguration[^}]*\}\n/, '')
    .replace(/use .*AccessResult;\n/, '')
    .replace('readOnly', 'readonyl')
    .replace("'string'", "'str'")
    .replaceAll('\n', '\r\n');
  const project = createProject({ [`${MODULE}/acme.info.yml`]: 'name: Acme', [path]: broken });
  expect(await project.run(['new', 'tool', 'list', '--drupal', 'acme'])).toMatchObject({ code: 0 });
  expect(await project.run(['check', '--fix-unsafe', '--max-warnings', '0'])).toMatchObject({ code: 0 });
  expect(project.read(path)).toBe(original.replaceAll('\n', '\r\n'));
  for (const text of [project.read(path), project.read(`${TOOLS}/ListTool.php`)]) {
    expect([phpAccepts('-l', text), phpAccepts(LOAD, text)]).toEqual([true, true]);
  }
});

test('several mistakes in one file are fixed together, for good, and PHP accepts the result', async () => {
  const changesOf = (name) => mutants.filter((mutant) => mutant.name === name && mutant.fix);
  const changes = fc.oneof(
    ...['Shout', 'Whisper'].map((name) => fc.subarray(changesOf(name), { minLength: 2, maxLength: 6 })),
  );
  for (const chosen of fc.sample(changes, { seed: 14, numRuns: 60 })) {
    const [{ path, original }] = chosen;
    const broken = chosen.reduce((text, { from, to }) => text.replace(from, () => to), original);
    const project = createProject({ [`${MODULE}/acme.info.yml`]: 'name: Acme', [path]: broken });
    await project.run(['check', '--fix-unsafe']);
    expect(phpAccepts('-l', project.read(path)), project.read(path)).toBe(true);
    expect((await project.run(['check', '--fix-unsafe'])).stderr).toBe('Mended 0 findings in 0 files.\n');
  }
}, 120_000);

test('a signature is an error exactly where PHP refuses it', async () => {
  const whisper = mutants.find(({ name }) => name === 'Whisper');
  /** The right part, or now and then one of the others. */
  const mostly = (right, others) =>
    fc.oneof({ weight: 2, arbitrary: fc.constant(right) }, fc.noBias(fc.constantFrom('', ...others.split(', '))));
  const signature = fc.tuple(
    mostly('public', 'protected, private, public static, final public'),
    mostly(
      'AccountInterface $a',
      '$a, mixed $a, object $a, ?AccountInterface $a, Gone $a, int|AccountInterface $a, array $a, &$a, ...$a, $a = 1, ClientGateway $a',
    ),
    mostly('', '$b, $b = 1, ...$b'),
    mostly(
      ':AccessResultInterface',
      ':AccessResult, :?AccessResult, :bool, :never, :mixed, :object, :Gone, :bool|AccessResult, :AccountInterface',
    ),
  );
  const verdicts = [];
  for (const [modifiers, first, second, result] of fc.sample(signature, { seed: 14, numRuns: 200 })) {
    const parameters = first.startsWith('...') ? first : [first, second].filter(Boolean).join(', ');
    const head = `${modifiers} function checkAccess(${parameters})${result}`;
    const text = whisper.original.replace(
      /public function checkAccess[^}]*/,
      () => `${head} { throw new \\Exception(); `,
    );
    const isError = (await diagnose(whisper, text)).some(({ severity }) => severity === 'error');
    verdicts.push({ head, isError, isRefused: !phpAccepts(LOAD, text) });
  }
  expect(verdicts.filter(({ isError, isRefused }) => isError !== isRefused)).toEqual([]);
  expect(new Set(verdicts.map(({ isRefused }) => isRefused)).size).toBe(2);
}, 120_000);
