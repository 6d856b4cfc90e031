import { describe, expect, test } from 'vitest';
import { check, checkPlugin, ENABLED, GUARDED, guard, MODULE, phpFile, plugin, TOOLS } from './site.js';

/** A class of a module that is not on the disk. */
const FAR = '\\Drupal\\far\\Away';
const declare = (name, code) => ({ [`${TOOLS}/${name}.php`]: phpFile(code) });
const configuration = (code) => `protected function defaultConfiguration(): array { ${code} }`;
const [ON, OFF] = ['TRUE', 'FALSE'].map((value) => configuration(`return ['enabled' => ${value}];`));

describe('enabled', () => {
  const ancestors = {
    ...declare(
      'Top',
      `abstract class Top extends ToolPluginBase { const ON = TRUE; ${configuration("return ['enabled' => static::ON];")} }`,
    ),
    ...declare('Middle', 'abstract class Middle extends Top {}'),
    ...declare('On', `trait On { ${ON} }`),
    ...declare('Off', `trait Off { ${OFF} }`),
    ...declare('Nested', 'trait Nested { use On; }'),
  };
  const outcome = async (base, body) => {
    const { marks, tools, summary } = await checkPlugin({ base, body: body + GUARDED }, ancestors);
    return marks.join() || (tools.length === 1 ? 'on' : summary.disabled === 1 && 'off');
  };

  test.each([
    ['ToolPluginBase', '', 'enabled-missing: Ping'],
    ['ToolPluginBase', OFF, 'off'],
    ['ToolPluginBase', configuration("return ['enabled' => 1] + parent::defaultConfiguration();"), 'on'],
    [
      'ToolPluginBase',
      configuration("return parent::defaultConfiguration() + ['enabled' => TRUE];"),
      'enabled-missing: defaultConfiguration',
    ],
    [
      'ToolPluginBase',
      configuration("return \\array_merge(parent::defaultConfiguration(), ['enabled' => TRUE]);"),
      'on',
    ],
    ['ToolPluginBase', configuration("return [...parent::defaultConfiguration(), 'enabled' => TRUE];"), 'on'],
    [
      'ToolPluginBase',
      configuration("$c = ['enabled' => TRUE]; $c += parent::defaultConfiguration(); return $c;"),
      'on',
    ],
    ['ToolPluginBase', configuration("return ['enabled' => TRUE, 'key' => getenv('KEY')] + $this->more;"), 'on'],
    [
      'ToolPluginBase',
      configuration("return array_merge(['enabled' => TRUE], $this->more);"),
      'enabled-unknown: $this->more',
    ],
    ['ToolPluginBase', configuration("return ['enabled' => getenv('ON')];"), "enabled-unknown: getenv('ON')"],
    ['ToolPluginBase', configuration("if (f()) { return []; } return ['enabled' => TRUE];"), 'enabled-unknown: f()'],
    ['ToolPluginBase', configuration('$c = []; alter($c); return $c;'), 'enabled-unknown: alter($c);'],
    ['ToolPluginBase', 'function ISENABLED(): bool { return TRUE; }', 'on'],
    ['ToolPluginBase', 'function isEnabled(): bool { return parent::isEnabled() && f(); }', 'enabled-missing: Ping'],
    [
      'ToolPluginBase',
      "function __construct($c) { parent::__construct(['enabled' => TRUE] + $c); }",
      'enabled-unknown: __construct',
    ],
    ['ToolPluginBase', 'use Nested;', 'on'],
    ['ToolPluginBase', 'use \\Drupal\\Core\\StringTranslation\\StringTranslationTrait;', 'enabled-missing: Ping'],
    ['ToolPluginBase', 'use Off, On { On::defaultConfiguration insteadof Off; }', 'on'],
    ['ToolPluginBase', `use On { defaultConfiguration as shared; } ${configuration('return $this->shared();')}`, 'on'],
    ['ToolPluginBase', `use ${FAR};`, `enabled-unknown: ${FAR}`],
    ['Gone', '', 'class-missing: Gone'],
    ['Middle', '', 'on'],
    ['Middle', 'const ON = FALSE;', 'off'],
    ['Middle', 'use Off;', 'off'],
    ['Middle', 'function isEnabled(): bool { return FALSE; }', 'off'],
    ['Middle', 'function isEnabled(): bool { return parent::isEnabled() && f(); }', 'enabled-unknown: f()'],
    [FAR, '', `enabled-unknown: ${FAR}`],
    [FAR, configuration("return ['enabled' => TRUE] + parent::defaultConfiguration();"), `enabled-unknown: ${FAR}`],
    [FAR, 'function isEnabled(): bool { return TRUE; }', 'on'],
  ])('extends %s { %s }', async (base, body, expected) => {
    expect(await outcome(base, body)).toBe(expected);
  });

  test('the method in the hint is the fix', async () => {
    const { diagnostics } = await checkPlugin({ body: GUARDED });
    const method = diagnostics[0].hint.slice(diagnostics[0].hint.indexOf('\n'));
    const { marks, tools } = await checkPlugin({ body: GUARDED + method });
    expect([marks, tools.length]).toEqual([[], 1]);
  });

  test('a tool whose state is unknown is listed, and `rules` can excuse it by path', async () => {
    const files = { [`${TOOLS}/Ping.php`]: plugin({ base: FAR, body: GUARDED }) };
    const { marks, tools } = await check(files, { config: { rules: { 'enabled-unknown': { except: ['ping'] } } } });
    expect([marks, tools.length]).toEqual([[], 1]);
  });
});

