// PHP itself is the oracle for the evaluator.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { declaredClasses, Names } from '../../generator/frontends/drupal/php/declarations.js';
import { Evaluator } from '../../generator/frontends/drupal/php/evaluator.js';
import { Hierarchy } from '../../generator/frontends/drupal/php/hierarchy.js';
import { parsePhp } from '../../generator/frontends/drupal/php/parse.js';
import { PhpArray, Unknown } from '../../generator/frontends/drupal/php/values.js';
import { fixtureSite, readSite } from '../frontends/drupal/site.js';
import { repository, temporaryDirectory, writeFiles } from '../support/project.js';

const php = (script, ...args) =>
  execFileSync(
    'php',
    [
      '-n',
      '-d',
      'display_errors=stderr',
      '-d',
      'error_reporting=1',
      join(repository, 'fixtures/drupal/oracle', script),
      ...args,
    ],
    { encoding: 'utf8', maxBuffer: 1 << 28 },
  );

test("the fixture plugins' fields equal what PHP evaluates", async () => {
  const classes = ['ListOrders', 'RefundOrder', 'Reports\\YearEnd'];
  const names = classes.map((name) => `Drupal\\acme\\Plugin\\mcp_server\\Tool\\${name}`);
  const fromPhp = JSON.parse(php('plugins.php', join(fixtureSite, 'web/modules'), ...names));
  // The one difference: where a schema or a map of schemas belongs, `[]` is an object.
  fromPhp[0].outputSchema.properties.orders.items.properties.notes = {};
  fromPhp[2].inputSchema.properties = {};

  const { definitions, findings } = await readSite(fixtureSite);
  expect(findings).toEqual([]);
  const fields = definitions.filter(({ form }) => form === 'drupal').map((definition) => definition.fields);
  expect(fields).toEqual(fromPhp);
  expect(fields.map(({ inputSchema }) => JSON.stringify(inputSchema))).toEqual(
    fromPhp.map(({ inputSchema }) => JSON.stringify(inputSchema)),
  );
});

function describe(value) {
  if (value instanceof Unknown) throw value;
  if (value instanceof PhpArray) {
    if (value.rest) throw value.rest;
    return [...value.entries].map(([key, entry]) => [describe(key), describe(entry.value)]);
  }
  if (typeof value !== 'number') return { bigint: `int ${value}`, string: `string ${value}` }[typeof value] ?? value;
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(value);
  return `float ${Number.isNaN(value) ? 'NAN' : bytes.toString('hex')}`;
}

/** Each expression's value here and in PHP. Ours is undefined where the evaluator says that it does not know. */
function evaluateBoth(expressions) {
  const attributes = expressions.map((expression) => `#[A(${expression}\n)]`).join('\n');
  const members = "const ONE = 1, LIST = [1, 'k' => ['x' => NULL], 5 => 2.5], TEXT = 'b' . self::ONE;";
  const text = `<?php\nconst TOP = 'top';\n${attributes}\nclass Cases { ${members} }`;
  const directory = temporaryDirectory();
  writeFiles(directory, { 'cases.php': text });
  const lines = php('attributes.php', join(directory, 'cases.php')).trimEnd().split('\n');

  const [self] = declaredClasses(parsePhp('cases.php', text), new Names('cases.php', ''));
  const evaluator = new Evaluator(new Hierarchy(() => self), { constant: () => undefined }, () => {});
  return self.attributes.map(({ node }, index) => {
    const outcome = { expression: expressions[index], php: JSON.parse(lines[index]) };
    try {
      const { value } = evaluator.evaluate(node.args[0], { kind: 'attribute', names: self.names, self });
      return { ...outcome, ours: describe(value) };
    } catch ({ finding }) {
      return { ...outcome, ours: finding.code === 'value-not-static' ? undefined : 'refused' };
    }
  });
}

const disagreements = (outcomes) => outcomes.filter(({ php, ours }) => JSON.stringify(php) !== JSON.stringify(ours));

