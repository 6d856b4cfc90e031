// A project's root is the folder in which its author would run `toolwright check`.
import { join } from 'node:path';
import { CONFIG_FILES, loadConfig } from '../../config/load.js';
import { filesUnder, isManifest, MANIFEST_FILE } from '../../source/discover.js';
import { ancestorsOf, isInside } from '../../source/paths.js';
import type { Workspace } from '../../source/workspace.js';

const MAX_DEPTH = 4;
/** Other people's code, and samples that are wrong on purpose. Opening a file still finds a project in them. */
const NOT_SEARCHED = new Set(['node_modules', 'vendor', 'contrib', 'tests', 'test', 'fixtures']);
const MARKS_A_ROOT = /^(tools|composer\.json|.+\.info\.yml)$/;
const USES_A_TOOL_API = /['"]toolwright['"]|\bDrupal\\(mcp_server|tool)\\/;

export function configFileIn(workspace: Workspace, folder: string): string | undefined {
  return CONFIG_FILES.map((name) => join(folder, name)).find((path) => workspace.kindOf(path));
}

/** The projects in a folder of the editor's workspace, and the one that the folder is a part of. */
export function rootsIn(workspace: Workspace, top: string): string[] {
  const around = rootOf(workspace, top, [top]);
  const roots = around ? [around] : [];
  const search = (folder: string, depth: number): void => {
    const items = workspace.list(folder);
    if (items.some(({ name }) => name === 'core.services.yml')) return;
    const isTaken = roots.some((root) => isInside(root, folder));
    if (configFileIn(workspace, folder) || (!isTaken && holdsTools(workspace, defaultSources(workspace, folder))))
      roots.push(folder);
    for (const { name, kind, isLink } of depth < MAX_DEPTH ? items : []) {
      if (kind === 'directory' && !isLink && !NOT_SEARCHED.has(name)) search(join(folder, name), depth + 1);
    }
  };
  search(top, 0);
  return roots;
}

/** The nearest folder with a configuration. Without one, a site comes before its module if the editor has it open. */
export function rootOf(workspace: Workspace, path: string, editorFolders: readonly string[]): string | undefined {
  const nearestFirst = ancestorsOf(path);
  const configured = nearestFirst.find((folder) => configFileIn(workspace, folder));
  if (configured) return configured;
  const inEditor = nearestFirst.filter((folder) => editorFolders.some((top) => isInside(top, folder)));
  return [...new Set([...inEditor.reverse(), ...nearestFirst])].find((folder) => {
    const sources = defaultSources(workspace, folder);
    return sources.some((source) => isInside(source, path)) && holdsTools(workspace, sources);
  });
}

function defaultSources(workspace: Workspace, root: string): string[] {
  if (!workspace.list(root).some(({ name }) => MARKS_A_ROOT.test(name))) return [];
  return loadConfig({ root, workspace, report: () => {} })?.sources.map(({ path }) => path) ?? [];
}

/** Many a folder named `tools`, and most Drupal modules, have nothing to do with MCP. */
function holdsTools(workspace: Workspace, sources: readonly string[]): boolean {
  const defines = (file: string): boolean =>
    MANIFEST_FILE.test(file) ||
    isManifest(workspace, file) ||
    file.includes('mcp_tool_config.') ||
    (/\.(php|[cm]?[jt]sx?)$/.test(file) && USES_A_TOOL_API.test(workspace.read(file) ?? ''));
  return sources.some((source) => filesUnder(workspace, source).some(defines));
}
