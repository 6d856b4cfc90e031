import { canonicalJson, getOwn, isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { Config } from '../../config/config.js';
import type { Tool } from '../../kinds/tool/tool.js';
import { normaliseSchema } from '../../schema/normalise.js';
import type { Inventory, Known } from './inventory.js';
import { COMPARED, type Compared, type Outcome } from './outcome.js';
import type { RemoteTool } from './remote-tools.js';

// Lists whose order means nothing.
const SETS = new Set(['required', 'enum', 'type']);

/** How the live server differs from what the project compiles. */
export function findDrift(
  remote: readonly RemoteTool[],
  inventory: Inventory,
  ignored: readonly Compared[],
): Outcome[] {
  const listed = remote.flatMap((tool): Outcome[] => {
    const { name } = tool;
    const definitions = inventory.known.get(name) ?? [];
    if (definitions.length === 0) return [{ name, status: 'added' }];
    return definitions.map((known): Outcome => {
      const { path, file } = known;
      if (known.isDisabled) return { name, status: 'disabled', file };
      if (!known.tool) return { name, status: 'added', file, note: 'its manifest is not compiled' };
      const changes = changesOf(tool, known.tool, inventory.config, ignored);
      return { name, status: changes.length > 0 ? 'changed' : 'unchanged', path, file, changes };
    });
  });
  const removed = unlisted(remote, inventory).filter(({ tool }) => tool);
  return [...listed, ...removed.map(({ name, path, file }): Outcome => ({ name, status: 'removed', path, file }))];
}

/** What the project has from this upstream, and the upstream no longer lists. */
export function unlisted(remote: readonly RemoteTool[], inventory: Inventory): Known[] {
  const names = new Set(remote.map(({ name }) => name));
  return [...inventory.known.values()].flat().filter((known) => !names.has(known.name) && !known.lacksUpstream);
}

export function changesOf(remote: RemoteTool, tool: Tool, config: Config, ignored: readonly Compared[] = []): string[] {
  const options = { keepReferences: config.clients.length === 0, span: tool.definition.span, report: (): void => {} };
  const normalised = (role: 'input' | 'output', schema: JsonObject | undefined): JsonObject | undefined =>
    schema && normaliseSchema(schema, { ...options, role });
  const { readOnly, destructive, idempotent, openWorld } = remote;
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = tool.annotations;
  const sides: Record<Compared, [live: Json | undefined, compiled: Json | undefined]> = {
    label: [remote.label?.trim(), tool.title?.trim()],
    description: [remote.description.trim(), tool.description.trim()],
    hints: [
      { readOnly, destructive, idempotent, openWorld },
      { readOnly: readOnlyHint, destructive: destructiveHint, idempotent: idempotentHint, openWorld: openWorldHint },
    ],
    inputSchema: [normalised('input', remote.inputSchema), tool.argumentSchema],
    outputSchema: [normalised('output', remote.outputSchema), tool.resultSchema],
    icons: [remote.icons, tool.icons as Json | undefined],
    _meta: [remote._meta, tool._meta],
  };
  return COMPARED.filter((part) => !ignored.includes(part)).flatMap((part) => differences(...sides[part], [part]));
}

/** The deepest places at which two values differ. */
function differences(left: Json | undefined, right: Json | undefined, keys: readonly string[]): string[] {
  // An empty `required` says the same as none.
  if (keys.at(-1) === 'required' && canonicalJson(left ?? []) === canonicalJson(right ?? [])) return [];
  if ((isObject(left) && isObject(right)) || (Array.isArray(left) && Array.isArray(right))) {
    const isSet = Array.isArray(left) && SETS.has(keys.at(-1) ?? '');
    if (isSet) return asSet(left) === asSet(right as Json[]) ? [] : [keys.join('.')];
    return [...new Set([...Object.keys(left), ...Object.keys(right)])].flatMap((key) =>
      differences(getOwn(left as JsonObject, key), getOwn(right as JsonObject, key), [...keys, key]),
    );
  }
  return left === right ? [] : [keys.join('.')];
}

function asSet(items: readonly Json[]): string {
  return String(items.map(canonicalJson).sort());
}
