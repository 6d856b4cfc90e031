import { isUtf8 } from 'node:buffer';
import { type ContentBlock, isContent, isMcpResult } from '../../../authoring/results.js';
import type { Core } from '../../../core/core.js';
import { checkedBlocks } from '../../../providers/content-blocks.js';
import { copyOf } from '../../../providers/handler.js';
import { notFound } from '../../../shared/errors.js';
import { loadCode, runCode, throwIfFailed } from '../code.js';
import { defined } from '../pages.js';
import type { ContentCall, ContentResult, ResourceEntry } from '../types.js';
import { readFile } from './file.js';
import { uriOf } from './uri.js';

type Contents = Extract<ContentBlock, { type: 'resource' }>['resource'];

const TEXT_TYPE = /^text\/|[/+](json|xml|yaml|toml|javascript|typescript|sql|x-sh)\s*(;|$)/i;

/** The provider's step of `resources/read`. */
export async function read(core: Core, call: ContentCall<ResourceEntry>): Promise<ContentResult> {
  const { entry } = call;
  const { provider } = entry;
  const uri = uriOfCall(call);
  if (provider.kind === 'file') {
    const file = await readFile(core, provider, call.input);
    return orNotFound(
      call,
      file && readResult({ ...entry, mimeType: entry.mimeType ?? file.mimeType }, uri, file.bytes),
    );
  }
  if (provider.kind !== 'handler') throw new Error(`No provider serves "${entry.path}".`);
  const result = await runCode(call, async (variables, gateway) => {
    const returned = await (await loadCode(provider)).read?.(variables, gateway);
    return returned === undefined ? undefined : readResult(entry, uri, returned);
  });
  return orNotFound(call, result);
}

/** A read over plain HTTP may name a path and variables instead. */
export function uriOfCall({ entry, input, request }: ContentCall<ResourceEntry>): string {
  return entry.matcher ? (request.uri ?? uriOf(entry.uri, input)) : entry.uri;
}

function orNotFound(call: ContentCall<ResourceEntry>, result: ContentResult | undefined): ContentResult {
  if (result?.content.length) return result;
  throw notFound(uriOfCall(call));
}

export function readResult({ mimeType, _meta }: ResourceEntry, uri: string, returned: unknown): ContentResult {
  throwIfFailed(returned);
  const parts =
    isContent(returned) || isMcpResult(returned)
      ? resourcesIn(isContent(returned) ? returned.blocks : returned.content)
      : [{ uri, ...bodyOf(returned, mimeType) }];
  return { content: parts.map((part) => ({ type: 'resource', resource: defined({ _meta, ...part }) })) };
}

function resourcesIn(blocks: readonly ContentBlock[]): Contents[] {
  return checkedBlocks(copyOf(blocks)).map((block, at) => {
    if (block.type !== 'resource')
      throw new Error(`Block ${at} of a resource's content must have the type "resource".`);
    return block.resource;
  });
}

function bodyOf(
  value: unknown,
  mimeType: string | undefined,
): { mimeType: string } & ({ text: string } | { blob: string }) {
  if (typeof value === 'string') return { mimeType: mimeType ?? 'text/plain', text: value };
  if (!ArrayBuffer.isView(value) && !(value instanceof ArrayBuffer)) {
    const json = copyOf(value);
    if (json === undefined) throw new Error('A resource must be text, bytes or data that JSON can carry.');
    return { mimeType: mimeType ?? 'application/json', text: JSON.stringify(json) };
  }
  const bytes = ArrayBuffer.isView(value)
    ? Buffer.from(value.buffer, value.byteOffset, value.byteLength)
    : Buffer.from(value);
  const isText = (mimeType === undefined ? !bytes.includes(0) : TEXT_TYPE.test(mimeType)) && isUtf8(bytes);
  return isText
    ? { mimeType: mimeType ?? 'text/plain', text: new TextDecoder().decode(bytes) }
    : { mimeType: mimeType ?? 'application/octet-stream', blob: bytes.toString('base64') };
}

/** A read's result as MCP and plain HTTP give it. */
export function contentsOf({ content }: ContentResult): { contents: Contents[] } {
  return { contents: content.flatMap((block) => (block.type === 'resource' ? block.resource : [])) };
}
