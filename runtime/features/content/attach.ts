// Answers a host server's requests for resources, prompts and completions, for both its own and the registry's.

import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { isInputRequired, type McpMethod, PRIVATE, RpcError } from '../../core/mcp.js';
import { INVALID_PARAMS } from '../../shared/protocol.js';
import { answerAttached, viewOf } from '../tools/attach-answers.js';
import { type HostRequest, readRequest } from '../tools/attach-request.js';
import type { Attachment, SdkHandler } from '../tools/sdk-server.js';
import { referredTo } from './completion.js';
import { findResource } from './resources/find.js';

/** Marks a cursor as the registry's. Its pages follow the host's last. */
const OURS = 'toolwright:';

const LISTS: Readonly<Record<string, string>> = {
  'resources/list': 'resources',
  'resources/templates/list': 'resourceTemplates',
  'prompts/list': 'prompts',
};

type Page = { readonly nextCursor?: string } & Readonly<Record<string, unknown>>;

export async function answerBeside(
  core: Core,
  attachment: Attachment,
  name: string,
  hostHandler: SdkHandler | undefined,
  ...asked: Parameters<SdkHandler>
): Promise<object> {
  const request = readRequest(attachment, ...asked);
  const method = (await core.mcpCapabilities()).find(({ methods }) => name in methods)?.methods[name];
  const view = await viewOf(core, request);
  const askHost = hostHandler && (() => hostHandler(...asked));
  const member = LISTS[name];
  if (member) return listBeside(member, request, askHost, view && method && { view, method });
  // What is hidden goes to the host too, whose answer for what is missing is its own.
  if (askHost && !(view && method && (await isOurs(view, name, request)))) return askHost();
  if (!view || !method) throw new RpcError(INVALID_PARAMS, 'There is no such resource or prompt.');
  const result = await answerAttached(core, view, method, request);
  return request.isModern && method.hasCacheHints && !isInputRequired(result) ? { ...result, ...PRIVATE } : result;
}

async function isOurs(view: View, name: string, { params }: HostRequest): Promise<boolean> {
  if (name === 'resources/read') return (await findResource(view, String(params.uri), 'offered')) !== undefined;
  const reference = name === 'prompts/get' ? { type: 'ref/prompt', name: params.name } : params.ref;
  return (await referredTo(view, reference)) !== undefined;
}

async function listBeside(
  member: string,
  request: HostRequest,
  askHost: (() => Promise<object>) | undefined,
  own: { view: View; method: McpMethod } | undefined,
): Promise<object> {
  const given = request.params.cursor;
  const cursor = typeof given === 'string' && given.startsWith(OURS) ? given.slice(OURS.length) : undefined;
  const hosts = (cursor === undefined ? await askHost?.() : undefined) as Page | undefined;
  const isHostDone = hosts?.nextCursor === undefined;
  const ours = (isHostDone ? await own?.method.answer(own.view, { ...request, params: { cursor } }) : {}) as
    | Page
    | undefined;
  return {
    ...hosts,
    [member]: [hosts?.[member] ?? [], ours?.[member] ?? []].flat(),
    ...(ours?.nextCursor && { nextCursor: OURS + ours.nextCursor }),
    // Whatever the host says of its own list, this one depends on who asks.
    ...(request.isModern && PRIVATE),
  };
}
