import type { JsonObject } from '../../../../runtime/shared/json.js';
import type { Span } from '../../../model/places.js';
import { mapAt } from '../../../schema/accessors.js';
import type { SchemaKeys } from '../../../schema/walk.js';
import type { Tool } from '../tool.js';

/** One schema within a tool's input or output schema. */
export interface SchemaNode {
  readonly schema: JsonObject;
  readonly root: JsonObject;
  readonly keys: SchemaKeys;
  readonly side: 'input' | 'output';
  readonly tool: Tool;
  /** Where the value, or the key, of a member was written; with no keys, of this schema itself. */
  readonly valueSpan: (...keys: SchemaKeys) => Span;
  readonly keySpan: (...keys: SchemaKeys) => Span;
}

/** A schema's own regular expressions, each with a way to find where it was written. */
export function patternsOf({ schema, keySpan, valueSpan }: SchemaNode): [pattern: string, spanOf: () => Span][] {
  const patterns: [string, () => Span][] = [];
  if (typeof schema.pattern === 'string') patterns.push([schema.pattern, () => valueSpan('pattern')]);
  for (const pattern of Object.keys(mapAt(schema, 'patternProperties'))) {
    patterns.push([pattern, () => keySpan('patternProperties', pattern)]);
  }
  return patterns;
}
