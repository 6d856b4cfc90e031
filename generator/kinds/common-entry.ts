// What resources and prompts have in common.
import type { JsonObject } from '../../runtime/shared/json.js';
import type { Icon, UpstreamProvider } from '../../runtime/shared/registry.js';
import type { RegistryArgument } from '../../runtime/shared/registry-kinds.js';
import { lowerIcons } from '../lower/icons.js';
import { lowerUpstream } from '../lower/upstream.js';
import type { Variant } from '../lower/variant.js';
import type { HandlerReference } from '../model/definition.js';
import type { Entry } from '../model/entry.js';
import { mapAt } from '../schema/accessors.js';
import { loadSchema } from '../schema/mismatches.js';

export interface Signature {
  readonly arguments: readonly RegistryArgument[];
  /** Set only where it says more than `arguments` can. */
  readonly inputSchema?: JsonObject;
  readonly schemaOrigin?: 'written' | 'types' | 'library';
}

export interface CommonEntry extends Entry, Signature {
  readonly icons?: readonly Icon[];
  readonly _meta?: JsonObject;
  readonly timeoutMs: number;
  readonly configuration: JsonObject;
}

export type CommonVariant<OwnFields = object> = Variant<
  Partial<Pick<CommonEntry, 'icons' | '_meta' | 'timeoutMs' | 'inputSchema'>> & OwnFields
>;

/** The schema of a definition's fields: a manifest's keys, without those that only the manifest front end reads. */
export function fieldsOf(kind: 'resource' | 'prompt'): JsonObject {
  const keys = mapAt(loadSchema(kind, `#/definitions/${kind}`), 'properties');
  const { $schema, defaultConfiguration, handler, upstream, upstreamName, arguments: _, ...fields } = keys;
  const properties = { ...fields, enabled: { type: 'boolean' }, configuration: { type: 'object' } };
  return { type: 'object', additionalProperties: false, properties };
}

export function lowerCommon(entry: Entry, variant: CommonVariant, signature: Signature): CommonEntry {
  const { timeoutMs = 30_000, configuration = {}, _meta } = variant.values;
  return { ...entry, ...signature, icons: lowerIcons(variant), _meta, timeoutMs, configuration };
}

/** The provider that the front end named. */
export function lowerNamedProvider(variant: Variant): HandlerReference | UpstreamProvider {
  const { provider } = variant.definition;
  return provider?.kind === 'handler' ? provider : lowerUpstream(variant);
}
