import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli, temporaryDirectory, writeFiles } from '../../support/project.js';
import {
  check,
  checkPlugin,
  checkSite,
  ENABLED,
  fixtureSite,
  GUARDED,
  MODULE,
  phpFile,
  plugin,
  readSite,
  TOOLS,
} from './site.js';

const NATIVE_BASE = 'Drupal\\mcp_server\\Plugin\\ToolPluginBase';
const ALL = ['site/orders.list', 'site/orders.refund', 'site/tool_api__tag_order'];
const paths = ({ tools }) => tools.map(({ path }) => path).sort();

test('the command line checks and generates a site that has no configuration', async () => {
  const cwd = temporaryDirectory();
  for (const folder of ['web', 'config']) cpSync(join(fixtureSite, folder), join(cwd, folder), { recursive: true });
  const { code, stdout } = await runCli(['generate', '--format', 'json', 'web/modules/custom'], { cwd });
  expect([code, JSON.parse(stdout).diagnostics.map((each) => each.code)]).toEqual([0, ['upstream-missing']]);
  const { tools } = JSON.parse(readFileSync(join(cwd, 'generated/catalog.json'), 'utf8'));
  expect(tools.map(({ wireName }) => wireName)).toEqual(['orders_list', 'orders_refund', 'tool_api__tag_order']);
});

describe('sources', () => {
  test.each([
    ['a modules folder', 'web/modules/custom', ALL],
    ['a module', MODULE, ALL],
    ['a folder inside a module', TOOLS, ALL.slice(0, 2)],
    ['one file', `${TOOLS}/ListOrders.php`, ALL.slice(0, 1)],
  ])('%s finds its base class in a contributed module', async (_name, path, expected) => {
    const result = await checkSite(fixtureSite, [path]);
    expect(result.marks).toEqual([]);
    expect(paths(result)).toEqual(expected);
  });

  test('a site root has the same tools', async () => {
    const result = await checkSite(fixtureSite, ['.']);
    expect(paths(result)).toEqual(ALL.map((path) => path.replace('site/', '')));
    expect(result.summary).toMatchObject({ disabled: 1, unbridged: 1 });
  });

  test('`include` supplies base classes and libraries, but no tools', async () => {
    const base = phpFile(`abstract class Base extends ToolPluginBase { ${ENABLED} ${GUARDED} }`, {
      namespace: 'Drupal\\far',
    });
    const result = await check(
      {
        [`${TOOLS}/Ping.php`]: plugin({ id: '\\Lib\\Ids::PING', base: '\\Drupal\\far\\Base', body: '' }),
        'elsewhere/far/far.info.yml': 'name: Far',
        'elsewhere/far/src/Base.php': base,
        'elsewhere/far/src/Plugin/Tool/Ping.php': plugin(),
        'elsewhere/lib/code/Ids.php': "<?php namespace Lib; class Ids { const PING = 'far_ping'; }",
      },
      { config: { drupal: { include: ['elsewhere'] } } },
    );
    expect([result.marks, paths(result)]).toEqual([[], ['far_ping']]);
  });

  test("core's constants are found, and its other files are never read", async () => {
    const root = temporaryDirectory();
    writeFiles(root, {
      [`${MODULE}/acme.info.yml`]: 'name: Acme',
      [`${TOOLS}/Ping.php`]: plugin({ id: '\\Drupal\\Core\\Text\\Words::A . \\Drupal\\config\\Words::B' }),
      'web/core/core.services.yml': '',
      'web/core/lib/Drupal/Core/Text/Words.php': "<?php namespace Drupal\\Core\\Text; class Words { const A = 'a'; }",
      'web/core/lib/Drupal/Core/Unused.php': '<?php',
      'web/core/modules/config/config.info.yml': 'name: Config',
      'web/core/modules/config/src/Words.php': "<?php namespace Drupal\\config; class Words { const B = 'b'; }",
    });
    symlinkSync(join(root, 'web/modules'), join(root, 'web/modules/loop'));
    const { definitions, findings, workspace } = await readSite(root, ['web']);
    expect([findings, definitions.map(({ fields }) => fields.id)]).toEqual([[], ['ab']]);
    expect(workspace.observations().filter(([, path]) => path.endsWith('Unused.php'))).toEqual([]);
  });

  test('tests, abstract classes, foreign attributes and broken files without a tool are passed over', async () => {
    const result = await checkPlugin(
      {},
      {
        [`${MODULE}/tests/modules/t/src/Plugin/Tool/Ping.php`]: plugin(),
        [`${MODULE}/src/Base.php`]: plugin({ name: 'Base' }).replace('class Base', 'abstract class Base'),
        [`${TOOLS}/Broken.php`]: '<?php class {',
        [`${MODULE}/src/Other.php`]: '<?php use Lib\\Tool; use Drupal\\mcp_server\\X; #[Tool] class Other {}',
      },
    );
    expect([result.marks, paths(result)]).toEqual([[], ['ping']]);
  });

  test('a BOM, CRLF and other scripts change neither values nor marks, and the BOM that PHP refuses is named', async () => {
    const text = plugin({ args: "label: new TranslatableMarkup(<<<A\n  日本😀\n  b\n  A), /* 😀 */ readOnly: 'é'" });
    const [clean, saved] = await Promise.all(
      [text, `\ufeff${text.replaceAll('\n', '\r\n')}`].map((each) => check({ [`${TOOLS}/Ping.php`]: each })),
    );
    expect([clean.tools[0].title, clean.marks]).toEqual(['日本😀\nb', ["definition-invalid: 'é'"]]);
    expect([saved.tools[0].title, saved.diagnostics]).toEqual([
      clean.tools[0].title,
      [expect.objectContaining({ code: 'php-byte-order-mark', severity: 'warning' }), ...clean.diagnostics],
    ]);
  });

  test.each(['\n', ' ', '```php\n'])('%j before `<?php` is an error, as it is in PHP', async (text) => {
    const { diagnostics } = await check({ [`${TOOLS}/Ping.php`]: text + plugin() });
    expect(diagnostics).toMatchObject([{ code: 'syntax-error', line: 1, hint: 'Start the file with `<?php`.' }]);
  });

  test("PHP 8.5's syntax is read", async () => {
    const body = `${ENABLED} ${GUARDED} function __construct(final protected int $a) { (void) f(); }`;
    expect((await checkPlugin({ body })).marks).toEqual([]);
  });

  test('a plugin that does not parse is an error at its token', async () => {
    const { marks, diagnostics } = await checkPlugin({ args: "label: 'a' 'b'" });
    expect(marks).toEqual(["syntax-error: 'b'"]);
    expect(diagnostics[0].message).toMatch(/^This is not valid PHP: unexpected/);
  });
});

