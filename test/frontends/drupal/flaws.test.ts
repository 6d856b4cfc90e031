import { describe, expect, test } from 'vitest';
import { mutants } from './mutants.js';
import { applyEdits, check, checkPlugin, ENABLED, GUARDED, guard, MODULE, phpFile, plugin, TOOLS } from './site.js';

const { original: SHOUT, path: SHOUT_PATH } = mutants[0];
const BRIDGE_PATH = 'config/sync/mcp_server_tool_bridge.mcp_tool_config.shout.yml';
const CORE = {
  'web/core/lib/Drupal.php': '<?php',
  'web/core/core.services.yml': 'services:\n  logger.channel.default:\n',
};
const verdicts = ({ diagnostics }) => diagnostics.map(({ severity, code }) => `${severity} ${code}`);
const shout = (from, to, files) =>
  check({ [SHOUT_PATH]: SHOUT.replace(from, () => to), [BRIDGE_PATH]: 'id: shout\ntool_id: shout', ...files });
const executing = (code, more = '') =>
  `${ENABLED} ${GUARDED} ${more} function execute($arguments, $gateway): mixed { ${code} }`;

describe('a class that is not imported', () => {
  test.each([
    ['return new Gone();', 'error'],
    ['if ($arguments) { return new Gone(); } return 1;', 'warning'],
    ['if ($arguments) { return 1; } return new Gone();', 'warning'],
    ['return $arguments ? 1 : Gone::make();', 'warning'],
    ['return $arguments instanceof Gone;', 'warning'],
    ['try { return 1; } catch (Exception $e) { return $e; }', 'warning'],
  ])('is an error only where every call reaches it: %s', async (code, severity) => {
    expect(verdicts(await checkPlugin({ body: executing(code) }))).toEqual([`${severity} class-missing`]);
  });

  test('is a warning in a plugin that is turned off, and in a method that is overridden', async () => {
    const body = executing('return new Gone();');
    expect(verdicts(await checkPlugin({ body: body.replace('TRUE', 'FALSE') }))).toEqual(['warning class-missing']);
    const base = { [`${TOOLS}/Base.php`]: phpFile(`abstract class Base extends ToolPluginBase { ${body} }`) };
    expect(verdicts(await checkPlugin({ base: 'Base', body: '' }, base))).toEqual(['warning class-missing']);
  });

  test("is imported from the module's own classes, unless two have its name", async () => {
    const helper = (folder) => ({
      [`${MODULE}/src/${folder}/Helper.php`]: `<?php namespace Drupal\\acme\\${folder}; class Helper {}`,
    });
    const body = executing('return new Helper();');
    const fixed = applyEdits(plugin({ body }), (await checkPlugin({ body }, helper('A'))).diagnostics);
    expect(fixed).toContain('\nuse Drupal\\acme\\A\\Helper;\n');
    expect((await check({ [`${TOOLS}/Ping.php`]: fixed, ...helper('A') })).marks).toEqual([]);
    const { diagnostics } = await checkPlugin({ body }, { ...helper('A'), ...helper('B') });
    expect(diagnostics.map(({ hint, edits }) => [hint, edits])).toEqual([
      [expect.stringContaining('Import one of'), undefined],
    ]);
  });
});

test.each([
  'foreach ($arguments as $key => [$a, $b]) { $all[$key] = $a . $b; } return $all ?? [];',
  '$twice = fn ($n) => $n * 2; $add = function ($n) use (&$sum) { $sum += $n; }; return [$twice, $add];',
  'static $calls = 0; global $base_url; return [$calls, $base_url, $_SERVER];',
  'extract($arguments); return $anything;',
  '$gateway->fill($arguments, $errors); return $errors;',
  'try { return 1; } catch (\\Throwable $e) { throw $e; }',
  'switch ($arguments) { case 1: return 1; default: return 2; }',
  'return new class extends \\Drupal\\far\\Away { function f() { return $this->inherited(); } };',
  "return [$this->t('A'), $this->currentUser, \\Drupal\\far\\Away::f(), array_splice($arguments, 1)];",
])('correct code draws nothing: %s', async (code) => {
  expect((await checkPlugin({ body: executing(code) })).marks).toEqual([]);
});

