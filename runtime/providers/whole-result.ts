import { isObject, type Json, type JsonObject } from '../shared/json.js';
import { type ToolResult, toolResult } from '../shared/results.js';
import { checkedBlocks } from './content-blocks.js';

/** Checks what a handler gave to `result()`, since a client refuses the whole of a malformed result. */
export function wholeResult(parts: JsonObject, structuredContent: Json | undefined, hasSchema: boolean): ToolResult {
  const { content: blocks, isError, _meta, ...others } = parts;
  const [stray] = Object.keys(others);
  if (stray !== undefined)
    throw new Error(`result() has no \`${stray}\`. Put it in \`structuredContent\` or \`_meta\`.`);
  if (isError !== undefined && typeof isError !== 'boolean') throw mustBe('isError', 'true or false');
  if (_meta !== undefined && !isObject(_meta)) throw mustBe('_meta', 'an object');
  if (structuredContent !== undefined && !isObject(structuredContent)) throw mustBe('structuredContent', 'an object');
  const content = checkedBlocks(blocks, 'result()');
  if (!isError) return { content, ...(structuredContent && { structuredContent }), ...(_meta && { _meta }) };
  return {
    content: content.length === 0 ? toolResult(structuredContent).content : content,
    // Clients check `structuredContent` against the output schema even on an error.
    ...(structuredContent && !hasSchema && { structuredContent }),
    isError,
    ...(_meta && { _meta }),
  };
}

function mustBe(member: string, expected: string): Error {
  return new Error(`The \`${member}\` of result() must be ${expected}.`);
}