describe('access', () => {
  const guarded = (code, files) => checkPlugin({ body: `${ENABLED} const P = 'p'; ${guard(code)}` }, files);

  test.each([
    ["return AccessResult::allowedIfHasPermission($user, 'use ' . static::P);", ['use p']],
    ["return AccessResult::allowedIfHasPermissions($user, ['a', 'b']);", ['a', 'b']],
    ["return AccessResult::allowedIfHasPermissions($user, ['a', 'b'], conjunction: 'AND');", ['a', 'b']],
    ["return AccessResult::allowedIf($user->hasPermission('a'))->cachePerPermissions();", ['a']],
    ["$a = AccessResult::allowedIfHasPermission($user, 'a'); return parent::checkAccess($user)->andIf($a);", ['a']],
    ['return AccessResult::allowed();', []],
  ])('%s', async (code, permissions) => {
    const { marks, tools } = await guarded(code);
    expect([marks, tools[0].permissions]).toEqual([[], permissions]);
  });

  test.each([
    "return AccessResult::allowedIfHasPermissions($user, ['a', 'b'], 'OR');",
    'return AccessResult::allowedIfHasPermissions($user, []);',
    "return AccessResult::allowedIfHasPermission($this->owner, 'a');",
    "return AccessResult::allowedIfHasPermission($user, 'a')->orIf(AccessResult::allowed());",
    "$this->requireLicence(); return AccessResult::allowedIfHasPermission($user, 'a');",
    "if ($user->hasPermission('a')) { return AccessResult::allowed(); } return AccessResult::forbidden();",
    "return AccessResult::allowedIf($user->hasPermission('a') || $user->hasPermission('b'));",
    "return AccessResult::allowedIf(!$user->hasPermission('a'));",
    "return $user->hasPermission('a') ? AccessResult::allowed() : AccessResult::forbidden();",
    "return $user->hasPermission('a') === TRUE ? AccessResult::forbidden() : AccessResult::allowed();",
    'return AccessResult::forbidden();',
  ])('%s is left to the site', async (code) => {
    expect((await guarded(code)).marks).toEqual(['access-unknown: checkAccess']);
  });

  test("the base class's check is no restriction", async () => {
    const expected = ["access-unrestricted: 'ping'"];
    expect((await checkPlugin({ body: ENABLED })).marks).toEqual(expected);
    expect((await guarded('return parent::checkAccess($user);')).marks).toEqual(expected);
  });

  test('a base class that was not found may hold a check', async () => {
    expect((await checkPlugin({ base: FAR, body: 'function isEnabled() { return TRUE; }' })).marks).toEqual([
      `access-unknown: ${FAR}`,
    ]);
  });

  test("a permission is a warning only if nobody declares it and it resembles the module's own", async () => {
    const needing = (name, files) =>
      guarded(`return AccessResult::allowedIfHasPermission($user, '${name}');`, {
        [`${MODULE}/acme.permissions.yml`]: 'send acme email: { title: Send }',
        ...files,
      });
    const { marks, diagnostics } = await needing('send acme emails');
    expect(marks).toEqual(["permission-unknown: 'send acme emails'"]);
    expect(diagnostics[0].hint).toBe('Did you mean `send acme email`?');
    expect((await needing('access content')).marks).toEqual([]);
    const other = {
      'web/modules/contrib/other/other.info.yml': 'name: Other',
      'web/modules/contrib/other/other.permissions.yml': 'send acme emails: { title: Send }',
    };
    expect((await needing('send acme emails', other)).marks).toEqual([]);
  });
});
