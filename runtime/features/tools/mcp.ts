// `tools/list` and `tools/call`, as every MCP transport serves them.

import type { CallOutcome, CallRequest } from '../../call/call.js';
import type { Catalog, Selection } from '../../catalog/catalog.js';
import type { View } from '../../catalog/view.js';
import type { Core } from '../../core/core.js';
import { versionOfList } from '../../core/list-version.js';
import { type InputRequired, type McpCapability, type McpMethod, type McpRequest, RpcError } from '../../core/mcp.js';
import { callRequest, runRound } from '../../core/mcp-call.js';
import { contentFor } from '../../core/mcp-versions.js';
import { asGatewayError, errorLine, notFound, shorten } from '../../shared/errors.js';
import { isObject, type JsonObject } from '../../shared/json.js';
import { memoise } from '../../shared/lazy.js';
import { trimSlashes } from '../../shared/paths.js';
import { INVALID_PARAMS } from '../../shared/protocol.js';
import { type ToolResult, toolResult } from '../../shared/results.js';
import { checkArguments, loadValidation } from '../../validation/index.js';
import { listedIn } from './control-listing.js';
import type { ControlTool, ListedTool } from './control-tools.js';
import { isTool, type ToolEntry } from './entry.js';
import { checkHeaderArguments } from './header-arguments.js';

const NO_ENTRIES: Selection = [];

/** A tool's JSON, with a comma after it. */
const serialise = memoise((tool: ListedTool) => Buffer.from(`${JSON.stringify(listing(tool))},`));
// Weakly held, since each can be megabytes and every key may see a different one.
const serialisedSelections = new WeakMap<Selection, WeakRef<Uint8Array>>();
const versionOfSelection = memoise((selection: Selection) => versionOfList(serialiseAll(selection)));

export interface ToolsCapability extends McpCapability {
  readonly methods: {
    'tools/list': Omit<McpMethod, 'answer'> & { answer(view: View, request: McpRequest): Promise<{ tools: object[] }> };
    'tools/call': McpMethod;
  };
  /** Undefined for a name that this caller cannot call. */
  find(view: View, name: string): Promise<ToolEntry | ControlTool | undefined>;
}

export function toolsCapability(core: Core, controlTools: readonly ControlTool[]): ToolsCapability {
  const controlToolsOf = memoise(({ registry }: Catalog) =>
    controlTools.map((tool) => listedIn(registry.schemaSubset, tool)),
  );
  const listed = async (view: View): Promise<[Selection, ControlTool[]]> => {
    const selection = view.catalog.registry.listing === 'compact' ? NO_ENTRIES : await view.visible('offered');
    const verdicts = await Promise.all(controlTools.map((tool) => tool.isOffered?.(view) ?? true));
    return [selection, controlToolsOf(view.catalog).filter((_, at) => verdicts[at])];
  };
  const find = async (view: View, name: string): Promise<ToolEntry | ControlTool | undefined> => {
    const entry = view.catalog.byWireName.get(name);
    if (isTool(entry)) return (await view.sees(entry, 'offered')) ? entry : undefined;
    for (const control of controlTools.filter(({ wireName }) => wireName === name)) {
      if (((await control.isOffered?.(view)) ?? true) || (await control.answersUnlisted?.(view))) return control;
    }
    return undefined;
  };

  const list: ToolsCapability['methods']['tools/list'] = {
    hasCacheHints: true,
    isUsual: (params) => hasOnly(params, '_meta'),
    async answer(view) {
      const [selection, control] = await listed(view);
      return { tools: [...selection.filter(isTool), ...control].map(listing) };
    },
    async serialised(view) {
      const [selection, control] = await listed(view);
      const tools = [serialiseAll(selection), ...control.map(serialise)];
      // No comma may follow the last tool.
      const last = (tools.pop() as Uint8Array).subarray(0, -1);
      return [Buffer.from('"tools":['), ...tools, last, Buffer.from(']')];
    },
  };

  const call: ToolsCapability['methods']['tools/call'] = {
    failed,
    isUsual: (params) =>
      typeof params.name === 'string' &&
      (params.arguments === undefined || isObject(params.arguments)) &&
      hasOnly(params, '_meta', 'name', 'arguments'),
    async entryOf(view, { name, arguments: input }) {
      const path = name === 'tb_call' && isObject(input) && (await find(view, name)) && input.path;
      const { byPath, byWireName } = view.catalog;
      const entry = typeof path === 'string' ? byPath.get(trimSlashes(path)) : byWireName.get(name as string);
      return isTool(entry) ? entry : undefined;
    },
    async checkHeaders(view, params, request) {
      const tool = view.catalog.byWireName.get(params.name as string);
      // Only for a tool that the caller sees, or the refusal would show that it exists.
      const isChecked = isTool(tool) && tool.headerArguments && (await view.sees(tool, 'offered'));
      return isChecked ? checkHeaderArguments(tool, params.arguments, request) : undefined;
    },
    async answer(view, request) {
      const name = String(request.params.name);
      const tool = await find(view, name);
      if (tool) {
        const result = await callTool(core, view, tool, request);
        return 'content' in result
          ? { ...result, content: contentFor(request.protocolVersion, result.content) }
          : result;
      }
      const path = view.catalog.byWireName.get(name)?.path ?? name;
      // Through the chain for the sake of its log line.
      await core.chain.answer(view, path, callRequest(request), () => Promise.reject(notFound(path))).catch(() => {});
      throw new RpcError(INVALID_PARAMS, `Unknown tool: ${shorten(name, 200)}`);
    },
  };
  const versionOf = async (view: View): Promise<string> => {
    const [selection, control] = await listed(view);
    return versionOfList(versionOfSelection(selection), ...control.map(serialise));
  };
  return { name: 'tools', methods: { 'tools/list': list, 'tools/call': call }, find, versionOf };
}

