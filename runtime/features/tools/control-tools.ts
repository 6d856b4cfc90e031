import type { View } from '../../catalog/view.js';
import type { JsonObject } from '../../shared/json.js';
import type { Annotations, JsonSchema, RegistryTool } from '../../shared/registry.js';

export type ListedTool = Pick<
  RegistryTool,
  | 'wireName'
  | 'title'
  | 'description'
  | 'inputSchema'
  | 'listedSchema'
  | 'outputSchema'
  | 'annotations'
  | 'icons'
  | '_meta'
>;

/** One of the gateway's own tools, whose names start with `tb_`. Any feature may offer some. */
export interface ControlTool extends ListedTool {
  /** Default: always. */
  isOffered?(view: View): boolean | Promise<boolean>;
  /** Says whether it answers a caller to whom it is not offered. Default: never. */
  answersUnlisted?(view: View): Promise<boolean>;
  /** Absent for `tb_call`, which hands the call on to the tool at `path`. */
  answer?(input: JsonObject, view: View): Promise<object>;
}

/** A feature with control tools. They load with the first MCP request. */
export interface OffersControlTools {
  controlTools(): Promise<ControlTool[]>;
}

export const READ_ONLY: Annotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

export function objectOf(properties: Record<string, JsonSchema>, ...required: string[]): JsonSchema {
  return { type: 'object', properties, ...(required.length > 0 && { required }), additionalProperties: false };
}
