import type { ContentBlock } from '../authoring/results.js';
import { isObject, type Json, type JsonObject } from './json.js';

/** A success, or with `isError` an upstream's own failure, whose blocks pass through. Other failures throw `GatewayError`. */
export interface ToolResult {
  readonly content: readonly ContentBlock[];
  readonly structuredContent?: JsonObject;
  readonly isError?: boolean;
}

/** A string is text; an object is `structuredContent` and its JSON as text; any other value is its JSON as text. */
export function toolResult(value: Json | undefined): ToolResult {
  if (value === undefined) return { content: [] };
  if (typeof value === 'string') return { content: [{ type: 'text', text: value }] };
  const content = [{ type: 'text', text: JSON.stringify(value) } as const];
  return isObject(value) ? { content, structuredContent: value } : { content };
}

/** A result outside MCP: the body of a 200, an operation's `result`, and the `result` in a delivery wrapper. */
export function plainResult({ content, structuredContent }: ToolResult): Json {
  if (structuredContent) return structuredContent;
  const [block] = content;
  const isPlainText = content.length === 1 && block?.type === 'text' && !block.annotations && !block._meta;
  return isPlainText ? block.text : { content: content as unknown as Json[] };
}
