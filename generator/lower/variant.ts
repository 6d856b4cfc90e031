import type { JsonObject } from '../../runtime/shared/json.js';
import type { Config } from '../config/config.js';
import type { Report } from '../diagnostics/finding.js';
import type { Definition } from '../model/definition.js';
import type { Fields } from './fields.js';

/** A definition, or one of its derivatives, on its way to becoming a tool. */
export interface Variant {
  readonly definition: Definition;
  readonly derivative?: string;
  /** One object twice: as JSON for its places, and typed for its values. */
  readonly fields: JsonObject;
  readonly values: Fields;
  readonly reported: ReadonlySet<string>;
  readonly config: Config;
  readonly report: Report;
}
