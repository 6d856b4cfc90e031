import type { JsonObject } from '../../../runtime/shared/json.js';
import type { Annotations, Delivery, HttpProvider, Icon, UpstreamProvider } from '../../../runtime/shared/registry.js';
import type { SchemaNode } from '../../check/schema/node.js';
import type { ValidatorRequest } from '../../emit/validators/index.js';
import type { Variant } from '../../lower/variant.js';
import type { HandlerReference } from '../../model/definition.js';
import type { Entry } from '../../model/entry.js';
import type { Places } from '../../model/places.js';

/** A tool on its way through lowering, with the fields that only a tool has. */
export type ToolVariant = Variant<
  Partial<Pick<Tool, 'inputSchema' | 'outputSchema' | 'delivery' | 'device' | 'timeoutMs' | 'icons' | '_meta' | 'ui'>> &
    Partial<Record<'readOnly' | 'destructive' | 'idempotent' | 'openWorld', boolean>>
>;

export interface Tool extends Entry {
  /** What the handler takes and gives. */
  readonly argumentSchema: JsonObject;
  readonly resultSchema?: JsonObject;
  readonly schemaPlaces: { readonly input: Places; readonly output?: Places };
  /** Those that the author wrote out, as opposed to their coming from the handler's types. */
  readonly writtenSchemas: readonly ('inputSchema' | 'outputSchema')[];
  /** Those that a library such as Zod judges at call time. */
  readonly librarySchemas: readonly ('inputSchema' | 'outputSchema')[];
  /** What a call may send and get: the same as the handler's, unless `delivery` adds to them. */
  readonly inputSchema: JsonObject;
  readonly outputSchema?: JsonObject;
  /** Listed instead of `inputSchema`, where a client refuses that. Nothing may be checked or compared by it. */
  readonly listedSchema?: JsonObject;
  readonly annotations: Annotations;
  readonly icons?: readonly Icon[];
  readonly _meta?: JsonObject;
  /** The path of its MCP App, whose URI `attachApps` adds to `_meta`. */
  readonly ui?: string;
  readonly delivery: Delivery;
  readonly device?: string;
  readonly timeoutMs: number;
  readonly configuration: JsonObject;
  readonly provider: HandlerReference | HttpProvider | UpstreamProvider;
  /** What it adds to the tool list. */
  readonly listBytes: number;
}

export interface ToolNode extends SchemaNode {
  readonly tool: Tool;
}

export function toolsOf(entries: readonly Entry[]): Tool[] {
  return entries.filter((entry): entry is Tool => entry.kind === 'tool');
}

export function validatorRequest({ argumentSchema, resultSchema, librarySchemas, device }: Tool): ValidatorRequest {
  return { input: argumentSchema, output: resultSchema, librarySchemas, isOnDevice: device !== undefined };
}
