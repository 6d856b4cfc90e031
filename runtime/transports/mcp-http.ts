// `POST /~mcp`. The SDK answers everything but the two messages that make up nearly all traffic: a well-formed
// `tools/list`, and a well-formed `tools/call` that needs no stream. Those cost several times less without it.

import type { Selection } from '../catalog/catalog.js';
import type { Projection } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { type HttpReply, type HttpRequest, JSON_HEADERS, jsonReply } from '../core/http.js';
import type { ListedTool } from '../features/tools/control-tools.js';
import { checkHeaderArguments } from '../features/tools/header-arguments.js';
import {
  callTool,
  dropNullArguments,
  listedTools,
  listing,
  MISSING_CAPABILITY,
  RpcError,
  serverInfo,
} from '../features/tools/mcp.js';
import { isObject, type Json, type JsonObject } from '../shared/json.js';

const MODERN_VERSION = '2026-07-28';
const LEGACY_VERSIONS: readonly unknown[] = [undefined, '2025-11-25', '2025-06-18', '2025-03-26'];
const META = 'io.modelcontextprotocol/';
const PARSE_ERROR = -32700;
const HEADER_MISMATCH = -32020;

interface Common {
  readonly id: string | number;
  readonly method: 'tools/list' | 'tools/call';
  readonly params: JsonObject;
  readonly meta: JsonObject;
  readonly isModern: boolean;
}

export async function serveMcp(core: Core, projection: Projection, request: HttpRequest): Promise<HttpReply> {
  const text = await request.text(core.limits.maxBodyBytes);
  let body: Json;
  try {
    body = JSON.parse(text);
  } catch {
    return rpcErrorReply(null, new RpcError(PARSE_ERROR, 'The request body is not valid JSON.'), 400);
  }
  dropNullArguments(body);
  const refusal = await refuseHeaderArguments(projection, request, body);
  if (refusal) return refusal;
  const common = asCommon(request, body);
  if (!common) return (await import('./mcp-http-sdk.js')).serveWithSdk(core, projection, request, body);
  return common.method === 'tools/list' ? list(projection, common) : call(core, projection, request, common);
}

async function refuseHeaderArguments(
  projection: Projection,
  request: HttpRequest,
  body: Json,
): Promise<HttpReply | undefined> {
  if (!isObject(body) || body.method !== 'tools/call' || !isObject(body.params)) return undefined;
  const tool = projection.index.byWireName.get(body.params.name as string);
  if (!tool?.headerArguments || request.header('mcp-protocol-version') !== MODERN_VERSION) return undefined;
  // Only for a tool that the caller sees, or the refusal would show that it exists.
  const problem =
    (await projection.sees(tool, 'callable')) && checkHeaderArguments(tool, body.params.arguments, request);
  const id = isRequestId(body.id) ? body.id : null;
  return problem ? rpcErrorReply(id, new RpcError(HEADER_MISMATCH, problem), 400) : undefined;
}

/** Undefined for anything in the least unusual, so that the SDK words every protocol error. */
function asCommon(request: HttpRequest, body: Json): Common | undefined {
  if (!isObject(body) || !/^application\/json(;\s*charset=utf-8)?$/i.test(request.header('content-type') ?? '')) return;
  const { jsonrpc, id, method, params = {} } = body;
  if (jsonrpc !== '2.0' || !isRequestId(id) || !isObject(params)) return;
  if (Object.keys(body).length !== (body.params ? 4 : 3)) return;
  const { _meta: meta = {}, name, arguments: given = {} } = params;
  if (!isObject(meta) || meta.progressToken !== undefined) return;
  if (method === 'tools/call' ? typeof name !== 'string' || !isObject(given) : method !== 'tools/list') return;
  if (!Object.keys(params).every((key) => key === '_meta' || key === 'name' || key === 'arguments')) return;

  const version = request.header('mcp-protocol-version');
  const isModern = version === MODERN_VERSION;
  const isWellFormed = isModern
    ? hasEnvelope(meta) && request.header('mcp-method') === method && request.header('mcp-name') === name
    : LEGACY_VERSIONS.includes(version) && !Object.keys(meta).some((key) => key.startsWith(META));
  return isWellFormed ? { id, method: method as Common['method'], params, meta, isModern } : undefined;
}

function isRequestId(id: unknown): id is string | number {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

function hasEnvelope(meta: JsonObject): boolean {
  const client = meta[`${META}clientInfo`];
  const capabilities = meta[`${META}clientCapabilities`];
  return (
    meta[`${META}protocolVersion`] === MODERN_VERSION &&
    meta[`${META}logLevel`] === undefined &&
    isObject(capabilities) &&
    Object.values(capabilities).every(isObject) &&
    (client === undefined ||
      (isObject(client) && typeof client.name === 'string' && typeof client.version === 'string'))
  );
}

async function call(core: Core, projection: Projection, request: HttpRequest, common: Common): Promise<HttpReply> {
  const { id, params, meta, isModern } = common;
  try {
    const result = await callTool(core, projection, {
      name: params.name as string,
      arguments: params.arguments,
      meta,
      isModern,
      clientCapabilities: meta[`${META}clientCapabilities`],
      signal: request.signal,
    });
    return jsonReply({ jsonrpc: '2.0', id, result: isModern ? { ...modernFields(projection), ...result } : result });
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    return rpcErrorReply(id, error, error.code === MISSING_CAPABILITY ? 400 : 200);
  }
}

function modernFields({ index }: Projection): object {
  return { resultType: 'complete', _meta: { [`${META}serverInfo`]: serverInfo(index.registry) } };
}

function rpcErrorReply(id: Common['id'] | null, { code, message, data }: RpcError, status: number): HttpReply {
  return jsonReply({ jsonrpc: '2.0', id, error: { code, message, data } }, status);
}

const serialisedTools = new WeakMap<ListedTool, string>();
// Weakly held, since each can be megabytes and every key may see a different one.
const serialisedSelections = new WeakMap<Selection, WeakRef<Uint8Array>>();

function serialise(tool: ListedTool): string {
  const text = serialisedTools.get(tool) ?? JSON.stringify(listing(tool));
  serialisedTools.set(tool, text);
  return text;
}

async function list(projection: Projection, { id, isModern }: Common): Promise<HttpReply> {
  const { control, selection } = await listedTools(projection);
  let tools = serialisedSelections.get(selection)?.deref();
  if (!tools) {
    tools = Buffer.from(selection.tools.map((tool) => `${serialise(tool)},`).join(''));
    serialisedSelections.set(selection, new WeakRef(tools));
  }
  const fields = isModern ? { ...modernFields(projection), ttlMs: 0, cacheScope: 'private' } : {};
  const empty = JSON.stringify({ jsonrpc: '2.0', id, result: { ...fields, tools: [] } });
  const closing = ']}}';
  // There is always a control tool to follow the last comma.
  const tail = control.map(serialise).join(',') + closing;
  return {
    status: 200,
    headers: JSON_HEADERS,
    body: [Buffer.from(empty.slice(0, -closing.length)), tools, Buffer.from(tail)],
  };
}
