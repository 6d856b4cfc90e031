import { join } from 'node:path';
import type { EntryName } from '../../../runtime/node/registry-source.js';
import { isObject, tryParseJson } from '../../../runtime/shared/json.js';
import { loadConfig } from '../../config/load.js';
import { Workspace } from '../../source/workspace.js';

/** From the catalog, which says what was last served or built. A project that has none yet is compiled in memory. */
export async function entryNames(root: string): Promise<readonly EntryName[]> {
  const workspace = new Workspace();
  const config = loadConfig({ root, workspace, report: () => {} });
  if (!config) return [];
  const catalog = tryParseJson(workspace.read(join(config.out, 'catalog.json')) ?? '');
  if (isObject(catalog) && Array.isArray(catalog.tools)) {
    return [catalog.tools, catalog.resources ?? [], catalog.prompts ?? []].flat() as unknown as EntryName[];
  }
  const { Compiler } = await import('../../compile.js');
  return (await new Compiler({ root }).run('check')).entries;
}
