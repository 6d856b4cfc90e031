// Runs Neovim with the settings that docs/editors.md gives. NEOVIM names the program, if it is not on the PATH.
import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { fixtureFiles, PLUGIN, WORDS } from '../commands/lsp/samples.js';
import { cliPath, createProject, repository, temporaryDirectory } from '../support/project.js';

test('Neovim shows findings, hovers, definitions and symbols, and applies a fix', async () => {
  const site = fixtureFiles('drupal/site');
  const plugin = site[PLUGIN].replaceAll('\n', '\r\n');
  const project = createProject({
    ...WORDS,
    ...site,
    [PLUGIN]: plugin,
    'tools/words.tool.yml': `\ufeff${WORDS['tools/words.tool.yml']}`,
    'toolwright.config.yml': site['toolwright.config.yml'].replace('sources:\n', 'sources:\n  - tools\n'),
    'init.lua': /^```lua\n(.*?)^```/ms.exec(readFileSync(join(repository, 'docs/editors.md'), 'utf8'))[1],
    'bin/toolwright': `#!/bin/sh\nexec "${process.execPath}" "${cliPath}" "$@"\n`,
  });
  chmodSync(join(project.root, 'bin/toolwright'), 0o755);
  const script = join(import.meta.dirname, 'neovim.lua');
  const env = { PATH: `${project.root}/bin:${process.env.PATH}`, HOME: temporaryDirectory(), PLUGIN };
  const { stdout } = await promisify(execFile)(process.env.NEOVIM ?? 'nvim', ['-n', '-u', 'init.lua', '-l', script], {
    cwd: project.root,
    env,
    timeout: 110_000,
  });
  expect(JSON.parse(stdout)).toEqual({
    hover: 'The tool `text/count` has the wire name `text__count`.',
    symbol: expect.stringContaining('text/count'),
    definition: 'count',
    across_files: ['handler-missing at words.tool.yml: ./words.ts#count'],
    php: expect.arrayContaining(['attribute-argument-unknown at ListOrders.php: descripton']),
  });
  expect(project.read(PLUGIN)).toBe(plugin.replace('description:', '/* 😀 */ description:'));
});
