import type { Entry } from '../../catalog/catalog.js';
import type { Core } from '../../core/core.js';
import type { Feature } from '../../core/feature.js';
import { jsonRoute } from '../../core/json-route.js';
import { notFound } from '../../shared/errors.js';
import { lazy } from '../../shared/lazy.js';
import type { Registry } from '../../shared/registry.js';
import { loadHandlerProvider } from '../tools/entry.js';
import type { ContentEntry, ContentStep } from './types.js';

const load = lazy(() => import('./served.js'));
const isFor = ({ kind }: Entry): boolean => kind === 'resource' || kind === 'prompt';
const hasContent = ({ resources, prompts }: Registry): boolean => !!(resources?.length || prompts?.length);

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
    verify: async () => (hasContent(core.catalog.registry) ? (await load()).checks(core) : []),
  };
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
