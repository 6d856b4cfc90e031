import { ContentBlockSchema } from '@modelcontextprotocol/sdk/types.js';
import type { ContentBlock } from '../../authoring/results.js';
import { isObject, type Json, type JsonObject } from '../../shared/json.js';
import { type ToolResult, toolResult } from '../../shared/results.js';
import { Failure } from './failure.js';
import { passableMeta } from './protocol.js';
import type { Secrets } from './secrets.js';

const OPTIONAL = new Set<unknown>(['annotations', '_meta', 'icons', 'size', 'title', 'description', 'mimeType']);

/** An upstream's result, as one that any client accepts. */
export function readAnswer(answer: JsonObject, secrets: Secrets): ToolResult {
  const blocks = answer.content ?? [];
  if (!Array.isArray(blocks)) throw notValid();
  const content = blocks.map(readBlock);
  const meta = passableMeta(answer._meta);
  const data = answer.structuredContent ?? undefined;
  // PHP writes an empty map as `[]`.
  const structuredContent = Array.isArray(data) && data.length === 0 ? {} : data;
  if (answer.isError !== true && isObject(structuredContent)) {
    return { content, structuredContent, ...(meta && { _meta: meta }) };
  }
  // Clients take only an object as `structuredContent`, and check even an error's against the schema of a success.
  const result = { content: content.length === 0 ? toolResult(data).content : content, ...(meta && { _meta: meta }) };
  return answer.isError === true ? { ...redacted(result, secrets), isError: true } : result;
}

/** Leaves out an optional member that is `null` or malformed, for which a client would refuse the whole result. */
export function readBlock(block: Json): ContentBlock {
  if (!isObject(block)) throw notValid();
  const schema = ContentBlockSchema.options.find(({ shape }) => shape.type.value === block.type);
  if (!schema) throw notValid();
  const first = schema.safeParse(block);
  if (first.success) return first.data as ContentBlock;
  const mended = withoutNulls(block);
  for (const { path } of schema.safeParse(mended).error?.issues ?? []) {
    if (OPTIONAL.has(path[0])) delete mended[String(path[0])];
  }
  const second = schema.safeParse(mended);
  if (!second.success) throw notValid();
  return second.data as ContentBlock;
}

function withoutNulls(object: JsonObject): JsonObject {
  const members = Object.entries(object).filter(([key, value]) => (key === '_meta' ? isObject(value) : value !== null));
  return Object.fromEntries(
    members.map(([key, value]) => [key, key !== '_meta' && isObject(value) ? withoutNulls(value) : value]),
  );
}

function notValid(): Failure {
  return new Failure('result_unknown', 'sent a result whose content is not valid MCP');
}

function redacted(result: ToolResult, secrets: Secrets): ToolResult {
  // Not in names and encoded bytes, which a chance match would break.
  const redact = (key: string, value: unknown): unknown =>
    typeof value === 'string' && !/^(?:type|mimeType|data|blob)$/.test(key) ? secrets.redact(value) : value;
  return JSON.parse(JSON.stringify(result, redact));
}
