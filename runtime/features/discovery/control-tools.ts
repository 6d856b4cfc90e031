import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { lazy } from '../../shared/lazy.js';
import { type ControlTool, objectOf, READ_ONLY } from '../tools/control-tools.js';

const load = lazy(() => import('./tree.js'));

const PATH = {
  type: 'string',
  description: 'A path such as "billing" or "billing/refund". Leave it out for the root.',
};

export const SEARCH_INPUT = objectOf(
  {
    query: { type: 'string', description: 'A few words for what you want to do.', minLength: 1, maxLength: 500 },
    limit: { type: 'integer', description: 'The most results to return.', minimum: 1, maximum: 100, default: 10 },
  },
  'query',
);

export function controlTools(core: Core): ControlTool[] {
  const hasHelp = ({ catalog }: View): boolean => catalog.registry.controlTools !== false;
  const search = (advice: string, withHelp: boolean): ControlTool => ({
    wireName: 'tb_search',
    title: 'Search tools',
    description: `Finds tools by name and description, best match first.${advice}`,
    inputSchema: SEARCH_INPUT,
    annotations: READ_ONLY,
    isOffered: (view) => view.catalog.registry.search && hasHelp(view) === withHelp,
    answer: async (input, view) => (await load()).search(view, 'offered', input),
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
      answer: async ({ path = '' }, view) => (await load()).help(core, view, 'offered', String(path)),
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
      answer: async ({ path = '', depth }, view) => (await load()).tree(view, 'offered', String(path), Number(depth)),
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
