// `POST /~mcp`. The SDK answers everything but the messages that make up nearly all traffic: those that are plainly
// well-formed and need no stream. They cost several times less without it.

import type { Entry } from '../catalog/catalog.js';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { type HttpBody, type HttpReply, type HttpRequest, JSON_HEADERS, jsonReply, parseBody } from '../core/http.js';
import {
  isInputRequired,
  type McpCapability,
  type McpMethod,
  type McpRequest,
  PRIVATE,
  RpcError,
} from '../core/mcp.js';
import { versionOfRequest } from '../core/mcp-versions.js';
import { isObject, type Json, type JsonObject } from '../shared/json.js';
import { lazy } from '../shared/lazy.js';
import {
  HEADER_MISMATCH,
  INVALID_PARAMS,
  MISSING_CAPABILITY,
  MODERN_VERSION,
  PARSE_ERROR,
} from '../shared/protocol.js';
import { type Exchange, withSession } from './mcp-exchange.js';
import { depthRefusal, dropNullArguments, idOf, isRequestId, serverInfo } from './mcp-messages.js';

const LEGACY_VERSIONS: readonly unknown[] = [undefined, '2025-11-25', '2025-06-18', '2025-03-26'];
const META = 'io.modelcontextprotocol/';

/** A stream keeps its request in memory for as long as it is open. */
const MAX_LISTEN_BYTES = 256 * 1024;

const loadSdk = lazy(() => import('./mcp-http-sdk.js'));

interface UsualMessage {
  readonly id: string | number;
  readonly params: JsonObject;
  readonly meta: JsonObject;
  readonly isModern: boolean;
  readonly protocolVersion: string;
}

export async function serveMcp(core: Core, request: HttpRequest, view: View, sent: HttpBody): Promise<HttpReply> {
  const body = tryParseBody(sent);
  if (body === undefined)
    return rpcErrorReply(view, null, new RpcError(PARSE_ERROR, 'The request body is not valid JSON.'), 400);
  if (isObject(body) && body.method === 'subscriptions/listen' && sizeOf(sent) > MAX_LISTEN_BYTES) {
    const message = `A request that opens a stream can have at most ${MAX_LISTEN_BYTES} bytes. Use several streams.`;
    return rpcErrorReply(view, idOf(body), new RpcError(INVALID_PARAMS, message), 200);
  }
  dropNullArguments(body);
  return withSession(core, view, request, body, (exchange) => serveMessage(core, view, request, body, exchange));
}

async function serveMessage(
  core: Core,
  view: View,
  request: HttpRequest,
  body: Json,
  exchange: Exchange,
): Promise<HttpReply> {
  const capabilities = await core.mcpCapabilities();
  const method = isObject(body) && methodOf(capabilities, body.method);
  if (method) {
    if (view.caller.token && isObject(body.params))
      await challengeForScope(core, view, await method.entryOf?.(view, body.params), request);
    const isModern = request.header('mcp-protocol-version') === MODERN_VERSION;
    const problem = isModern && isObject(body.params) && (await method.checkHeaders?.(view, body.params, request));
    if (problem) return rpcErrorReply(view, idOf(body), new RpcError(HEADER_MISMATCH, problem), 400);
    const message = asUsual(request, body);
    if (message && method.isUsual?.(message.params)) return answer(method, view, message, exchange);
  }
  const refusal = [body].flat().map(depthRefusal).find(Boolean);
  if (refusal) return rpcErrorReply(view, idOf(body), refusal, 400);
  return (await loadSdk()).serveWithSdk(core, view, request, body, exchange);
}

/** A step-up is an HTTP status, so it is decided before any answer can begin. */
async function challengeForScope(
  core: Core,
  view: View,
  entry: Entry | undefined,
  { signal }: HttpRequest,
): Promise<void> {
  if (!entry || view.caller.may('call', entry.path) || !(await view.sees(entry, 'offered'))) return;
  // The chain refuses the call with the challenge, and logs that.
  await core.chain.call(view, entry.kind, entry.path, { via: 'mcp', arguments: undefined, signal, answers: {} });
}

function tryParseBody(body: HttpBody): Json | undefined {
  try {
    return parseBody(body);
  } catch {
    return undefined;
  }
}

function sizeOf(body: HttpBody): number {
  return 'parsed' in body ? JSON.stringify(body.parsed).length : body.length;
}

function methodOf(capabilities: readonly McpCapability[], name: Json | undefined): McpMethod | undefined {
  if (typeof name !== 'string') return undefined;
  return capabilities.find(({ methods }) => Object.hasOwn(methods, name))?.methods[name];
}

/** Undefined for anything in the least unusual, so that the SDK words every protocol error. */
function asUsual(request: HttpRequest, body: JsonObject): UsualMessage | undefined {
  if (!/^application\/json(;\s*charset=utf-8)?$/i.test(request.header('content-type') ?? '')) return;
  const { jsonrpc, id, method, params = {} } = body;
  if (jsonrpc !== '2.0' || !isRequestId(id) || !isObject(params)) return;
  if (Object.keys(body).length !== (body.params ? 4 : 3)) return;
  const { _meta: meta = {}, name } = params;
  if (!isObject(meta) || meta.progressToken !== undefined) return;

  const version = request.header('mcp-protocol-version');
  const isModern = version === MODERN_VERSION;
  const isWellFormed = isModern
    ? hasEnvelope(meta) && request.header('mcp-method') === method && request.header('mcp-name') === name
    : LEGACY_VERSIONS.includes(version) && !Object.keys(meta).some((key) => key.startsWith(META));
  return isWellFormed ? { id, params, meta, isModern, protocolVersion: versionOfRequest(version) } : undefined;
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

async function answer(
  method: McpMethod,
  view: View,
  message: UsualMessage,
  { signal, line }: Exchange,
): Promise<HttpReply> {
  const { id, params, meta, isModern, protocolVersion } = message;
  const fields = isModern && {
    resultType: 'complete',
    _meta: { [`${META}serverInfo`]: serverInfo(view.catalog.registry) },
    ...(method.hasCacheHints && PRIVATE),
  };
  try {
    if (method.serialised) {
      const opening = JSON.stringify({ jsonrpc: '2.0', id, result: fields || {} }).slice(0, -2) + (fields ? ',' : '');
      const body = [Buffer.from(opening), ...(await method.serialised(view, message)), Buffer.from('}}')];
      return { status: 200, headers: JSON_HEADERS, body };
    }
    const request: McpRequest = {
      id,
      params,
      meta,
      isModern,
      protocolVersion,
      signal,
      clientCapabilities: async () => (isModern ? meta[`${META}clientCapabilities`] : (await line?.())?.capabilities),
      // From 2026-07-28 on, a request that wants logs says so, and is not a usual one.
      log: isModern || !line ? undefined : async (entry) => (await line())?.log(entry),
    };
    let result = await method.answer(view, request);
    if (line && !isModern && isInputRequired(result))
      result = (await (await line())?.finish(method, request, result)) ?? result;
    const _meta = fields && { ...(result as { _meta?: object })._meta, ...fields._meta };
    return jsonReply({ jsonrpc: '2.0', id, result: fields ? { ...fields, ...result, _meta } : result });
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    return rpcErrorReply(view, id, error, error.code === MISSING_CAPABILITY ? 400 : 200);
  }
}

function rpcErrorReply(
  view: View,
  id: UsualMessage['id'] | null,
  { code, message, data }: RpcError,
  status: number,
): HttpReply {
  return jsonReply(
    { jsonrpc: '2.0', id, error: { code, message, data: data ?? { requestId: view.request.id } } },
    status,
  );
}
