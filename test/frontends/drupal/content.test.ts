import { expect, test } from 'vitest';
import { compile } from '../../../generator/compile.js';
import { createProject } from '../../support/project.js';

const MODULE = 'web/modules/custom/acme';
const PLUGIN = `${MODULE}/src/Plugin/mcp_server/ResourceProvider/Hours.php`;
const PROMPT = `${MODULE}/config/install/mcp_server.mcp_prompt_config.greet.yml`;
const ENABLED = 'config/sync/mcp_server.resource_providers.yml';

const FILES = {
  [`${MODULE}/acme.info.yml`]: 'name: Acme\ntype: module\n',
  [ENABLED]: 'plugins:\n  - id: hours\n    enabled: true\n',
  [PLUGIN]: String.raw`<?php
namespace Drupal\acme\Plugin\mcp_server\ResourceProvider;

use Drupal\Core\StringTranslation\TranslatableMarkup;
use Drupal\mcp_server\Attribute\ResourceProvider;
use Drupal\mcp_server\Plugin\ResourceProviderBase;

#[ResourceProvider(id: 'hours', label: new TranslatableMarkup('Opening hours'))]
final class Hours extends ResourceProviderBase {}
`,
  [PROMPT]: `id: greet
label: Greet
status: true
arguments:
  - { machine_name: guest, description: Who., required: true }
messages:
  - role: user
    content:
      - { type: text, text: 'Greet {{ guest }}.' }
`,
};

async function findingsWith(changed) {
  const files = Object.entries({ ...FILES, ...changed }).filter(([, text]) => text !== undefined);
  const { root } = createProject(Object.fromEntries(files));
  const { diagnostics, entries } = await compile({ root, paths: ['web/modules/custom'] });
  expect(entries).toEqual([]);
  return diagnostics.map(({ severity, code }) => `${severity} ${code}`);
}

const edit = (file, from, to) => ({ [file]: FILES[file].replace(from, to) });

test.each([
  ['as they are', {}],
  ['with the plugin switched off', edit(ENABLED, 'true', 'false')],
  ['with no exported configuration', { [ENABLED]: undefined }],
  ['with a broken prompt switched off', edit(PROMPT, /status: true(.*)user/s, 'status: false$1system')],
])('a resource plugin and a prompt draw nothing %s', async (_, changed) => {
  expect(await findingsWith(changed)).toEqual([]);
});

test.each([
  [
    'plugin-wrong-directory',
    { [PLUGIN]: undefined, [`${MODULE}/src/Plugin/ResourceProvider/Hours.php`]: FILES[PLUGIN] },
  ],
  ['plugin-wrong-directory', edit(PLUGIN, 'class Hours', 'class Times')],
  ['attribute-wrong-import', edit(PLUGIN, /use .*Attribute.*/, '')],
  ['attribute-missing', edit(PLUGIN, /#\[.*/, '')],
  ['definition-invalid', edit(PLUGIN, 'new TranslatableMarkup', 't')],
  ['syntax-error', edit(PLUGIN, '{}', '{')],
  ['name-duplicate', { [PLUGIN.replace('Hours', 'Times')]: FILES[PLUGIN].replace('class Hours', 'class Times') }],
  ['enabled-missing', edit(ENABLED, 'hours', 'huors')],
  ['name-invalid', edit(PROMPT, 'id: greet', 'id: welcome')],
  ['definition-invalid', edit(PROMPT, 'status: true', 'status: no')],
  ['definition-invalid', edit(PROMPT, 'role: user', 'role: system')],
  ['definition-invalid', edit(PROMPT, 'type: text', 'type: txt')],
  ['prompt-argument-invalid', edit(PROMPT, '{{ guest', '{{ geust')],
])('a mistake draws the warning %s (%#)', async (code, changed) => {
  expect(await findingsWith(changed)).toEqual([`warning ${code}`]);
});
