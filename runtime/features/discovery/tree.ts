import type { Entry, Selection } from '../../catalog/catalog.js';
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import type { Visibility } from '../../identity/caller.js';
import { notFound } from '../../shared/errors.js';
import type { JsonObject } from '../../shared/json.js';
import { isWithin, trimSlashes } from '../../shared/paths.js';
import { isTool } from '../tools/entry.js';

/** A path in the tree. One that is an entry may have children too. */
export interface TreeNode {
  /** `node`, or the kind of the entry at this path. */
  kind: string;
  path: string;
  title?: string;
  description?: string;
  wireName?: string;
  /** False where the key may read the entry but not call it. */
  callable?: boolean;
  uri?: string;
  /** How many entries of each kind lie below it. */
  tools?: number;
  resources?: number;
  prompts?: number;
  children?: TreeNode[];
}

/** Only the control tools ask for what is callable, and their answers go to a model, which can use only tools. */
function discoverable(view: View, visibility: Visibility): Selection {
  return view.granted(visibility).filter((entry) => visibility === 'readable' || (isTool(entry) && !entry.isAppOnly));
}

/** Built from the caller's entries alone, so that a node with none of them does not exist. */
export async function tree(view: View, visibility: Visibility, at: string, depth: number): Promise<TreeNode> {
  const path = trimSlashes(at);
  const entries = await view.admitted(discoverable(view, visibility).filter((entry) => isWithin(entry.path, path)));
  if (entries.length === 0 && path !== '') throw notFound(path);

  const nodeAt = (nodePath: string): TreeNode => ({
    kind: 'node',
    path: nodePath,
    description: view.catalog.nodeDescriptions.get(nodePath),
  });
  const root: TreeNode = path === '' ? { ...nodeAt(path), tools: 0, children: [] } : nodeAt(path);
  const nodes = new Map([[path, root]]);
  for (const entry of entries) {
    let node = root;
    for (let level = 0; node.path !== entry.path; level++) {
      node.tools ??= 0;
      count(node, entry);
      if (level === depth) break;
      const end = entry.path.indexOf('/', node.path.length + 1);
      const childPath = end < 0 ? entry.path : entry.path.slice(0, end);
      let child = nodes.get(childPath);
      if (!child) {
        child = nodeAt(childPath);
        nodes.set(childPath, child);
        node.children ??= [];
        node.children.push(child);
      }
      node = child;
    }
    if (node.path === entry.path) Object.assign(node, summary(view, entry));
  }
  return root;
}

function count(counts: object, { kind }: Entry): void {
  const byKind = counts as Record<string, number>;
  byKind[`${kind}s`] = (byKind[`${kind}s`] ?? 0) + 1;
}

function summary({ caller }: View, { kind, path, title, description, wireName, uri }: Entry): TreeNode {
  return { kind, path, title, description, wireName, uri, callable: caller.may('call', path) };
}

export async function help({ features }: Core, view: View, visibility: Visibility, at: string): Promise<TreeNode> {
  const node = await tree(view, visibility, at, 1);
  const entry = node.kind === 'node' ? undefined : view.catalog.byPath.get(node.path);
  return entry ? Object.assign(node, ...(await Promise.all(features.map((each) => each.help?.(entry))))) : node;
}

export async function describe({ features }: Core, view: View): Promise<object> {
  const { name, listing, search, deliveryKey } = view.catalog.registry;
  const readable = await view.visible('readable');
  const { id, name: accountName, permissions } = view.caller.identity;
  const account = { id, name: accountName, permissions };
  const parts = features.map((feature) => feature.describe?.(readable, view.caller));
  const counts = { tools: 0 };
  for (const entry of readable) count(counts, entry);
  const operator = view.caller.isOperator || undefined;
  return Object.assign({ name, listing, search, deliveryKey }, counts, ...parts, { account, operator });
}

export async function search(view: View, visibility: Visibility, input: JsonObject): Promise<{ results: TreeNode[] }> {
  const found = await (await import('./search.js')).searchEntries(
    view,
    discoverable(view, visibility),
    String(input.query),
  );
  return { results: found.slice(0, Number(input.limit)).map((entry) => summary(view, entry)) };
}
