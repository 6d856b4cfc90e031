// Every case must end in definitions or a clear refusal. FUZZ_CASES sets how many there are.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isCode } from '../../generator/diagnostics/catalogue/index.js';
import { fixtureSite, MODULE, phpFile, plugin, readSite, TOOLS } from '../frontends/drupal/site.js';
import { temporaryDirectory, writeFiles } from '../support/project.js';

const CASES = Number(process.env.FUZZ_CASES ?? 800);
const PATIENCE = 120_000 + CASES * 100;
const TOOL_API_FILE = `${MODULE}/src/Plugin/tool/Tool/TagOrder.php`;

const fixture = (name) => readFileSync(join(fixtureSite, name), 'utf8');
const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const words = (text) => fc.constantFrom(...text.split(' '));
const joined = (...parts) => fc.tuple(...parts).map((values) => values.join(' '));
const some = (part, separator = ' ') => fc.array(part, { maxLength: 4 }).map((values) => values.join(separator));
const filled = (template, ...parts) => fc.tuple(...parts).map((values) => template.replace(/_/g, () => values.shift()));

const className = words('Ping A B T U I E self parent static Missing ToolPluginBase AccessResult');
const methodName = words('defaultConfiguration isEnabled checkAccess helper allowed allowedIfHasPermission');
const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      words(`0 -1 09 1e999 PHP_INT_MAX TRUE NULL 'enabled' 'properties' '__proto__' "\\xff" "$x" [] $x $account NONE`),
      filled('_::_', className, words('X Y Z class')),
    ),
    joined(tie('expression'), words('+ . ?? ?: && || ** % << / === & |>'), tie('expression')),
    filled('(_ _)', words('! - ~ (object) (array) (int) (void) @'), tie('expression')),
    filled(
      '[_]',
      some(
        fc.oneof(
          tie('expression'),
          filled('..._', tie('expression')),
          filled('_ => _', tie('expression'), tie('expression')),
        ),
        ', ',
      ),
    ),
    filled('(_)[_]', tie('expression'), tie('expression')),
    filled('(_)->_', tie('expression'), words('value name andIf($x)')),
    filled('new _(_)', words('TranslatableMarkup \\stdClass A self'), some(tie('expression'), ', ')),
    filled('_::_(_)', className, methodName, some(tie('expression'), ', ')),
    filled('_(_)', words('array_merge array_replace $this->helper'), some(tie('expression'), ', ')),
  ),
}));
const statement = fc.oneof(
  filled('return _;', expression),
  filled('_ _ _;', words("$x $x['enabled'] $x[] $this->x"), words('= += .= ??='), expression),
  filled('if (_) { return _; }', expression, expression),
);
const members = some(
  fc.oneof(
    filled('_ const _ = _;', words('public protected private'), words('X Y Z'), expression),
    filled('function _($account) { _ }', methodName, some(statement)),
    filled('use _;', words('T U T,U Missing')),
    filled('use T, U { _ as _; T::_ insteadof U; }', methodName, methodName, methodName),
  ),
);
const parent = words('Ping A B T Missing ToolPluginBase ToolPluginBase');

/** Classes whose constants, methods, traits and parents refer to each other at random, so cycles are common. */
const tangled = fc
  .tuple(
    filled('inputSchema: _, label: _', expression, expression),
    parent,
    members,
    filled('class A extends _ implements I { _ } class B extends _ { _ }', parent, members, parent, members),
    filled('trait T { _ } trait U { _ }', members, members),
    filled('interface I extends _ { const X = _; } enum E: int { case X = _; }', words('I A'), expression, expression),
  )
  .map(([args, base, body, ...others]) => ({
    [`${TOOLS}/Ping.php`]: plugin({ args, base, body }) + others.join('\n'),
  }));

