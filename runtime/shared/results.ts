import type { ContentBlock } from '../authoring/results.js';
import { isObject, type Json, type JsonObject } from './json.js';

/** A result from elsewhere is not an argument, so it may nest as deep as can safely be walked. */
export const MAX_RESULT_DEPTH = 1000;

/** A success, or with `isError` a failure in the tool's own blocks. Other failures throw `GatewayError`. */
export interface ToolResult {
  readonly content: readonly ContentBlock[];
  readonly structuredContent?: JsonObject;
  readonly isError?: boolean;
  readonly _meta?: JsonObject;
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

/** A failed result where only a message fits: over plain HTTP, and in an operation. */
export function errorText({ content }: ToolResult): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n') || 'The tool failed.';
}
