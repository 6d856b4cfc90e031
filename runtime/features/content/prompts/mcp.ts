import type { View } from '../../../catalog/view.js';
import type { Core } from '../../../core/core.js';
import { type McpCapability, type McpRequest, RpcError } from '../../../core/mcp.js';
import { runRound } from '../../../core/mcp-call.js';
import { contentFor } from '../../../core/mcp-versions.js';
import { shorten } from '../../../shared/errors.js';
import { INVALID_PARAMS } from '../../../shared/protocol.js';
import { refuse, throwAsRpcError } from '../calls.js';
import { contentIn, defined, pageOf, versionsBy } from '../pages.js';
import type { ContentResult, PromptEntry } from '../types.js';
import type { Message } from './render.js';

export function promptsCapability(core: Core): McpCapability {
  return {
    name: 'prompts',
    versionOf: versionsBy((entry) => entry.kind === 'prompt' && listing(entry)),
    methods: {
      'prompts/list': {
        hasCacheHints: true,
        async answer(view, { params }) {
          const page = pageOf(await promptsIn(view), params.cursor, (prompt) => [listing(prompt)]);
          const { items, ...rest } = await page.catch(throwAsRpcError);
          return { prompts: items, ...rest };
        },
      },
      'prompts/get': {
        async entryOf({ catalog }, { name }) {
          const entry = catalog.byWireName.get(name as string);
          return entry?.kind === 'prompt' ? entry : undefined;
        },
        answer: (view, request) => get(core, view, request).catch(throwAsRpcError),
      },
    },
  };
}

async function promptsIn(view: View): Promise<PromptEntry[]> {
  return contentIn(await view.visible('offered')).filter((entry) => entry.kind === 'prompt');
}

function listing(prompt: PromptEntry): object {
  const { wireName, title, description, icons, _meta } = prompt;
  const listed = prompt.arguments.map(({ name, title, description, required }) =>
    defined({ name, title, description, required }),
  );
  return defined({ name: wireName, title, description, arguments: listed, icons, _meta });
}

async function get(core: Core, view: View, request: McpRequest): Promise<object> {
  const name = String(request.params.name);
  const entry = view.catalog.byWireName.get(name);
  if (entry?.kind !== 'prompt' || !(await view.sees(entry, 'offered'))) {
    const error = new RpcError(INVALID_PARAMS, `Unknown prompt: ${shorten(name, 200)}`);
    return refuse(core, view, entry?.path ?? name, { via: 'mcp', signal: request.signal }, error);
  }
  const result = await runRound(core, view, request, (round) =>
    core.chain.call<ContentResult>(view, 'prompt', entry.path, round),
  );
  if ('inputRequests' in result) return result;
  const messages = result.structuredContent?.messages as unknown as Message[];
  const blocks = contentFor(
    request.protocolVersion,
    messages.map(({ content }) => content),
  );
  return { ...result.structuredContent, messages: messages.map(({ role }, at) => ({ role, content: blocks[at] })) };
}
