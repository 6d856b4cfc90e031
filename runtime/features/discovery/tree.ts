import type { Projection, Visibility } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { notFound } from '../../gateway/failures.js';
import { isWithin, trimSlashes } from '../../shared/paths.js';
import type { Annotations, Delivery, JsonSchema, RegistryTool } from '../../shared/registry.js';

/** A path in the tree. One that is a tool may have children too. */
export interface TreeEntry {
  kind: 'tool' | 'node';
  path: string;
  description?: string;
  wireName?: string;
  /** False where the key may read the tool but not call it. */
  callable?: boolean;
  /** How many tools lie below it. */
  tools?: number;
  children?: TreeEntry[];
}

export interface Help extends TreeEntry {
  title?: string;
  inputSchema?: JsonSchema;
  outputSchema?: JsonSchema;
  annotations?: Annotations;
  delivery?: Delivery;
  device?: { id: string; online: boolean; lastSeenAt?: string };
}

/** Built from the caller's tools alone, so that a node with none of them does not exist. */
export async function tree(
  projection: Projection,
  visibility: Visibility,
  at: string,
  depth: number,
): Promise<TreeEntry> {
  const path = trimSlashes(at);
  const tools = (await projection.visible(visibility)).tools.filter((tool) => isWithin(tool.path, path));
  if (tools.length === 0 && path !== '') throw notFound(path);

  const node = (nodePath: string): TreeEntry => ({
    kind: 'node',
    path: nodePath,
    description: projection.index.nodeDescriptions.get(nodePath),
  });
  const root: TreeEntry = path === '' ? { ...node(path), tools: 0, children: [] } : node(path);
  const entries = new Map([[path, root]]);
  for (const tool of tools) {
    let entry = root;
    for (let level = 0; entry.path !== tool.path; level++) {
      entry.tools = (entry.tools ?? 0) + 1;
      if (level === depth) break;
      const end = tool.path.indexOf('/', entry.path.length + 1);
      const childPath = end < 0 ? tool.path : tool.path.slice(0, end);
      let child = entries.get(childPath);
      if (!child) {
        child = node(childPath);
        entries.set(childPath, child);
        entry.children ??= [];
        entry.children.push(child);
      }
      entry = child;
    }
    if (entry.path === tool.path) Object.assign(entry, summary(projection, tool));
  }
  return root;
}

export function summary({ caller }: Projection, { path, description, wireName }: RegistryTool): TreeEntry {
  return { kind: 'tool', path, description, wireName, callable: caller.may('call', path) };
}

export async function help(core: Core, projection: Projection, visibility: Visibility, at: string): Promise<Help> {
  const entry = await tree(projection, visibility, at, 1);
  const tool = entry.kind === 'tool' ? projection.index.byPath.get(entry.path) : undefined;
  if (!tool) return entry;
  const { title, inputSchema, outputSchema, annotations, delivery, provider } = tool;
  const device = provider.kind === 'device' ? await presence(core, provider.device) : undefined;
  return { ...entry, title, inputSchema, outputSchema, annotations, delivery, device };
}

async function presence({ backends }: Core, id: string): Promise<Help['device']> {
  return { id, ...(backends.hasStore ? await (await backends.mailbox()).presence(id) : { online: false }) };
}

export async function describeGateway(projection: Projection): Promise<object> {
  const { name, listing, search, deliveryKey } = projection.index.registry;
  const { tools, hasDeviceTool } = await projection.visible('readable');
  const { id, name: accountName, permissions } = projection.caller.identity;
  const account = { id, name: accountName, permissions };
  return { name, listing, search, deliveryKey, tools: tools.length, operations: hasDeviceTool, account };
}

export async function search(
  projection: Projection,
  visibility: Visibility,
  query: string,
  limit: number,
): Promise<{ results: TreeEntry[] }> {
  const [{ searchTools }, selection] = await Promise.all([import('./search.js'), projection.visible(visibility)]);
  return { results: searchTools(selection, query, limit).map((tool) => summary(projection, tool)) };
}