/** A fixture with pieces cut out, repeated or replaced. */
const damaged = fc
  .tuple(
    fc.constantFrom(
      `${TOOLS}/ListOrders.php`,
      `${TOOLS}/RefundOrder.php`,
      `${TOOLS}/Reports/YearEnd.php`,
      TOOL_API_FILE,
    ),
    fc.array(
      fc.tuple(
        fc.noBias(fc.nat(999)),
        fc.constantFrom(0, 0, 1, 3, 12, 9999),
        fc.oneof(
          words(` " ' \` <<<A\n <<<'A'\n /* #[ ] ( ) { } \${ {$ ?> <?php , : :: \\ \0 \r 😀 class use new fn`),
          expression,
        ),
      ),
      { minLength: 1, maxLength: 3 },
    ),
  )
  .map(([name, edits]) => ({
    [name]: edits.reduce((text, [permille, length, insert]) => {
      const at = Math.floor((text.length * permille) / 1000);
      return text.slice(0, at) + insert + text.slice(at + length);
    }, fixture(name)),
  }));

/** A bridged tool whose definitions have arguments of every wrong type. */
const illTyped = fc
  .tuple(
    words('Input ListInput MapInput EntityInput'),
    words('data_type label required multiple default_value constraints item_definition property_definitions examples'),
    fc.oneof(
      expression,
      fc
        .tuple(words('Choice Regex Length Range'), words('choices pattern min'), expression)
        .map(([name, key, value]) => `['${name}' => ['${key}' => ${value}]]`),
    ),
  )
  .map(([shape, name, value]) => ({
    [TOOL_API_FILE]: fixture(TOOL_API_FILE).replace(
      "'order' =>",
      () => `'x' => new ${shape}Definition('string', ${name}: ${value}), 'order' =>`,
    ),
  }));

const WRAPPERS = [
  '[_]',
  "['not' => _]",
  '(_)',
  '- _',
  "_ . 'x'",
  "'x' . _",
  '1 ? _ : 0',
  '(_)[0]',
  'new A(_)',
  'NULL ?? _',
];
const DOUBLINGS = [
  '[_, _]',
  '[..._, ..._]',
  '_ . _',
  "['allOf' => [_, _]]",
  '_ * _',
  '_ ** _',
  '_ + [_]',
  '[..._, _, ...NONE]',
];

const nested = (wrapper, depth) => {
  const [before, after] = wrapper.split('_');
  return `${before.repeat(depth)}1${after.repeat(depth)}`;
};
const doubling = (step, seed, count) =>
  `const C0 = ${seed}; ${range(count, (index) => `const C${index + 1} = ${step.replaceAll('_', `self::C${index}`)};`).join('\n')}`;
const chain = (count, link) => range(count, (index) => link(index, index + 1)).join('\n');
const ping = (options, rest = '') => ({ [`${TOOLS}/Ping.php`]: plugin(options) + rest });

const huge = fc.oneof(
  fc
    .tuple(fc.constantFrom(...WRAPPERS), fc.constantFrom(10, 100, 150, 390, 1000, 20_000))
    .map(([wrapper, depth]) => ping({ args: `inputSchema: ['default' => ${nested(wrapper, depth)}]` })),
  fc
    .tuple(fc.constantFrom(...DOUBLINGS), words("[1] 'ab' 3 []"), fc.integer({ min: 1, max: 120 }))
    .map(([step, seed, count]) =>
      ping({ args: `inputSchema: ['default' => self::C${count}]`, body: doubling(step, seed, count) }),
    ),
  fc.constantFrom(3, 40, 300, 1500).chain((count) =>
    fc.constantFrom(
      ping({ id: 'self::C0', body: chain(count, (i, next) => `const C${i} = self::C${next};`) }),
      ping(
        { base: 'P0' },
        chain(count, (i, next) => `class P${i} extends P${next % count} {}`),
      ),
      ping(
        { id: 'self::X', body: 'use T0;' },
        chain(count, (i, next) => `trait T${i} { use T${next}, T${next + 1}; }`),
      ),
      ping({
        body: `function isEnabled() { return $this->m0(); } ${chain(count, (i, next) => `function m${i}() { return [$this->m${next}(), $this->m${next}()]; }`)}`,
      }),
      ping({ body: `function isEnabled() { $x = 'ab'; ${'$x .= $x; $y[] = $y;'.repeat(count)} return $x; }` }),
    ),
  ),
);

const EMPTY = Object.fromEntries(
  ['Ping', 'ListOrders', 'RefundOrder', 'Reports/YearEnd'].map((name) => [`${TOOLS}/${name}.php`, '']),
);

