import type { CallOutcome, CallRequest } from '../../call/call.js';
import type { Projection } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import type { JsonObject } from '../../shared/json.js';
import { trimSlashes } from '../../shared/paths.js';
import type { Annotations, JsonSchema, RegistryTool } from '../../shared/registry.js';
import { toolResult } from '../../shared/results.js';
import { checkArguments, validateFlatInput } from '../../validation/validate.js';
import { type OperationsRequest, operate } from '../devices/index.js';
import { help, search, tree } from '../discovery/tree.js';

export type ListedTool = Pick<
  RegistryTool,
  'wireName' | 'title' | 'description' | 'inputSchema' | 'outputSchema' | 'annotations'
>;

/** One of the gateway's own tools, whose names start with `tb_`. */
interface ControlTool extends ListedTool {
  isOffered(projection: Projection): boolean | Promise<boolean>;
  /** Absent for `tb_call`, which hands the call on. */
  answer?(input: JsonObject, projection: Projection, core: Core): Promise<object>;
}

const READ_ONLY: Annotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

function objectOf(properties: Record<string, JsonSchema>, ...required: string[]): JsonSchema {
  return { type: 'object', properties, ...(required.length > 0 && { required }), additionalProperties: false };
}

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

const CONTROL_TOOLS: readonly ControlTool[] = [
  {
    wireName: 'tb_help',
    title: 'Help',
    description:
      'Explains one path in the tree of tools. For a tool: its wire name, schemas, hints and delivery. ' +
      'For a node: what is directly under it.',
    inputSchema: objectOf({ path: PATH }),
    annotations: READ_ONLY,
    isOffered: () => true,
    answer: ({ path = '' }, projection, core) => help(core, projection, 'callable', String(path)),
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
    isOffered: () => true,
    answer: ({ path = '', depth }, projection) => tree(projection, 'callable', String(path), Number(depth)),
  },
  {
    wireName: 'tb_search',
    title: 'Search tools',
    description: 'Finds tools by name and description, best match first. Use tb_help on a result for its schemas.',
    inputSchema: SEARCH_INPUT,
    annotations: READ_ONLY,
    isOffered: ({ index }) => index.registry.search,
    answer: ({ query, limit }, projection) => search(projection, 'callable', String(query), Number(limit)),
  },
  {
    wireName: 'tb_call',
    title: 'Call a tool',
    description: 'Calls the tool at a path. Find it with tb_list_nodes, and read its input schema with tb_help first.',
    inputSchema: objectOf(
      {
        path: { type: 'string', description: 'The path of the tool, such as "billing/refund".' },
        arguments: { type: 'object', description: "The tool's arguments.", additionalProperties: true },
      },
      'path',
    ),
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
    isOffered: ({ index }) => index.registry.listing === 'compact',
  },
  {
    wireName: 'tb_device_operations',
    title: 'Device operations',
    description: 'Gets, lists or cancels the operations that calls to devices have left in the mailbox.',
    inputSchema: objectOf(
      {
        action: { type: 'string', enum: ['get', 'list', 'cancel'] },
        operationId: { type: 'string', description: 'For get and cancel.' },
        cursor: { type: 'string', description: 'For list: the nextCursor of the page before.' },
      },
      'action',
    ),
    annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
    isOffered: async (projection) => (await projection.visible('callable')).hasDeviceTool,
    answer: (input, { caller }, core) => operate(core, caller, input as unknown as OperationsRequest),
  },
];

export async function offeredControlTools(projection: Projection): Promise<ControlTool[]> {
  const verdicts = await Promise.all(CONTROL_TOOLS.map((tool) => tool.isOffered(projection)));
  return CONTROL_TOOLS.filter((_, at) => verdicts[at]);
}

export async function findControlTool(projection: Projection, name: string): Promise<ControlTool | undefined> {
  const tool = CONTROL_TOOLS.find(({ wireName }) => wireName === name);
  return tool && (await tool.isOffered(projection)) ? tool : undefined;
}

export async function callControlTool(
  core: Core,
  projection: Projection,
  tool: ControlTool,
  request: CallRequest,
): Promise<CallOutcome> {
  const logged = (work: () => Promise<CallOutcome>): Promise<CallOutcome> =>
    core.pipeline.logged(projection, tool.wireName, request, work);
  let input: JsonObject;
  try {
    // One level more, for the arguments inside those of `tb_call`.
    input = validateFlatInput(tool.inputSchema, checkArguments(request.arguments, core.limits.maxArgumentDepth + 1));
  } catch (error) {
    return logged(() => Promise.reject(error));
  }
  const { answer } = tool;
  if (!answer) {
    return core.pipeline.call(projection, trimSlashes(String(input.path)), { ...request, arguments: input.arguments });
  }
  // Through JSON, which drops the properties that are undefined.
  return logged(async () => ({
    result: toolResult(JSON.parse(JSON.stringify(await answer(input, projection, core)))),
  }));
}
