import type { JsonObject } from '../../runtime/shared/json.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import type { Entry } from '../model/entry.js';

/** The fields that every kind has, once those of the wrong type have been reported and taken out. */
interface Fields {
  readonly id?: string;
  readonly label?: string;
  readonly description?: string;
  readonly enabled?: boolean;
  readonly configuration?: JsonObject;
  readonly permission?: string | string[];
  readonly derivatives?: Record<string, JsonObject & Fields>;
  readonly wireName?: string;
}

/** A definition, or one of its derivatives, on its way to becoming an entry. */
export interface Variant<OwnFields = object> extends Pick<Entry, 'definition' | 'derivative' | 'places'> {
  readonly values: JsonObject & Fields & OwnFields;
  /** Fields that were wrong or misspelt, so that they are not also called missing. */
  readonly reported: ReadonlySet<string>;
  readonly config: Config;
  readonly report: Report;
}

/** Where one of its schemas came from. */
export function originOf(variant: Variant, field: string): 'written' | 'types' | 'library' | undefined {
  const { definition, derivative, values } = variant;
  if (!(field in values)) return undefined;
  const isOverridden = derivative !== undefined && values[field] !== definition.fields[field];
  const name = isOverridden ? `${derivative}/${field}` : field;
  if (!definition.derivedSchemas.includes(name)) return 'written';
  // Without a handler, the library's code is not there to be run.
  return definition.typedSchemas.includes(name) || definition.provider?.kind !== 'handler' ? 'types' : 'library';
}