test.each([
  ['function f(): array { return NULL; }', 'php-suspect: NULL'],
  ["function f(): static { return ['a' => $this]; }", "php-suspect: ['a' => $this]"],
  ["function f(): ?int { if ($this) { return '1'; } return NULL; }", undefined],
  ['function f(): array { return [function () { return 1; }]; }', undefined],
  ['function f(): \\Generator { yield 1; return NULL; }', undefined],
  ["function f() { $text .= 'a'; return $text; }", 'php-suspect: $text'],
  ["function f() { $text ??= 'a'; return $text; }", undefined],
  ['function f(Store $a) { $b = clone $a; $b->cout(); }', 'php-suspect: cout'],
  [`/** @var \\Drupal\\acme\\Store */ protected $a; function f() { $this->a->cout(); }`, 'php-suspect: cout'],
  [`/** @var \\Drupal\\acme\\Store */ protected $b; protected $a; function f() { $this->a->cout(); }`, undefined],
  ['function f(Store $a) { $this->g($a); } private function g($b) { $b->cout(); }', 'php-suspect: cout'],
  ['function f(Store $a, $c) { $this->g($a); $this->g($c); } private function g($b) { $b->cout(); }', undefined],
  ['private function g($b) { $b->cout(); $this->g($b); }', undefined],
  ["function f($a) { $a->addConstraint('Choice', ['choics' => array_keys($a)]); }", "constraint-invalid: 'choics'"],
  ["function f($a) { $a->addConstraint('Choice', []); }", "constraint-invalid: 'Choice'"],
  [
    "function f($a) { $a->addConstraint('Choice', ['choices' => $a]); $a->addConstraint('Range', [...$a]); }",
    undefined,
  ],
])('in a helper method: %s', async (member, mark) => {
  const body = executing('return 1;', member.replace('(Store', '(\\Drupal\\acme\\Store'));
  const store = { [`${MODULE}/src/Store.php`]: '<?php namespace Drupal\\acme; class Store { function count() {} }' };
  expect((await checkPlugin({ body }, store)).marks).toEqual(mark ? [mark] : []);
});

test('a refiner that reads an undeclared input is reported', async () => {
  const refiner = "function refineInputDefinition($name, $definition, $values) { return $values['mesage']; }";
  const { marks } = await shout('protected function doExecute', `${refiner} protected function doExecute`);
  expect(marks).toEqual(["argument-undeclared: 'mesage'"]);
});

test('`execute()` may come from a trait, or from a base class that is not on the disk', async () => {
  const trait = { [`${TOOLS}/Runs.php`]: phpFile('trait Runs { function execute($a, $b): mixed { return 1; } }') };
  const without = (options) => ({
    [`${TOOLS}/Ping.php`]: plugin(options).replace('function execute', 'function other'),
  });
  expect((await check({ ...without({ body: `use Runs; ${ENABLED} ${GUARDED}` }), ...trait })).marks).toEqual([]);
  expect(verdicts(await check(without({ base: '\\Drupal\\far\\Away' })))).toEqual(['warning enabled-unknown']);
  expect(verdicts(await check(without({})))).toEqual(['error method-missing']);
});

test.each([
  ['public ?int $size = 1;', []],
  ['protected int|null $size;', []],
  ['protected string $own;', []],
  ['private ?int $size;', ['error php-declaration-invalid']],
  ['protected static ?int $size;', ['error php-declaration-invalid']],
  ['protected int $size;', ['error php-declaration-invalid']],
  ['protected $size;', ['error php-declaration-invalid']],
])('an inherited property declared again as `%s`', async (member, expected) => {
  const base = phpFile('abstract class Base extends ToolPluginBase { protected ?int $size; private int $own; }');
  const result = await checkPlugin({ base: 'Base', body: member + ENABLED + GUARDED }, { [`${TOOLS}/Base.php`]: base });
  expect(verdicts(result)).toEqual(expected);
});

test("one of core's interfaces is no substitute for `ToolBase`", async () => {
  const { marks } = await shout(
    'extends ToolBase',
    'implements \\Drupal\\Core\\Plugin\\ContainerFactoryPluginInterface',
  );
  expect(marks).toEqual(['php-declaration-invalid: Shout']);
});

