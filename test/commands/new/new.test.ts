import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MODULE } from '../../frontends/drupal/site.js';
import { LEAN, typecheck } from '../../support/compile.js';
import { createProject } from '../../support/project.js';
import { manifest, YAML } from '../fix/cases.js';

const STRICT = ['check', '--max-warnings', '0'];
const INFO = { [`${MODULE}/acme.info.yml`]: 'name: Acme\ntype: module' };

test('a new TypeScript tool passes check and tsc, whatever its id', async () => {
  const project = createProject(LEAN);
  const stdout = 'created tools/weather-forecast.ts, which defines weather/forecast\n';
  expect(await project.spawn(['new', 'tool', 'weather/forecast'])).toEqual({ code: 0, stdout, stderr: '' });
  for (const id of ['get_user', 'a.test', 'vendor/list', '2fa', '_']) {
    expect(await project.run(['new', 'tool', id])).toMatchObject({ code: 0, stderr: '' });
  }
  expect(await project.run(STRICT)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^6 tools/) });
  expect(await typecheck(project, ['tools'], { types: [] })).toBe('');
});

test('it goes to the first source that is no Drupal code, under its mount', async () => {
  const config = 'sources: [web/modules/custom, { path: src, mount: own }]';
  const project = createProject({ ...LEAN, ...INFO, 'src/.keep': '', 'toolwright.config.yml': config });
  expect(JSON.parse((await project.run(['new', 'tool', 'ping', '--json'])).stdout)).toEqual({
    file: 'src/ping.ts',
    path: 'own/ping',
  });
});

test.each([
  ['2.0.0-beta5', 'src/Plugin/mcp_server/Tool'],
  ['2.0.0-beta3', 'src/Plugin/Tool'],
  ['1.0.0', 'src/Plugin/Tool'],
])('with mcp_server %s, a plugin goes to %s and passes check', async (version, folder) => {
  const project = createProject({ ...INFO, 'composer.lock': { packages: [{ name: 'drupal/mcp_server', version }] } });
  for (const id of ['list', 'orders/refund', '2fa']) {
    expect(await project.run(['new', 'tool', id, '--drupal', 'acme'])).toMatchObject({ code: 0, stderr: '' });
  }
  expect(readdirSync(join(project.root, MODULE, folder))).toEqual([
    'ListTool.php',
    'OrdersRefundTool.php',
    'The2faTool.php',
  ]);
  expect(await project.run(STRICT)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^3 tools/) });
});

test.each([
  [['tool', 'mine'], 'tools/mine.ts exists'],
  [['tool', 'a'], 'already has the path'],
  [['tool', 'tb_help'], "reserved for the gateway's own tools"],
  [['tool', '../up'], 'has a `..` segment'],
  [['tool', "it's"], 'Try `it_s`'],
  [['tool', 'b', '--drupal', 'acmee'], 'Did you mean `acme`?'],
  [['widget', 'b'], 'Allowed choices are tool'],
])('new %j is refused, and writes nothing', async (args, cause) => {
  const project = createProject({ ...LEAN, ...INFO, [YAML]: manifest(), 'tools/mine.ts': '// mine\n' });
  expect(await project.run(['new', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  expect([readdirSync(join(project.root, 'tools')), project.read('tools/mine.ts')]).toEqual([
    ['a.tool.yml', 'mine.ts'],
    '// mine\n',
  ]);
});
