// MCP keeps tools, resources and prompts apart, and lets a resource have any name. The catalog is one tree of ids.

import { idProblem, MAX_ID_LENGTH, repairId } from '../../../config/ids.js';
import { UriIndex } from '../../../config/uri-overlap.js';
import type { Report } from '../../../diagnostics/finding.js';
import { quoted } from '../../../diagnostics/wording.js';
import { asText } from '../../../helpers.js';
import type { Definition } from '../../../model/definition.js';
import { encodeWireName, type NameSettings, pathOf, RESERVED_PREFIX, shortHash } from '../../../model/names.js';
import { mergeMembers } from '../../../model/places.js';

/** Gives each resource and prompt an id that none of `others` has, and leaves out a URI that is already served. */
export function placeContent(
  content: readonly Definition[],
  others: readonly Definition[],
  settings: NameSettings,
  report: Report,
): Definition[] {
  const namesOf = (id: string, mount: string | undefined): string[] => {
    const path = pathOf(mount, id);
    return [path, encodeWireName(path, settings)];
  };
  const taken = new Set<unknown>(
    others.flatMap(({ fields, mount }) => [fields.wireName, ...namesOf(asText(fields.id), mount)]),
  );
  const served = new UriIndex<Definition>();
  for (const other of others) if (other.kind === 'resource') served.add(asText(other.fields.uri), other);
  // A prompt's name is what its callers know, so prompts choose first.
  const ordered = (['prompt', 'resource'] as const).flatMap((kind) => content.filter((each) => each.kind === kind));
  return ordered.flatMap((definition) => {
    const { kind, fields, mount, provider } = definition;
    if (kind === 'resource' && isServed(definition, served, report)) return [];
    if (kind === 'resource') served.add(String(fields.uri), definition);
    const name = String(fields.id);
    const stem = (idProblem(name) ? repairId(name.slice(0, MAX_ID_LENGTH)) : name) || kind;
    const isFree = (id: string): boolean =>
      !idProblem(id) && namesOf(id, mount).every((each) => !taken.has(each) && !each.startsWith(RESERVED_PREFIX));
    const hashed = `${kind}_${shortHash(pathOf(mount, String(fields.uri ?? name)))}`;
    const id = [stem, `${stem}_${kind}`].find(isFree) ?? hashed;
    // As a tool does, a prompt that is only checked keeps its name on the wire.
    const isOnlyChecked = provider?.kind === 'upstream' && provider.upstream === undefined;
    const keepsItsName =
      kind === 'prompt' && isOnlyChecked && id === name && /^[\w.-]+$/.test(name) && !taken.has(name);
    const fits = name.length <= (settings.maxWireNameLength ?? MAX_ID_LENGTH);
    for (const each of [...namesOf(id, mount), ...(keepsItsName ? [name] : [])]) taken.add(each);
    return { ...definition, fields: mergeMembers(fields, { id, ...(keepsItsName && fits && { wireName: name }) }) };
  });
}

/** A server tries its templates in order, so an overlap does it no harm. A catalog has no order. */
function isServed({ fields, span }: Definition, served: UriIndex<Definition>, report: Report): boolean {
  const uri = String(fields.uri);
  const other = served.rivalOf(uri)?.owner;
  if (!other) return false;
  const message = `${quoted(uri)} overlaps ${quoted(asText(other.fields.uri))}, which a catalog cannot hold. The resource is left out.`;
  report({ code: 'value-unknown', message, span, related: [{ message: 'the other resource', span: other.span }] });
  return true;
}
