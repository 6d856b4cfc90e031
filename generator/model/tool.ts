import type { JsonObject } from '../../runtime/shared/json.js';
import type { Annotations, Delivery, HttpProvider, UpstreamProvider } from '../../runtime/shared/registry.js';
import type { Definition, HandlerReference } from './definition.js';
import { locate, type Span } from './places.js';

/** One enabled tool, with every default and rewrite applied. Checks and emitters see nothing else. */
export interface Tool {
  readonly path: string;
  readonly wireName: string;
  readonly title?: string;
  readonly description: string;
  /** What the handler takes and gives. */
  readonly argumentSchema: JsonObject;
  readonly resultSchema?: JsonObject;
  /** As advertised: the same objects as above, unless `delivery` adds to them. */
  readonly inputSchema: JsonObject;
  readonly outputSchema?: JsonObject;
  readonly annotations: Annotations;
  readonly permissions: readonly string[];
  readonly delivery: Delivery;
  readonly device?: string;
  readonly timeoutMs: number;
  readonly configuration: JsonObject;
  readonly provider: HandlerReference | HttpProvider | UpstreamProvider;
  readonly derivative?: string;
  readonly definition: Definition;
  /** The definition's fields with the derivative's on top, for their places. */
  readonly fields: JsonObject;
}

/** Where a field was written, or the definition itself if it was left out. */
export function fieldSpan(tool: Pick<Tool, 'fields' | 'definition'>, ...keys: (string | number)[]): Span {
  return locate(tool.fields, keys)?.value ?? tool.definition.span;
}
