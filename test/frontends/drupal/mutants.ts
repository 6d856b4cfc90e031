import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { repository } from '../../support/project.js';
import { check, MODULE, TOOLS } from './site.js';

const read = (name) => readFileSync(join(repository, 'fixtures/drupal/mutations', name), 'utf8');
const BRIDGE = { 'config/sync/mcp_server_tool_bridge.mcp_tool_config.shout.yml': 'id: shout\ntool_id: shout' };
const INSTALLED = { 'config/sync/core.extension.yml': 'module:\n  acme: 0\n  tool: 0\n' };

/** Each change in fixtures/drupal/mutations, with the text that it gives. */
export const mutants = Object.entries({ Shout: `${MODULE}/src/Plugin/tool/Tool`, Whisper: TOOLS }).flatMap(
  ([name, folder]) => {
    const original = read(`${name}.php`);
    return parse(read(`${name}.yml`)).map((change) => ({
      ...change,
      name,
      path: `${folder}/${name}.php`,
      original,
      text: original.replace(change.from, () => change.to),
    }));
  },
);

/** The diagnostics of a mutant's PHP file, but for advice on access and hints, which some mistakes also draw. */
export async function diagnose({ name, path }, text, { isBridged = true } = {}) {
  const beside = isBridged ? BRIDGE : INSTALLED;
  const { diagnostics } = await check({ [path]: text, ...(name === 'Shout' && beside) });
  return diagnostics.filter(({ code, file }) => file === path && !/^(access|hints)-/.test(code));
}
