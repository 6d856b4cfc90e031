import type { Span } from '../model/places.js';
import { mapAt } from '../schema/accessors.js';
import type { SchemaNode } from './rule.js';

/** A schema's own regular expressions, each with a way to find where it was written. */
export function patternsOf({ schema, keySpan, valueSpan }: SchemaNode): [pattern: string, spanOf: () => Span][] {
  const patterns: [string, () => Span][] = [];
  if (typeof schema.pattern === 'string') patterns.push([schema.pattern, () => valueSpan('pattern')]);
  for (const pattern of Object.keys(mapAt(schema, 'patternProperties'))) {
    patterns.push([pattern, () => keySpan('patternProperties', pattern)]);
  }
  return patterns;
}
