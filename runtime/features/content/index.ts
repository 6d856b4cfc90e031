import type { Entry } from '../../catalog/catalog.js';
import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import { jsonRoute } from '../../core/json-route.js';
import { notFound } from '../../shared/errors.js';
import { lazy } from '../../shared/lazy.js';
import type { Registry } from '../../shared/registry.js';
import { loadHandlerProvider } from '../tools/entry.js';
import type { Attachment } from '../tools/sdk-server.js';
import type { ContentEntry, ContentStep } from './types.js';

const load = lazy(() => import('./served.js'));
const isFor = ({ kind }: Entry): boolean => kind === 'resource' || kind === 'prompt';
/** @internal */
export const hasContent = ({ resources, prompts }: Registry): boolean => !!(resources?.length || prompts?.length);

/** Resources and prompts, and the completion of their arguments. Nothing more loads unless a registry has some. */
export function contentFeature(core: Core): Feature {
  const step = (stage: 'validation' | 'provider'): ContentStep => ({
    stage,
    isFor,
    run: async (call, next) => (await load()).STEPS[stage](core, call, next),
  });
  const route = (method: 'GET' | 'POST', pattern: RegExp, name: 'read' | 'get' | 'complete' | 'list') =>
    jsonRoute(method, pattern, async (request, view, path, body) => {
      if (hasContent(view.catalog.registry)) return (await load()).ROUTES[name]({ core, view, request, path, body });
      return name === 'list' ? { resources: [] } : Promise.reject(notFound(path));
    });
  return {
    entries: ({ resources = [], prompts = [] }) => [
      ...resources.map((resource) => toEntry({ kind: 'resource', ...resource })),
      ...prompts.map((prompt) => toEntry({ kind: 'prompt', ...prompt })),
    ],
    steps: [step('validation'), step('provider')],
    routes: [
      route('POST', /^(?:([^~]*)\/)?~read$/, 'read'),
      route('POST', /^([^~]*)\/~get$/, 'get'),
      route('POST', /^([^~]*)\/~complete$/, 'complete'),
      route('GET', /^~resources$/, 'list'),
    ],
    mcp: async (registry) => (hasContent(registry) ? (await load()).capabilities(core, registry) : []),
    help: async (entry) => (isFor(entry) ? (await load()).help(entry as ContentEntry) : undefined),
    onResourceUpdated: (uri, owner) =>
      hasContent(core.catalog.registry) && load().then((it) => it.announceUpdate(core, uri, owner)),
    verify: async () => (hasContent(core.catalog.registry) ? (await load()).checks(core) : []),
  };
}

/** @internal Adds the registry's resources and prompts to those that an attached server has. */
export function attachContent(core: Core, target: object, host: Attachment): void {
  const { resources, prompts } = core.catalog.registry;
  const handlers = host.server._requestHandlers;
  const add = (capability: string, setUp: string, ...methods: string[]): void => {
    host.server.registerCapabilities({ [capability]: {} });
    // An McpServer sets its handlers on first need, and by then refuses to replace ours.
    (target as Record<string, () => void>)[setUp]?.();
    for (const [name, own] of methods.map((each) => [each, handlers.get(each)] as const))
      handlers.set(name, async (...asked) => (await load()).answerBeside(core, host, name, own, ...asked));
  };
  if (resources?.length)
    add('resources', 'setResourceRequestHandlers', 'resources/list', 'resources/templates/list', 'resources/read');
  if (prompts?.length) add('prompts', 'setPromptRequestHandlers', 'prompts/list', 'prompts/get');
  if (hasContent(core.catalog.registry)) add('completions', 'setCompletionRequestHandler', 'completion/complete');
}

function toEntry(entry: ContentEntry): ContentEntry {
  const { provider } = entry;
  const isGuarded = provider.kind === 'handler' && provider.checksAccess;
  return {
    ...entry,
    loadGuard: isGuarded ? async () => (await loadHandlerProvider()).loadHandler(provider as never) : undefined,
    resultFrom: async (call, produce) => (await load()).resultFrom(call, produce),
  };
}
