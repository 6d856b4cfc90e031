import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { type Feature, jsonRoute, type Route } from '../../core/feature.js';
import { parseBody, queryNumber } from '../../core/http.js';
import { GatewayError } from '../../shared/errors.js';
import { lazy } from '../../shared/lazy.js';
import { checkArguments, loadValidation } from '../../validation/index.js';
import { type ControlTool, objectOf, READ_ONLY } from '../tools/control-tools.js';

const load = lazy(() => import('./tree.js'));

const PATH = {
  type: 'string',
  description: 'A path such as "billing" or "billing/refund". Leave it out for the root.',
};

const SEARCH_INPUT = objectOf(
  {
    query: { type: 'string', description: 'A few words for what you want to do.', minLength: 1, maxLength: 500 },
    limit: { type: 'integer', description: 'The most results to return.', minimum: 1, maximum: 100, default: 10 },
  },
  'query',
);

/** Help, the tree and search: the ways in which a caller finds an entry. */
export function discoveryFeature(core: Core): Feature & { controlTools: ControlTool[] } {
  return { routes: routes(core), controlTools: controlTools(core) };
}

function routes(core: Core): Route[] {
  return [
    jsonRoute('GET', /^(?:([^~]*)\/)?~help$/, async (_request, view, path) =>
      (await load()).help(core, view, 'readable', path),
    ),
    jsonRoute('GET', /^(?:([^~]*)\/)?~tree$/, async (request, view, path) => {
      const depth = queryNumber(request, 'depth') ?? Number.POSITIVE_INFINITY;
      if (typeof depth !== 'number' || depth < 1) {
        throw new GatewayError('invalid_argument', '`depth` must be a whole number, at least 1.');
      }
      return (await load()).tree(view, 'readable', path, depth);
    }),
    jsonRoute('GET', /^~describe$/, async (_request, view) => (await load()).describe(core, view)),
    jsonRoute('POST', /^~search$/, async (_request, view, _parameter, body) => {
      if (!view.catalog.registry.search) {
        throw new GatewayError('not_found', 'Search is off. Turn it on with `search: true` in toolwright.config.yml.');
      }
      const given = checkArguments(parseBody(body), core.limits.maxArgumentDepth);
      const input = (await loadValidation()).validateFlatInput(SEARCH_INPUT, given);
      return (await load()).search(view, 'readable', input);
    }),
  ];
}

function controlTools(core: Core): ControlTool[] {
  const hasHelp = ({ catalog }: View): boolean => catalog.registry.controlTools !== false;
  const search = (advice: string, withHelp: boolean): ControlTool => ({
    wireName: 'tb_search',
    title: 'Search tools',
    description: `Finds tools by name and description, best match first.${advice}`,
    inputSchema: SEARCH_INPUT,
    annotations: READ_ONLY,
    isOffered: (view) => view.catalog.registry.search && hasHelp(view) === withHelp,
    answer: async (input, view) => (await load()).search(view, 'callable', input),
  });
  return [
    {
      wireName: 'tb_help',
      title: 'Help',
      description:
        'Explains one path in the tree of tools. For a tool: its wire name, schemas, hints and delivery. ' +
        'For a node: what is directly under it.',
      inputSchema: objectOf({ path: PATH }),
      annotations: READ_ONLY,
      isOffered: hasHelp,
      answer: async ({ path = '' }, view) => (await load()).help(core, view, 'callable', String(path)),
    },
    {
      wireName: 'tb_list_nodes',
      title: 'List nodes',
      description: 'Lists the tree of tools under a path, with descriptions and the number of tools in each node.',
      inputSchema: objectOf({
        path: PATH,
        depth: { type: 'integer', description: 'How many levels to list.', minimum: 1, default: 2 },
      }),
      annotations: READ_ONLY,
      isOffered: hasHelp,
      answer: async ({ path = '', depth }, view) => (await load()).tree(view, 'callable', String(path), Number(depth)),
    },
    search(' Use tb_help on a result for its schemas.', true),
    search('', false),
    {
      wireName: 'tb_call',
      title: 'Call a tool',
      description:
        'Calls the tool at a path. Find it with tb_list_nodes, and read its input schema with tb_help first.',
      inputSchema: objectOf(
        {
          path: { type: 'string', description: 'The path of the tool, such as "billing/refund".' },
          arguments: { type: 'object', description: "The tool's arguments.", additionalProperties: true },
        },
        'path',
      ),
      annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
      isOffered: ({ catalog }) => catalog.registry.listing === 'compact',
    },
  ];
}
