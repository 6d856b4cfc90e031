import type { JsonObject } from '../../../runtime/shared/json.js';
import type { Place, Span } from '../../model/places.js';
import { mapAt } from '../../schema/accessors.js';
import { type SchemaKeys, walkSchema } from '../../schema/walk.js';

/** One schema within an entry's input or output schema. */
export interface SchemaNode {
  readonly schema: JsonObject;
  readonly root: JsonObject;
  readonly keys: SchemaKeys;
  readonly side: 'input' | 'output';
  /** Whether a schema library judges the values, so that this schema is only advertised. */
  readonly isLibrary: boolean;
  /** Where the value, or the key, of a member was written; with no keys, of this schema itself. */
  readonly valueSpan: (...keys: SchemaKeys) => Span;
  readonly keySpan: (...keys: SchemaKeys) => Span;
}

/** `placeAt` finds a member of the root by its keys, and `fallback` stands in for a place that it does not know. */
export function nodesOf(
  { root, side, isLibrary }: Pick<SchemaNode, 'root' | 'side' | 'isLibrary'>,
  placeAt: (keys: SchemaKeys) => Place | undefined,
  fallback: Span,
): SchemaNode[] {
  return walkSchema(root).map(([schema, keys]) => {
    const spanOf = (more: SchemaKeys, part: 'key' | 'value'): Span => {
      const place = placeAt([...keys, ...more]);
      return place?.[part] ?? place?.value ?? fallback;
    };
    const valueSpan = (...more: SchemaKeys): Span => spanOf(more, 'value');
    const keySpan = (...more: SchemaKeys): Span => spanOf(more, 'key');
    return { schema, root, keys, side, isLibrary, valueSpan, keySpan };
  });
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
