// Every case must end in a tool or a clear refusal. FUZZ_CASES sets how many there are of each kind.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Compiler } from '../../generator/compile.js';
import { BASICS, IMPORTS, LEAN } from '../support/compile.js';
import { createProject, repository } from '../support/project.js';
import { words } from './requests.js';
import { expectClearVerdict, filled, withSlips } from './support.js';

const CASES = Number(process.env.FUZZ_CASES ?? 500);
const BATCH = 250;
const PATIENCE = 120_000 + CASES * 100;

const some = (part) => fc.array(part, { maxLength: 3 }).map((values) => values.join(', '));
const key = words(
  'type properties items enum $ref $defs anyOf default required __proto__ constructor a length 0 shape',
);

const { expression, type } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 4 },
    words(
      "0 -1 1e999 1n '' 'object' '#' 'a' true null undefined NaN A B C E E.X K K.s z this missing /a/ /(/ `t` Object z.string() z.date()",
    ),
    filled('(§ § §)', tie('expression'), words('+ * ** ?? || && === , < in ='), tie('expression')),
    filled('(§ §)', words('! - ~ typeof await void new'), tie('expression')),
    filled('[§]', some(fc.oneof(tie('expression'), filled('...§', tie('expression')), fc.constant('')))),
    filled(
      '({ § })',
      some(
        fc.oneof(
          filled("'§': §", key, tie('expression')),
          filled('...§', tie('expression')),
          filled('[§]: §', tie('expression'), tie('expression')),
          filled('get a() { return §; }', tie('expression')),
          words('A m(){}'),
        ),
      ),
    ),
    filled("(§)§['§']", tie('expression'), fc.constantFrom('', '?.'), key),
    filled('`a${§}`', tie('expression')),
    filled('(() => §)', tie('expression')),
    filled('(§ ? § : §)', tie('expression'), tie('expression'), tie('expression')),
    filled(
      '(§).§(§)',
      tie('expression'),
      words('join trim keys values freeze optional default min refine extend pipe meta transform catch'),
      some(tie('expression')),
    ),
    filled('z.§(§)', words('object array lazy union enum literal tuple record'), some(tie('expression'))),
  ),
  type: fc.oneof(
    { maxDepth: 4 },
    words(
      "string number boolean null undefined never any unknown object void 'a' 1 1n {} [] Date E K I R Missing this symbol",
    ),
    filled('(§ § §)', tie('type'), words('| &'), tie('type')),
    filled('§<§>', words('Array Partial Readonly Promise G NonNullable Uppercase'), tie('type')),
    filled('§<§, §>', words('Record Pick Omit Exclude'), tie('type'), tie('type')),
    filled('[§]', some(fc.oneof(tie('type'), filled('...(§)[]', tie('type')), filled('(§)?', tie('type'))))),
    filled(
      "{ /** @§ § */ '§'§: § }",
      words('integer minimum default pattern format minItems example'),
      words('1 x ( {} "'),
      key,
      fc.constantFrom('', '?'),
      tie('type'),
    ),
    filled('{ [k: §]: § }', words('string number symbol `a${string}`'), tie('type')),
    filled("(§)['§']", tie('type'), key),
    filled('(keyof §)', tie('type')),
    filled('`a${§}`', tie('type')),
  ),
}));

const script = fc
  .tuple(expression, expression, type, words('label inputSchema outputSchema derivatives permission'))
  .map(
    ([a, value, input, field]) => `${IMPORTS}import { z } from 'zod';
    const A = ${a}, B = C, C = [B]; enum E { X, Y = 'y' } class K { static readonly s = A; m() {} }
    interface I { a?: I; b: R } type R = string | R[]; type G<T> = { value: T; next?: G<T> };
    export default defineTool({ id: 'ID', ${BASICS}, ${field}: ${value}, execute(input: { it: ${input} }): Promise<${input}> {} });`,
  );

const damaged = (file) => withSlips(readFileSync(join(repository, 'fixtures/cases/three-forms/input', file), 'utf8'));

test.each([
  ['TypeScript', 'ts', script],
  ['YAML manifests', 'tool.yml', damaged('tools/door.tool.yml').map((text) => text.replaceAll('door/', 'ID/'))],
  [
    'JSON manifests',
    'tool.json',
    damaged('billing/remote.tool.json').map((text) => text.replaceAll('"id": "', '"id": "ID')),
  ],
])('%s', { timeout: PATIENCE }, async (_kind, extension, source) => {
  const project = createProject({ ...LEAN, 'tools/door.ts': 'export function unlock() {}\nexport default unlock;' });
  const compiler = new Compiler({ root: project.root });
  let accepted = 0;
  for (let seed = 0; seed * BATCH < CASES; seed++) {
    const texts = fc.sample(source, { seed, numRuns: BATCH });
    project.write(
      Object.fromEntries(
        texts.map((text, index) => [`tools/f${index}.${extension}`, text.replaceAll('ID', `t${index}`)]),
      ),
    );
    const { diagnostics } = await expectClearVerdict(compiler);
    // What was accepted must also get through the emitters.
    const refused = new Set(diagnostics.filter(({ severity }) => severity === 'error').map(({ file }) => file));
    for (const file of refused) rmSync(join(project.root, file));
    accepted += (await expectClearVerdict(compiler)).files.size > 0 ? BATCH - refused.size : 0;
  }
  expect(accepted).toBeGreaterThan(CASES / 100);
});

test('configuration', { timeout: PATIENCE }, async () => {
  const project = createProject({ 'tools/a.tool.yml': '[]', 'billing/a.tool.yml': '[]' });
  const compiler = new Compiler({ root: project.root });
  const outcomes = new Set();
  for (const text of fc.sample(damaged('toolwright.config.yml'), { seed: 1, numRuns: CASES })) {
    project.write({ 'toolwright.config.yml': text });
    outcomes.add((await expectClearVerdict(compiler)).config !== undefined);
  }
  expect(outcomes).toEqual(new Set([true, false]));
});