function hasOnly(params: JsonObject, ...keys: string[]): boolean {
  return Object.keys(params).every((key) => keys.includes(key));
}

function listing(tool: ListedTool): object {
  const { wireName, title, description, inputSchema, listedSchema, outputSchema, annotations, icons, _meta } = tool;
  return {
    name: wireName,
    ...(title !== undefined && { title }),
    description,
    inputSchema: listedSchema ?? inputSchema,
    ...(outputSchema && { outputSchema }),
    annotations,
    ...(icons && { icons }),
    ...(_meta && { _meta }),
  };
}

function serialiseAll(selection: Selection): Uint8Array {
  let bytes = serialisedSelections.get(selection)?.deref();
  if (!bytes) {
    bytes = Buffer.concat(selection.filter(isTool).map(serialise));
    serialisedSelections.set(selection, new WeakRef(bytes));
  }
  return bytes;
}

/** A failed call is a result with `isError`. */
async function callTool(
  core: Core,
  view: View,
  tool: ToolEntry | ControlTool,
  request: McpRequest,
): Promise<ToolResult | InputRequired> {
  try {
    return await runRound(core, view, request, (round) =>
      'path' in tool
        ? core.chain.call<ToolResult>(view, 'tool', tool.path, round)
        : callControl(core, view, tool, round),
    );
  } catch (error) {
    if (error instanceof RpcError) throw error;
    return failed(error);
  }
}

function failed(thrown: unknown): ToolResult {
  const error = asGatewayError(thrown);
  const { retryAfterSeconds } = error;
  return {
    content: [{ type: 'text', text: errorLine(error) }],
    isError: true,
    ...(retryAfterSeconds && { _meta: { 'toolwright/retryAfterSeconds': retryAfterSeconds } }),
  };
}

async function callControl(
  { chain, limits }: Core,
  view: View,
  { wireName, inputSchema, answer }: ControlTool,
  request: CallRequest,
): Promise<CallOutcome<ToolResult>> {
  const { validateFlatInput } = await loadValidation();
  let input: JsonObject;
  try {
    // One level more, for the arguments inside those of `tb_call`.
    input = validateFlatInput(inputSchema, checkArguments(request.arguments, limits.maxArgumentDepth + 1));
  } catch (error) {
    return chain.answer(view, wireName, request, () => Promise.reject(error));
  }
  if (!answer) {
    const path = trimSlashes(String(input.path));
    if (view.catalog.byPath.get(path)?.isAppOnly)
      return chain.answer(view, path, request, () => Promise.reject(notFound(path)));
    return chain.call(view, 'tool', path, { ...request, arguments: input.arguments });
  }
  // Through JSON, which drops the properties that are undefined.
  return chain.answer(view, wireName, request, async () => ({
    result: toolResult(JSON.parse(JSON.stringify(await answer(input, view)))),
  }));
}
