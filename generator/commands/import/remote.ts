import { listOnce } from '../../../runtime/providers/remote/listing.js';
import type { ListName } from '../../../runtime/providers/remote/lists.js';
import type { Upstream } from '../../../runtime/shared/registry.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import type { Kind } from '../../model/definition.js';
import { type RemotePrompt, type RemoteResource, readPrompts, readResources } from './remote-content.js';
import { type Listing, type RemoteTool, readTools } from './remote-tools.js';

export type Remote = RemoteTool | RemoteResource | RemotePrompt;

const TIMEOUT_MS = 120_000;
const MAX_PAGE_BYTES = 64 * 1024 * 1024;
const LISTS: Record<Kind, ListName[]> = {
  tool: ['tools'],
  resource: ['resources', 'resourceTemplates'],
  prompt: ['prompts'],
};

/** `offered` says which of `resources` and `prompts` the server has, whether or not they were asked for. */
export async function listRemote(
  upstream: Upstream,
  kinds: readonly Kind[],
  cwd: string,
): Promise<Record<Kind, Listing<Remote>> & { offered: readonly string[] }> {
  const options = { env: process.env, cwd, maxResponseBytes: MAX_PAGE_BYTES, timeoutMs: TIMEOUT_MS };
  const listed = await listOnce(
    upstream,
    kinds.flatMap((kind) => LISTS[kind]),
    options,
  );
  if ('failure' in listed) throw new Error(listed.failure.map(makeVisible).join('\n'));
  return {
    tool: readTools(listed),
    resource: readResources(listed),
    prompt: readPrompts(listed),
    offered: listed.offered,
  };
}
