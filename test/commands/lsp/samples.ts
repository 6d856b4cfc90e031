import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { BASICS, IMPORTS, LEAN } from '../../support/compile.js';
import { repository } from '../../support/project.js';

export const MODULE = 'web/modules/custom/acme';
export const PLUGIN = `${MODULE}/src/Plugin/mcp_server/Tool/ListOrders.php`;
export const BRIDGE = 'config/sync/mcp_server_tool_bridge.mcp_tool_config.tag_order.yml';

export const tool = (id, fields = BASICS) =>
  `${IMPORTS}export default defineTool({ id: '${id}', ${fields}, execute(input: { text: string }) {} });\n`;

export const manifest = (id, handler = './words.ts#count') => `id: ${id}
description: Counts words.
defaultConfiguration: { enabled: true }
permission: []
handler: ${handler}
`;

/** A clean project, in which a manifest's handler takes a type from a third file. */
export const WORDS = {
  ...LEAN,
  'tools/greet.ts': tool('greet'),
  'tools/words.tool.yml': manifest('text/count'),
  'tools/words.ts': "import type { Input } from '../input.js';\nexport function count(input: Input) {}\n",
  'input.ts': 'export interface Input { text: string }\n',
};

export function fixtureFiles(name) {
  const root = join(repository, 'fixtures', name);
  const paths = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(root, path), readFileSync(path, 'utf8')]));
}

export const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
