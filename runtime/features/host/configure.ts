import type { HostDefinition, HostEntry } from '../../authoring/host.js';
import type { Entry, Selection } from '../../catalog/catalog.js';
import { memoise } from '../../shared/lazy.js';
import { isTool } from '../tools/entry.js';

/** What the host module is told of an entry. Only a tool can change anything. */
export const describeEntry = memoise((entry: Entry): HostEntry => {
  const { kind, path, wireName, description, permissions } = entry;
  const hints = isTool(entry) ? entry.annotations : undefined;
  const readOnly = hints?.readOnlyHint ?? true;
  return Object.freeze({
    ...{ kind, path, wireName, description, readOnly },
    permissions: Object.freeze([...permissions]),
    // MCP gives this hint no meaning for a tool that only reads.
    destructive: !readOnly && (hints?.destructiveHint ?? true),
    idempotent: hints?.idempotentHint ?? readOnly,
    openWorld: hints?.openWorldHint ?? true,
  });
});

/** The entries that this deployment serves, as it describes them. */
export async function configured(entries: Selection, definition: HostDefinition, context: unknown): Promise<Selection> {
  if (!definition.configure) return entries;
  const kept: Entry[] = [];
  for (const entry of entries) {
    let verdict: unknown;
    try {
      verdict = await definition.configure(describeEntry(entry), context);
    } catch (cause) {
      throw new Error(`\`configure\` failed for "${entry.path}"`, { cause });
    }
    if (verdict === true) kept.push(entry);
    else if (verdict !== false) kept.push({ ...entry, description: descriptionIn(verdict, entry) });
  }
  return kept;
}

function descriptionIn(verdict: unknown, { path }: Entry): string {
  const { description, ...others } = Object(verdict);
  if (typeof description === 'string' && description.trim() !== '' && Object.keys(others).length === 0)
    return description;
  throw new Error(`For "${path}", \`configure\` must return true, false or { description } with some text.`);
}
