import type { JsonObject } from '../../runtime/shared/json.js';
import type { Delivery } from '../../runtime/shared/registry.js';
import type { Report } from '../diagnostics/finding.js';
import { nearest } from '../diagnostics/suggest.js';
import type { Definition } from '../model/definition.js';
import { mergeMembers } from '../model/places.js';
import { loadShape, mismatches, type Shape } from '../schema/mismatches.js';

/** A definition's fields, once those of the wrong type have been reported and taken out. */
export interface Fields {
  readonly id?: string;
  readonly label?: string;
  readonly description?: string;
  readonly enabled?: boolean;
  readonly configuration?: JsonObject;
  readonly inputSchema?: JsonObject;
  readonly outputSchema?: JsonObject;
  readonly readOnly?: boolean;
  readonly destructive?: boolean;
  readonly idempotent?: boolean;
  readonly openWorld?: boolean;
  readonly permission?: string | string[];
  readonly derivatives?: Record<string, JsonObject>;
  readonly device?: string;
  readonly delivery?: Delivery;
  readonly wireName?: string;
  readonly timeoutMs?: number;
}

const derivative = loadShape('manifest', '#/definitions/derivative');
const shape: Shape = {
  ...derivative,
  properties: {
    id: { type: 'string' },
    ...derivative.properties,
    derivatives: { type: 'object', additionalProperties: derivative },
  },
};

/** `reported` adds the fields that were wrong or misspelt, so that they are not also called missing. */
export function checkFields(definition: Definition, report: Report): { fields: JsonObject; reported: Set<string> } {
  const reported = new Set(definition.reported);
  const wrong = mismatches(definition.fields, shape, definition.span);
  const fields = wrong.length === 0 ? definition.fields : mergeMembers(definition.fields);
  for (const { keys, message, hint, span } of wrong) {
    report({ code: keys.at(-1) === 'delivery' ? 'delivery-invalid' : 'definition-invalid', message, hint, span });
    const field = String(keys[0]);
    delete fields[field];
    reported.add(nearest(field, Object.keys(shape.properties ?? {})) ?? field);
  }
  return { fields, reported };
}
