import { join } from 'node:path';
import type { Kind } from '../model/definition.js';
import type { Workspace } from './workspace.js';

/** The names that the host module may have, in the project's folder. */
export const HOST_FILES = ['ts', 'mts', 'js', 'mjs'].map((extension) => `toolwright.host.${extension}`);

export const MANIFEST_FILE = /\.tool\.(ya?ml|json)$/;
const SIBLING_FILE = /\.(resource|prompt)\.(ya?ml|json)$/;
const MANIFEST_KEY = /\bdefaultConfiguration["']?\s*:|^(handler|upstream|http|inputSchema):/m;
const DRUPAL_CONFIG_FOLDER = /[\\/](config[\\/](install|optional|schema|sync)|language[\\/][\w-]+)[\\/][^\\/]+$/;
const DRUPAL_CONFIG_KEY = /^(uuid|langcode|dependencies|_core):/m;

const FOREIGN_DIRECTORIES = new Set(['node_modules', 'vendor']);

/** Drupal names a config file after its id, as in `node.type.tool.yml`, which is no manifest. */
export function isManifest(workspace: Workspace, path: string): boolean {
  if (SIBLING_FILE.test(path)) return statesConfiguration(workspace.read(path) ?? '');
  if (!MANIFEST_FILE.test(path)) return false;
  const text = workspace.read(path) ?? '';
  if (!path.endsWith('.yml') || MANIFEST_KEY.test(text)) return true;
  return !DRUPAL_CONFIG_KEY.test(text) && !DRUPAL_CONFIG_FOLDER.test(path);
}

/** Other programs' resources and prompts have keys such as `id` and `template` too. Only this one is Toolwright's own. */
function statesConfiguration(text: string): boolean {
  // A manifest that was saved as UTF-16 must be recognised, so that it can be refused.
  const content = text.replace(/\0|\ufffd/g, '').replace(/^[ \t]*#.*|^---/gm, '');
  // In a plain mapping, an indented key belongs to something else, such as the text of a prompt.
  const isMapping = /^(\s*[\r\n])?[\w$"']/.test(content);
  return (isMapping ? /^["']?defaultConfiguration["']?\s*:/m : /\bdefaultConfiguration["']?\s*:/).test(content);
}

/** What a file with this name defines, if it is a manifest. */
export function manifestKind(path: string): Kind {
  return (SIBLING_FILE.exec(path)?.[1] ?? 'tool') as Kind;
}

/** Every file at or under `path`, in a stable order, outside hidden folders, `node_modules`, `vendor` and `excluded`. */
export function filesUnder(workspace: Workspace, path: string, excluded: readonly string[] = []): string[] {
  if (workspace.kindOf(path) === 'file') return [path];
  const files: string[] = [];
  // Real paths, so that a link back into the tree is entered once.
  const entered = new Set<string>();
  const enter = (directory: string, realDirectory: string): void => {
    if (entered.has(realDirectory)) return;
    entered.add(realDirectory);
    for (const { name, kind, isLink } of workspace.list(directory)) {
      const child = join(directory, name);
      if (kind === 'file') files.push(child);
      else if (!FOREIGN_DIRECTORIES.has(name) && !excluded.includes(child)) {
        enter(child, isLink ? workspace.realPath(child) : join(realDirectory, name));
      }
    }
  };
  enter(path, workspace.realPath(path));
  return files;
}
