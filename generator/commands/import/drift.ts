import { canonicalJson, getOwn, isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import type { Config } from '../../config/config.js';
import type { Prompt } from '../../kinds/prompt/prompt.js';
import { mediaTypeFor } from '../../kinds/resource/lower.js';
import type { Resource } from '../../kinds/resource/resource.js';
import type { Tool } from '../../kinds/tool/tool.js';
import { normaliseSchema } from '../../schema/normalise.js';
import { clashOf } from './clashes.js';
import type { Inventory, Known } from './inventory.js';
import { COMPARED, type Compared, type Outcome } from './outcome.js';
import type { Remote } from './remote.js';
import type { RemoteTool } from './remote-tools.js';

// Lists whose order means nothing.
const SETS = new Set(['required', 'enum', 'type']);

/** How the live server differs from what the project compiles. */
export function findDrift(remote: readonly Remote[], inventory: Inventory, ignored: readonly Compared[]): Outcome[] {
  const listed = remote.flatMap((tool): Outcome[] => {
    const { name } = tool;
    const definitions = inventory.known.get(name) ?? [];
    if (definitions.length === 0) return [clashOf(tool, inventory) ?? { name, status: 'added' }];
    return definitions.map((known): Outcome => {
      const { path, file } = known;
      if (known.isDisabled) return { name, status: 'disabled', file };
      if (!known.entry) return { name, status: 'added', file, note: 'its manifest is not compiled' };
      const changes = changesOf(tool, known.entry, inventory.config, ignored);
      return { name, status: changes.length > 0 ? 'changed' : 'unchanged', path, file, changes };
    });
  });
  const removed = unlisted(remote, inventory).filter(({ entry }) => entry);
  return [...listed, ...removed.map(({ name, path, file }): Outcome => ({ name, status: 'removed', path, file }))];
}

/** What the project has from this upstream, and the upstream no longer lists. */
export function unlisted(remote: readonly Remote[], inventory: Inventory): Known[] {
  const names = new Set(remote.map(({ name }) => name));
  // A resource that the user wrote may stand for what the upstream serves without listing it.
  const isExpected = ({ kind, isImported, lacksUpstream }: Known): boolean =>
    !lacksUpstream && (kind !== 'resource' || isImported === true);
  return [...inventory.known.values()].flat().filter((known) => !names.has(known.name) && isExpected(known));
}

type Sides = Partial<Record<Compared, [live: unknown, compiled: unknown]>>;

export function changesOf(
  remote: Remote,
  entry: Tool | Resource | Prompt,
  config: Config,
  ignored: readonly Compared[] = [],
): string[] {
  const sides: Sides = {
    label: [remote.label?.trim(), entry.title?.trim()],
    description: [remote.description.trim(), entry.description.trim()],
    icons: [remote.icons, entry.icons],
    _meta: [remote._meta, entry._meta],
    ...ownSides(remote, entry, config),
  };
  return COMPARED.filter((part) => !ignored.includes(part)).flatMap((part) => {
    const [live, compiled] = sides[part] ?? [];
    return differences(live as Json, compiled as Json, [part]);
  });
}

/** A resource's size and time change with its content, so they are no drift. */
function ownSides(remote: Remote, entry: Tool | Resource | Prompt, config: Config): Sides {
  if (remote.kind === 'tool') return toolSides(remote, entry as Tool, config);
  if (remote.kind === 'resource')
    return { mimeType: [mediaTypeFor(remote.name, remote.mimeType), (entry as Resource).mimeType] };
  const byName = (
    all: readonly { name?: unknown; title?: unknown; description?: unknown; required?: unknown }[] = [],
  ) =>
    Object.fromEntries(
      all.map(({ name, title, description, required }) => [name, { title, description, required: !!required }]),
    );
  return { arguments: [byName(remote.arguments), byName((entry as Prompt).arguments)] };
}

function toolSides(remote: RemoteTool, tool: Tool, config: Config): Sides {
  const options = { keepReferences: config.clients.length === 0, span: tool.definition.span, report: (): void => {} };
  const normalised = (role: 'input' | 'output', schema: JsonObject | undefined): JsonObject | undefined =>
    schema && normaliseSchema(schema, { ...options, role });
  const { readOnly, destructive, idempotent, openWorld } = remote;
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = tool.annotations;
  return {
    hints: [
      { readOnly, destructive, idempotent, openWorld },
      { readOnly: readOnlyHint, destructive: destructiveHint, idempotent: idempotentHint, openWorld: openWorldHint },
    ],
    inputSchema: [normalised('input', remote.inputSchema), tool.argumentSchema],
    outputSchema: [normalised('output', remote.outputSchema), tool.resultSchema],
  };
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
