// `POST /ROUTE/~round` is that route for a plain HTTP client which can answer questions and wants log messages.

import { type CallOutcome, type CallRequest, Unanswered } from '../call/call.js';
import { isLogLevel, isWanted } from '../call/log-messages.js';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import type { Route } from '../core/feature.js';
import { errorReply, type HttpBody, type HttpReply, type HttpRequest, jsonReply, parseBody } from '../core/http.js';
import { isInputRequired, type McpRequest, RpcError } from '../core/mcp.js';
import { runRound } from '../core/mcp-call.js';
import { GatewayError, notFound } from '../shared/errors.js';
import type { LogMessage } from '../shared/recipient.js';
import { checkArguments } from '../validation/index.js';
import { MAX_UNREAD_BYTES } from './mcp-messages.js';

const FIELDS = ['arguments', 'capabilities', 'logLevel', 'inputResponses', 'requestState'];

export async function serveRound(
  core: Core,
  request: HttpRequest,
  view: View,
  path: string,
  body: HttpBody,
): Promise<HttpReply> {
  const sent = checkArguments(parseBody(body), core.limits.maxArgumentDepth + 1);
  const { arguments: input = {}, capabilities = {}, logLevel, inputResponses, requestState } = sent;
  if (!Object.keys(sent).every((key) => FIELDS.includes(key)))
    throw new GatewayError('invalid_argument', `The body of a round takes only ${FIELDS.join(', ')}.`);
  if (logLevel !== undefined && !isLogLevel(logLevel))
    throw new GatewayError('invalid_argument', '`logLevel` must be a level of MCP, such as "debug" or "warning".');

  const logs: LogMessage[] = [];
  let logBytes = 0;
  const round: McpRequest = {
    params: { name: `POST ${path}`, arguments: input },
    meta: undefined,
    inputResponses,
    requestState,
    isModern: false,
    protocolVersion: undefined,
    clientCapabilities: () => capabilities,
    signal: request.signal,
    async log(message) {
      if (logLevel === undefined || !isWanted(message.level, logLevel) || logBytes >= MAX_UNREAD_BYTES) return;
      logBytes += JSON.stringify(message).length;
      logs.push(message);
    },
  };
  const serve = async ({ answers, capabilities, log }: CallRequest): Promise<CallOutcome<HttpReply>> => {
    try {
      return {
        result: await serveRoute(core, Object.assign(request, { round: { answers, capabilities, log } }), view, path, {
          parsed: input,
        }),
      };
    } catch (error) {
      if (error instanceof Unanswered) return error.questions;
      throw error;
    }
  };

  try {
    const reply = await runRound(core, view, round, serve);
    if (isInputRequired(reply))
      return jsonReply({ inputRequests: reply.inputRequests, requestState: reply.requestState, logs });
    return { ...reply, body: `{"result":${reply.body},"logs":${JSON.stringify(logs)}}` };
  } catch (thrown) {
    const error = thrown instanceof RpcError ? new GatewayError('invalid_argument', thrown.message) : thrown;
    if (!(error instanceof GatewayError)) throw error;
    const reply = errorReply(error, view.request.id);
    return { ...reply, body: JSON.stringify({ ...JSON.parse(reply.body as string), logs }) };
  }
}

function serveRoute(core: Core, request: HttpRequest, view: View, path: string, body: HttpBody): Promise<HttpReply> {
  for (const route of core.features.flatMap(({ routes }): readonly Route[] => routes ?? [])) {
    const match = route.method === 'POST' && route.for === 'callers' && route.pattern.exec(path);
    if (match) return route.serve(request, view, match[1] ?? '', body);
  }
  throw notFound(path);
}
