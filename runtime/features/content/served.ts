// All that `index.ts` loads on first use. A bundle without resources and prompts leaves this module out.
import type { CallOutcome } from '../../call/call.js';
import type { Core } from '../../core/core.js';
import type { McpCapability } from '../../core/mcp.js';
import { wellFormed } from '../../shared/json.js';
import type { Registry } from '../../shared/registry.js';
import { checkedArguments, inputSchemaOf } from './arguments.js';
import { runCode } from './code.js';
import { complete, completionResult, completionsCapability } from './completion.js';
import { promptsCapability } from './prompts/mcp.js';
import { promptResult, render } from './prompts/render.js';
import { tooLarge } from './resources/file-name.js';
import { list, listResult } from './resources/list.js';
import { resourcesCapability } from './resources/mcp.js';
import { read, readResult, uriOfCall } from './resources/read.js';
import type { ContentCall, ContentEntry, ContentResult, PromptEntry, ResourceEntry } from './types.js';

export { answerBeside } from './attach.js';
export { announceUpdate } from './resources/subscriptions.js';
export { ROUTES } from './routes.js';
export { checks } from './verify.js';

type Outcome = CallOutcome<ContentResult>;

export const STEPS = {
  async validation(_core: Core, call: ContentCall, next: () => Promise<Outcome>): Promise<Outcome> {
    if (!call.request.action) call.input = await checkedArguments(call.entry, call.input);
    return next();
  },
  async provider(core: Core, call: ContentCall): Promise<Outcome> {
    if (call.entry.provider.kind !== 'upstream') call.interruptOnOverrun();
    const result = await provide(core, call);
    const { maxResponseBytes } = core.limits;
    if (sizeOf(result) > maxResponseBytes) throw tooLarge(maxResponseBytes);
    return { result: wellFormed(result) };
  },
};

async function provide(core: Core, call: ContentCall): Promise<ContentResult> {
  const { entry, request } = call;
  if (request.action === 'complete') return complete(core, call);
  if (entry.provider.kind === 'upstream') return (await import('./upstream.js')).provideFromUpstream(core, call);
  if (request.action === 'list') return list(call as ContentCall<ResourceEntry>);
  return entry.kind === 'resource'
    ? read(core, call as ContentCall<ResourceEntry>)
    : render(call as ContentCall<PromptEntry>);
}

function sizeOf({ content }: ContentResult): number {
  return content.reduce((sum, block) => {
    if (block.type !== 'resource') return sum;
    const { resource } = block;
    return sum + ('text' in resource ? Buffer.byteLength(resource.text) : Buffer.byteLength(resource.blob, 'base64'));
  }, 0);
}

/** What a middleware gives in place of the provider's result is checked as a handler's is. */
export async function resultFrom(call: ContentCall, produce: () => unknown): Promise<ContentResult> {
  const result = await runCode(call, async () => {
    const returned = await produce();
    const { entry, request } = call;
    if (request.action === 'complete') return completionResult(returned);
    if (entry.kind === 'prompt') return promptResult(entry, returned);
    if (request.action === 'list') return listResult(entry, returned);
    return readResult(entry, uriOfCall(call as ContentCall<ResourceEntry>), returned);
  });
  return wellFormed(result);
}

export function capabilities(core: Core, { resources = [], prompts = [] }: Registry): McpCapability[] {
  return [
    ...(resources.length > 0 ? [resourcesCapability(core)] : []),
    ...(prompts.length > 0 ? [promptsCapability(core)] : []),
    completionsCapability(core),
  ];
}

export function help(entry: ContentEntry): object {
  const { title, icons, _meta } = entry;
  const common = { title, arguments: entry.arguments, inputSchema: entry.inputSchema ?? inputSchemaOf(entry) };
  if (entry.kind === 'prompt') return { ...common, icons, _meta };
  const { matcher, mimeType, size, annotations } = entry;
  return { ...common, isTemplate: matcher !== undefined, mimeType, size, annotations, icons, _meta };
}