function createSite() {
  const root = temporaryDirectory();
  const bridge = 'config/sync/mcp_server_tool_bridge.mcp_tool_config.tag_order.yml';
  writeFiles(root, { [`${MODULE}/acme.info.yml`]: 'name: Acme', [bridge]: fixture(bridge) });
  const start = { ...EMPTY, [TOOL_API_FILE]: fixture(TOOL_API_FILE) };
  const written = {};
  return async (files) => {
    const changed = Object.entries({ ...start, ...files }).filter(([name, text]) => written[name] !== text);
    writeFiles(root, Object.fromEntries(changed));
    Object.assign(written, Object.fromEntries(changed));
    return readSite(root, [MODULE]);
  };
}

test.each([
  ['tangled classes', tangled, 0.45],
  ['damaged files', damaged, 0.35],
  ['ill-typed definitions', illTyped, 0.17],
  ['deep and expanding values', huge, 0.03],
])(
  '%s end in a result or a refusal',
  async (_name, files, share) => {
    const read = createSite();
    const outcomes = new Set();
    const check = async (given) => {
      const { definitions, findings, workspace } = await read(given);
      for (const { code, message, span } of findings) {
        outcomes.add(code);
        expect(isCode(code)).toBe(true);
        expect(message).not.toMatch(/undefined|\[object |\n/);
        expect(span.start).toBeGreaterThanOrEqual(0);
        expect(span.end).toBeGreaterThanOrEqual(span.start);
        expect(span.end).toBeLessThanOrEqual(workspace.read(span.file).length);
      }
      for (const { fields } of definitions) expect(JSON.stringify(fields).length).toBeLessThan(8 << 20);
    };
    await fc.assert(fc.asyncProperty(files, check), {
      seed: 8,
      numRuns: Math.round(CASES * share),
      endOnFailure: true,
    });
    // The cases must get past the parser.
    expect(outcomes).toContain('definition-invalid');
  },
  PATIENCE,
);

test.each([
  [
    'a constant cycle',
    ping({ id: 'self::A', body: 'const A = self::B, B = self::A;' }),
    'definition-invalid',
    /`Ping::A` is defined in terms of itself/,
  ],
  [
    'an inheritance cycle',
    ping({ base: 'A', body: '' }, 'class A extends Ping {}'),
    'definition-invalid',
    /inherits from itself/,
  ],
  [
    'a method that calls itself',
    ping({ body: 'function isEnabled() { return $this->isEnabled(); }' }),
    'enabled-unknown',
    /calls itself/,
  ],
  [
    'arrays that double',
    ping({ args: 'inputSchema: self::C100', body: doubling('[_, _]', '1', 100) }),
    'limit-exceeded',
    /1 MB/,
  ],
  [
    'spreads that double',
    ping({ args: 'inputSchema: self::C100', body: doubling('[..._, ..._]', '[1]', 100) }),
    'limit-exceeded',
    /1 MB|steps/,
  ],
  ['text that doubles', ping({ id: 'self::C100', body: doubling('_ . _', "'ab'", 100) }), 'limit-exceeded', /1 MB/],
  [
    'calls that double',
    ping({
      body: `function isEnabled() { return $this->m0(); } ${chain(60, (i, next) => `function m${i}() { return $this->m${next}() | $this->m${next}(); }`)} function m60() { return 1; }`,
    }),
    'limit-exceeded',
    /steps/,
  ],
  ['deep arrays', ping({ args: `inputSchema: ${nested("['not' => _]", 200)}` }), 'limit-exceeded', /64 levels/],
  ['deep parentheses', ping({ id: nested('(_)', 100_000) }), 'limit-exceeded', /nested too deeply/],
  ['a file over 2 MB', { [`${TOOLS}/Ping.php`]: plugin() + phpFile('').padEnd(3 << 20) }, 'limit-exceeded', /2 MB/],
])('%s is named in the refusal', async (_name, files, code, message) => {
  const { findings } = await createSite()(files);
  expect(findings).toContainEqual(expect.objectContaining({ code, message: expect.stringMatching(message) }));
});