describe('plugins that Drupal never finds', () => {
  const older = { [`${MODULE}/src/Plugin/Tool/Ping.php`]: plugin({ namespace: 'Drupal\\acme\\Plugin\\Tool' }) };

  test('the older folder is an error that names the setting, and is right with it', async () => {
    const { marks, diagnostics, tools } = await check(older);
    expect([marks, tools]).toEqual([['plugin-wrong-directory: Ping'], []]);
    expect(diagnostics[0].hint).toContain('`namespace Drupal\\acme\\Plugin\\mcp_server\\Tool;`');
    expect(diagnostics[0].hint).toContain('`drupal.pluginDirectory: src/Plugin/Tool`');
    const configured = await check(older, { config: { drupal: { pluginDirectory: 'src/Plugin/Tool' } } });
    expect([configured.marks, paths(configured)]).toEqual([[], ['ping']]);
  });

  test.each([
    [`${MODULE}/src/Ping.php`, {}, /is in `src`, but Drupal looks only in/],
    [`${TOOLS}/Ping.php`, { namespace: 'Drupal\\acme\\Plugin\\Tool' }, /disagrees with its folder/],
    [`${TOOLS}/Pong.php`, {}, /is in `Pong.php`/],
    ['web/modules/custom/loose/src/Plugin/mcp_server/Tool/Ping.php', {}, /is in no module/],
  ])('%s', async (path, options, message) => {
    const { marks, diagnostics } = await check({ [path]: plugin(options) });
    expect(marks).toEqual(['plugin-wrong-directory: Ping']);
    expect(diagnostics[0].message).toMatch(message);
  });

  test("a misplaced plugin's other mistakes show in the same run", async () => {
    const { marks } = await check({ [`${MODULE}/src/Ping.php`]: plugin({ body: GUARDED }) });
    expect(marks).toEqual(['enabled-missing: Ping', 'plugin-wrong-directory: Ping']);
  });

  test("the Tool API's attribute on a native plugin is marked at its import", async () => {
    const { marks, diagnostics, tools } = await checkPlugin({ uses: ['Drupal\\tool\\Attribute\\Tool', NATIVE_BASE] });
    expect([marks, tools]).toEqual([['attribute-wrong-import: Drupal\\tool\\Attribute\\Tool'], []]);
    expect(diagnostics[0].hint).toBe('Change the import to `use Drupal\\mcp_server\\Attribute\\Tool;`.');
  });

  test('an attribute that is not imported at all', async () => {
    expect((await checkPlugin({ uses: [NATIVE_BASE] })).marks).toEqual(['attribute-wrong-import: Tool']);
  });

  test('a class without the attribute is a warning, unless it is a base', async () => {
    const { marks } = await checkPlugin(
      { base: 'Base' },
      {
        [`${TOOLS}/Base.php`]: phpFile('class Base extends ToolPluginBase {}'),
        [`${TOOLS}/Forgotten.php`]: phpFile('/** @Tool(id = "x") */ class Forgotten extends Base {}'),
      },
    );
    expect(marks).toEqual(['attribute-missing: Forgotten']);
  });

  test('an abstract class with the attribute, and a file that is no PHP, are warnings in a plugin folder', async () => {
    const { diagnostics } = await check({
      [`${TOOLS}/Ping.php`]: plugin().replace('class Ping', 'abstract class Ping'),
      [`${TOOLS}/Pong.php`]: plugin({ name: 'Pong' }).replace('<?php', ''),
    });
    expect(diagnostics.filter(({ file }) => file)).toMatchObject([
      { code: 'php-declaration-invalid', severity: 'warning' },
      { code: 'syntax-error', severity: 'warning' },
    ]);
  });

  test('a class without the base class', async () => {
    expect((await checkPlugin({ base: '' })).marks).toEqual(['definition-invalid: Ping']);
  });

  test('a bad id, and an id used twice', async () => {
    const { marks } = await checkPlugin(
      {},
      { [`${TOOLS}/A.php`]: plugin({ name: 'A', id: "'send mail'" }), [`${TOOLS}/B.php`]: plugin({ name: 'B' }) },
    );
    expect(marks).toEqual(["name-invalid: 'send mail'", "name-duplicate: 'ping'"]);
  });

  test('a deriver leaves its base out', async () => {
    const { marks, tools } = await checkPlugin({ args: 'deriver: \\Far\\PerBundle::class' });
    expect([marks, tools]).toEqual([['deriver-dynamic: \\Far\\PerBundle::class'], []]);
  });
});
