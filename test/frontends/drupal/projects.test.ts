import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { compile } from '../../../generator/compile.js';
import { temporaryDirectory, writeFiles } from '../../support/project.js';
import { mutants } from './mutants.js';
import { check, checkPlugin, checkSite, MODULE, plugin, TOOLS } from './site.js';

const paths = ({ tools }) => tools.map(({ path }) => path);
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

function unconfigured(files) {
  const root = temporaryDirectory();
  writeFiles(root, { [`${MODULE}/acme.info.yml`]: 'name: Acme', ...files });
  return root;
}

describe('a clean site without a configuration', () => {
  const files = { [`${TOOLS}/Ping.php`]: plugin() };

  test.each(['.', 'web', 'web/modules/custom', MODULE, TOOLS])(
    'draws nothing from a bare check in %s',
    async (folder) => {
      const result = await checkSite(join(unconfigured(files), folder));
      expect([result.marks, paths(result)]).toEqual([[], ['ping']]);
    },
  );

  test('keeps to `tools` where that holds definitions, and not where it holds shell scripts', async () => {
    const manifest = 'id: far\ndescription: Far.\nupstream: a\ndefaultConfiguration: { enabled: true }';
    expect(paths(await checkSite(unconfigured({ ...files, 'tools/far.tool.yml': manifest })))).toEqual(['far']);
    expect(paths(await checkSite(unconfigured({ ...files, 'tools/lint.sh': '' })))).toEqual(['ping']);
  });

  test('is told of its missing upstream when it is built', async () => {
    expect(codes(await compile({ root: unconfigured(files) }))).toEqual(['upstream-missing']);
  });
});

test('a check still names a source without an upstream in a project that has one', async () => {
  const result = await check({ [`${TOOLS}/Ping.php`]: plugin() }, { config: { sources: ['web/modules/custom'] } });
  expect(codes(result)).toEqual(['upstream-missing']);
});

test("Drupal's config with the id `tool` is no manifest, but a faulty manifest beside it still is one", async () => {
  const config = {
    [`${MODULE}/config/install/acme.tool.yml`]: 'limit: 5',
    [`${MODULE}/export/node.type.tool.yml`]: 'langcode: en\nstatus: true\ntype: tool',
    [`${MODULE}/export/language/de/node.type.tool.yml`]: 'name: Werkzeug',
  };
  expect((await checkPlugin({}, config)).marks).toEqual([]);
  expect(codes(await checkPlugin({}, { [`${MODULE}/export/orders.list.tool.yml`]: 'id: orders.list' }))).toContain(
    'enabled-missing',
  );
});

describe('the release in composer.lock', () => {
  const lock = (version) => ({
    'composer.lock': JSON.stringify({ packages: [{ name: 'drupal/mcp_server', version }] }),
  });
  const both = {
    [`${TOOLS}/Ping.php`]: plugin({ id: "'new'" }),
    [`${MODULE}/src/Plugin/Tool/Ping.php`]: plugin({ id: "'old'", namespace: 'Drupal\\acme\\Plugin\\Tool' }),
  };

  test.each([
    ['1.0.0-alpha2', ['old']],
    ['dev-1.x', ['old']],
    ['2.0.0-alpha1', ['old']],
    ['2.0.0-beta3', ['old']],
    ['2.0.0-beta4', ['new']],
    ['2.0.0-beta12', ['new']],
    ['2.1.0', ['new']],
    ['dev-2.x', ['new', 'old']],
  ])('%s finds %j', async (version, expected) => {
    const result = await check({ ...both, ...lock(version) });
    expect(paths(result)).toEqual(expected);
    expect(result.diagnostics.map(({ hint }) => hint.includes(version))).toEqual(expected.length === 1 ? [true] : []);
  });

  test('gives way to the setting, and a lock that is not JSON is passed over', async () => {
    const config = { drupal: { pluginDirectory: 'src/Plugin/Tool' } };
    expect(paths(await check({ ...both, ...lock('2.1.0') }, { config }))).toEqual(['old']);
    expect(paths(await check({ ...both, 'composer.lock': '<<<<<<<' }))).toEqual(['new']);
  });

  test.each([
    ['2.x-dev#5d6b54c', ['new', 'old']],
    ['^1.0 || ^2.0', ['new', 'old']],
    ['^2.1.0', ['new']],
  ])('a module without a lock that requires %s finds %j', async (wanted, expected) => {
    const manifest = JSON.stringify({ require: { 'drupal/mcp_server': wanted } });
    expect(paths(await check({ ...both, [`${MODULE}/composer.json`]: manifest }))).toEqual(expected);
  });

  describe("1.x's own bridge configs", () => {
    const { original, path } = mutants[0];
    const site = (version, toolId = 'tool_api:acme___shout') => ({
      ...lock(version),
      [path]: original.replace("id: 'shout'", "id: 'acme:shout'"),
      'config/sync/mcp_server.mcp_tool_config.loud.yml': `id: loud\nmcp_tool_name: Loud\ntool_id: '${toolId}'`,
    });

    test('are read on 1.x, and ignored on 2.x', async () => {
      const [first, second] = await Promise.all(
        ['1.0.0', '2.0.0'].map((version) => checkSite(unconfigured(site(version)))),
      );
      expect([first.marks, first.tools.map(({ provider }) => provider.remoteName)]).toEqual([[], ['loud']]);
      expect([second.marks, second.tools, second.summary.unbridged]).toEqual([[], [], 1]);
    });

    test('add no tool to a configured project, and fail no build of it, until it asks for them', async () => {
      const unasked = await check(site('1.0.0'));
      expect([codes(unasked), unasked.tools]).toEqual([['bridge-not-served'], []]);
      const dangling = await check(site('1.0.0', 'tool_api:acme___shot'));
      expect(dangling.diagnostics.map(({ severity }) => severity)).toEqual(['warning', 'warning']);
      const asked = await check(site('1.0.0'), { config: { drupal: { bridgeConfig: 'mcp_server.mcp_tool_config' } } });
      expect([asked.marks, paths(asked)]).toEqual([[], ['loud']]);
    });
  });
});