test('a schema that admits other arguments lets the code read them', async () => {
  const body = executing("return $arguments['x'];");
  const marks = async (args) => (await checkPlugin({ body, args })).marks;
  expect(await marks("inputSchema: ['additionalProperties' => FALSE]")).toEqual(["argument-undeclared: 'x'"]);
  expect(await marks("inputSchema: ['additionalProperties' => TRUE]")).toEqual([]);
});

test('a fatal mistake in an unbridged tool is an error that `rules` can lower, if the site loads it', async () => {
  const files = { [SHOUT_PATH]: SHOUT.replace('::Transform', '::Change') };
  const installed = (...names) => ({
    ...files,
    'config/sync/core.extension.yml': `module:\n${names.map((name) => `  ${name}: 0\n`).join('')}`,
  });
  expect(verdicts(await check(installed('acme', 'tool')))).toEqual(['error attribute-argument-invalid']);
  expect(verdicts(await check(installed('acme')))).toEqual(['warning attribute-argument-invalid']);
  // Without that list, it is an error beside a served tool, or in a project that serves nothing.
  expect(verdicts(await check(files))).toEqual(['warning attribute-argument-invalid']);
  const sibling = {
    [SHOUT_PATH.replace('Shout', 'Call')]: SHOUT.replace('class Shout', 'class Call').replace(
      "id: 'shout'",
      "id: 'call'",
    ),
    [BRIDGE_PATH]: 'id: shout\ntool_id: call',
  };
  expect(verdicts(await check({ ...files, ...sibling }))).toEqual(['error attribute-argument-invalid']);
  const unserved = { config: { sources: ['web/modules/custom'], upstreams: {} } };
  expect(verdicts(await check(files, unserved))).toEqual(['error attribute-argument-invalid']);
  expect(verdicts(await check(installed('not_acme', 'tool')))).toEqual(['warning attribute-argument-invalid']);
  expect(verdicts(await check(files, { config: { rules: { 'attribute-argument-invalid': 'off' } } }))).toEqual([]);
});

describe('with the site on the disk', () => {
  const TOOL = 'web/modules/contrib/tool';

  test("the installed module's own signatures count", async () => {
    const installed = {
      'web/modules/contrib/mcp_server/mcp_server.info.yml': 'name: MCP',
      'web/modules/contrib/mcp_server/src/Attribute/Tool.php':
        '<?php namespace Drupal\\mcp_server\\Attribute; class Tool { function __construct($id, $label, $description, $icon = NULL) {} }',
      'web/modules/contrib/mcp_server/src/Plugin/ToolPluginBase.php':
        '<?php namespace Drupal\\mcp_server\\Plugin; abstract class ToolPluginBase { abstract function execute(array $arguments); }',
    };
    const body = `${ENABLED} ${GUARDED} function execute($arguments) { return 1; }`;
    expect(verdicts(await checkPlugin({ body, args: "icon: 'a'" }, installed))).toEqual([]);
    expect(verdicts(await checkPlugin({ body, args: "icon: 'a'" }))).toEqual([
      'warning attribute-argument-unknown',
      'error method-incompatible',
    ]);
    expect(verdicts(await checkPlugin({ body, args: 'openWorld: TRUE' }, installed))).toEqual([
      'error attribute-argument-unknown',
    ]);
  });

  test('a misspelt constraint of a required input is an error, unless a module declares it', async () => {
    expect(verdicts(await shout('Length', 'Lenght'))).toEqual(['warning constraint-invalid']);
    expect(verdicts(await shout('Length', 'Lenght', CORE))).toEqual(['error constraint-invalid']);
    const declared = {
      [`${TOOL}/tool.info.yml`]: '',
      [`${MODULE}/src/Plugin/Validation/Constraint/A.php`]: "<?php #[Constraint(id: 'Lenght')] class A {}",
    };
    expect(verdicts(await shout('Length', 'Lenght', { ...CORE, ...declared }))).toEqual([]);
  });

  test('a misspelt service is found', async () => {
    const { marks, diagnostics } = await shout('channel.default', 'chanel.default', CORE);
    expect([marks, diagnostics[0].hint]).toEqual([
      ["php-suspect: 'logger.chanel.default'"],
      'Did you mean `logger.channel.default`?',
    ]);
  });

  test("a misspelt import of a package's class is found through `composer.lock`", async () => {
    const library = {
      'composer.lock': JSON.stringify({
        packages: [{ name: 'a/clock', autoload: { 'psr-4': { 'Clock\\': 'src/' } } }],
      }),
      'vendor/a/clock/src/Time/Ticker.php': '<?php namespace Clock\\Time; class Ticker {}',
    };
    const { diagnostics } = await checkPlugin({ body: executing('return new \\Clock\\Tme\\Ticker();') }, library);
    expect(diagnostics).toMatchObject([{ code: 'class-missing', edits: [{ text: '\\Clock\\Time\\Ticker' }] }]);
  });
});

