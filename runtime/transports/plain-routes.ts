import type { Projection } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import { type HttpReply, type HttpRequest, jsonReply } from '../core/http.js';
import { operate } from '../features/devices/index.js';
import { describeGateway, help, search, tree } from '../features/discovery/tree.js';
import { SEARCH_INPUT } from '../features/tools/control-tools.js';
import type { ToolResult } from '../providers/provider.js';
import { GatewayError, messageOf } from '../shared/errors.js';
import type { JsonObject } from '../shared/json.js';
import { plainResult } from '../shared/results.js';
import { checkArguments, validateFlatInput } from '../validation/validate.js';

export interface RouteContext {
  readonly core: Core;
  readonly request: HttpRequest;
  readonly projection: Projection;
  /** What the route's pattern captured, or nothing. */
  readonly parameter: string;
}

/** A device's result is not an argument, so it may nest as deep as can safely be walked. */
const MAX_RESULT_DEPTH = 1000;

const CANNOT_ASK = 'This tool needs to ask the user a question, which plain HTTP cannot do. Call it over MCP.';

export async function callRoute(context: RouteContext): Promise<HttpReply> {
  const { core, request, projection, parameter } = context;
  const outcome = await core.pipeline.call(projection, parameter, {
    via: 'http',
    arguments: await readJson(context),
    signal: request.signal,
    answers: CANNOT_ASK,
    idempotencyKey: request.header('idempotency-key'),
    ttlSeconds: numberIfDigits(queryValue(request, 'ttlSeconds')),
  });
  if ('questions' in outcome) throw new GatewayError('tool_error', CANNOT_ASK);
  if (outcome.result.isError) throw new GatewayError('tool_error', errorText(outcome.result));
  return jsonReply(plainResult(outcome.result), outcome.isQueued ? 202 : 200);
}

function errorText({ content }: ToolResult): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n') || 'The tool failed.';
}

export async function helpRoute({ core, projection, parameter }: RouteContext): Promise<HttpReply> {
  return jsonReply(await help(core, projection, 'readable', parameter));
}

export async function treeRoute({ request, projection, parameter }: RouteContext): Promise<HttpReply> {
  const depth = numberIfDigits(queryValue(request, 'depth')) ?? Number.POSITIVE_INFINITY;
  if (typeof depth !== 'number' || depth < 1) {
    throw new GatewayError('invalid_argument', '`depth` must be a whole number, at least 1.');
  }
  return jsonReply(await tree(projection, 'readable', parameter, depth));
}

export async function describeRoute({ projection }: RouteContext): Promise<HttpReply> {
  return jsonReply(await describeGateway(projection));
}

export async function searchRoute(context: RouteContext): Promise<HttpReply> {
  const { projection } = context;
  if (!projection.index.registry.search) {
    throw new GatewayError('not_found', 'Search is off. Turn it on with `search: true` in toolwright.config.yml.');
  }
  const { query, limit } = validateFlatInput(SEARCH_INPUT, await readObject(context));
  return jsonReply(await search(projection, 'readable', String(query), Number(limit)));
}

export function operationsRoute(action: 'get' | 'list' | 'cancel'): (context: RouteContext) => Promise<HttpReply> {
  return async ({ core, request, projection, parameter }) => {
    const cursor = queryValue(request, 'cursor');
    return jsonReply(await operate(core, projection.caller, { action, operationId: parameter, cursor }));
  };
}

export async function deviceRoute(context: RouteContext): Promise<HttpReply> {
  const { core, request, projection, parameter } = context;
  const body = checkArguments(await readJson(context), MAX_RESULT_DEPTH);
  const mailbox = await core.backends.mailbox();
  return jsonReply(await mailbox.serveDevice(projection.caller, parameter, body, request.signal()));
}

async function readObject(context: RouteContext): Promise<JsonObject> {
  return checkArguments(await readJson(context), context.core.limits.maxArgumentDepth);
}

async function readJson({ core, request }: RouteContext): Promise<unknown> {
  const text = await request.text(core.limits.maxBodyBytes);
  try {
    return text.trim() === '' ? undefined : JSON.parse(text);
  } catch (error) {
    throw new GatewayError('invalid_argument', `The request body is not valid JSON: ${messageOf(error)}.`);
  }
}

function queryValue({ query }: HttpRequest, name: string): string | undefined {
  return query === '' ? undefined : (new URLSearchParams(query).get(name) ?? undefined);
}

/** Other text is left as it is, for whoever checks the value to refuse. */
function numberIfDigits(text: string | undefined): number | string | undefined {
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : text;
}