test('literals, names and keys mean what they mean in PHP', () => {
  const expressions = String.raw`
    1_000 ; 017 ; 0o17 ; 0X1f ; 0b1_1 ; 0 ; 00 ; .5 ; 5. ; 01.5 ; 1e3 ; 1_0.2_5E-1 ; 9223372036854775808 ; -9223372036854775808
    0xFFFFFFFFFFFFFFFF ; PHP_INT_MAX + 1 ; PHP_INT_MIN ; \PHP_EOL ; PHP_FLOAT_MIN ; M_PI ; DATE_ATOM ; \true ; Null ; TOP
    namespace\TOP ; \TOP ; self::class ; __CLASS__ ; __NAMESPACE__ ; Cases::TEXT ; \Cases::LIST ; SELF::ONE ; self::NONE
    'a\'b\\c\n' ; "a\"b\\c\n\e\q\'" ; "\101\x41\u{1F600}\xC3\xA9\400" ; "\$a {\$b} $ 5$" ; b'x' ; '日本語😀' ; "\u \x" ; "\\x41"
    '' . 0.1 + 0.2 ; '' . 1e14 ; '' . 1e13 ; '' . 1.5e-7 ; '' . 0.0001 ; '' . 1 / 3 ; '' . -0.0 ; '' . 100.0 ; '' . 1.05e25
    [5 => 'a', 'b', '6' => 'c', '07' => 'd', 1.9 => 'e', TRUE => 'f', NULL => 'g', '-0' => 'h', 'i'] ; array(1, 2,)
    [...self::LIST, ...self::LIST, 'k' => 1] ; ['k' => 0, 9] + self::LIST ; self::LIST['5'] ; self::LIST['k']['x'] ?? 'none'
    self::LIST['a']['b'] ?? self::LIST['c'] ?? 3 ; 0 ?: '0' ?: [] ?: 'last' ; -2 ** 2 ; 2 ** -1 ; 2 ** 3 ** 2 ; 7 <=> '7.0'
    1 << 2 . '' ; !0 + 1 ; 1 # comment`
    .trim()
    .split(/ ; |\n\s*/);
  const heredocs = [
    '<<<A\nA',
    '<<<A\n\nA',
    '<<<"A"\n  x\\t\\"\n\n    AB \\$y\n  A',
    "<<<'A'\n\t$x\\n\n\tA",
    "<<<A\n  ] ) '\n  A . 'z'",
  ];
  expect(disagreements(evaluateBoth([...expressions, ...heredocs]))).toEqual([]);
});

test('random expressions have the values that PHP gives them', () => {
  const atom = fc.constantFrom(
    ...`0 1 2 3 7 64 0.5 2.0 PHP_INT_MAX TRUE FALSE NULL '' '0' '12' '1.5' '1e1' '3x' 'abc' self::ONE self::TEXT`.split(
      ' ',
    ),
  );
  // Comparisons do not associate, so each gets its own parentheses. The other operators are left to precedence.
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4, depthSize: 'large' },
      atom,
      fc
        .tuple(
          tie('expression'),
          fc.constantFrom(...'+ - * / % . . << >> & | ^ && || ?? and or xor'.split(' ')),
          tie('expression'),
        )
        .map((parts) => parts.join(' ')),
      fc
        .tuple(tie('operand'), fc.constantFrom(...'== != <> === !== < <= > >= <=>'.split(' ')), tie('operand'))
        .map((parts) => `(${parts.join(' ')})`),
      fc.tuple(fc.constantFrom('-', '+', '!', '~'), tie('expression')).map((parts) => parts.join(' ')),
      fc.tuple(tie('expression'), tie('expression'), tie('expression')).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      fc.tuple(tie('operand'), fc.constantFrom('0', '1', '2', '-1')).map(([a, b]) => `${a} ** ${b}`),
    ),
    operand: fc.oneof(
      atom,
      tie('expression').map((inner) => `(${inner})`),
    ),
  }));
  const outcomes = evaluateBoth(fc.sample(expression, { seed: 4, numRuns: 5000 }));
  const decided = outcomes.filter(({ ours }) => ours !== undefined);
  expect(disagreements(decided)).toEqual([]);
  // Agreeing to refuse proves little, so most must have a value.
  expect(decided.filter(({ ours }) => ours !== 'refused').length).toBeGreaterThan(outcomes.length / 2);
});