describe('fixes', () => {
  const fixes = ({ diagnostics }) => diagnostics.map(({ code, fixable }) => [code, fixable]);

  test.each([
    ["return $gateway->getStorage('vote');", []],
    ["return $gateway->addConstraint('NotIdenticalTo');", []],
    ["return $gateway->getStorage('note');", [['data-type-unknown', 'unsafe']]],
    ['return [Node::load(1), Role::load(1)];', [['class-missing', undefined]]],
    ['return [Node::load(1), Ndoe::load(1)];', [['class-missing', 'safe']]],
    ["return $arguments['names'] ?? [$arguments['name']];", [['argument-undeclared', undefined]]],
    ["return $arguments['names'];", [['argument-undeclared', 'safe']]],
  ])('a name that may be meant is not replaced unasked: %s', async (code, expected) => {
    const uses = ['mcp_server\\Attribute\\Tool', 'mcp_server\\Plugin\\ToolPluginBase', 'node\\Entity\\Node'];
    const args = "inputSchema: ['properties' => ['name' => ['type' => 'string']]]";
    const result = await checkPlugin({ body: executing(code), args, uses: uses.map((name) => `Drupal\\${name}`) });
    expect(fixes(result)).toEqual(expected);
  });

  test('a service is not replaced unasked, since code may add it', async () => {
    expect(fixes(await shout('channel.default', 'channel.defaults', CORE))).toEqual([['php-suspect', 'unsafe']]);
  });

  test('none changes who may call a tool', async () => {
    const permissions = { [`${MODULE}/acme.permissions.yml`]: 'use acme: { title: Use }' };
    const misspelt = await checkPlugin(
      { body: ENABLED + guard("return AccessResult::allowedIfHasPermission($user, 'use acne');") },
      permissions,
    );
    const open = await checkPlugin({ body: ENABLED });
    const inCheck = await shout('$access = Acc', "$values['mesage']; $access = Acc");
    const found = [misspelt, open, inCheck].flatMap(({ diagnostics }) =>
      diagnostics.filter(({ code }) => code !== 'access-unknown'),
    );
    expect(found.map(({ code, edits }) => [code, edits])).toEqual([
      ['permission-unknown', undefined],
      ['access-unrestricted', undefined],
      ['argument-undeclared', undefined],
    ]);
  });

  test.each([
    ['tool_id: shout\nstaus: false', 'tool_id: shout\nstatus: false', 'safe'],
    ['tool_id: shout\nenabled: false', 'tool_id: shout\nstatus: false', 'safe'],
    ['tool_id: shout\nstatus: no', 'tool_id: shout\nstatus: false', 'safe'],
    ['tool_id: shout\nstatus: yes', 'tool_id: shout\nstatus: true', 'unsafe'],
    ["tool_id: 'shot' # Mine.", "tool_id: 'shout' # Mine.", 'unsafe'],
  ])('a bridge config with %j', async (written, expected, fixable) => {
    const text = `id: shout\n${written}`;
    const { diagnostics } = await shout('', '', { [BRIDGE_PATH]: text });
    expect([applyEdits(text, diagnostics), diagnostics[0].fixable]).toEqual([`id: shout\n${expected}`, fixable]);
  });
});
