// As much of an MCP 2026-07-28 client as the console needs. Each request stands alone, so there is no session to keep.
import { createParser } from 'eventsource-parser';
import { type ErrorCode, GatewayError } from '../../../shared/errors.js';
import { isObject, type Json, type JsonObject, tryParseJson } from '../../../shared/json.js';
import { type Api, jsonOf, unanswered } from './api.js';

const VERSION = '2026-07-28';
const META = 'io.modelcontextprotocol/';
const INVALID_PARAMS = -32602;
const CODED_LINE =
  /^(not_found|permission_denied|invalid_argument|conflict|tool_error|unavailable|timeout|result_unknown|rate_limited|internal): (.*)$/s;

export const CLIENT_INFO = { name: 'toolwright-console', version: '1' };
export const APP_TYPE = 'text/html;profile=mcp-app';

const ENVELOPE = {
  [`${META}protocolVersion`]: VERSION,
  [`${META}clientInfo`]: CLIENT_INFO,
  [`${META}clientCapabilities`]: {
    elicitation: { form: {}, url: {} },
    sampling: {},
    roots: {},
    extensions: { [`${META}ui`]: { mimeTypes: [APP_TYPE] } },
  },
};

export interface McpRequest {
  readonly method: string;
  readonly params: JsonObject;
  readonly meta?: JsonObject;
  /** The values of the `Mcp-Param-*` headers, by the rest of their names. */
  readonly routing?: readonly (readonly [string, string])[];
  readonly signal?: AbortSignal;
  /** With this, the request asks for progress and for logs of every level. */
  onNotice?(method: string, params: JsonObject): void;
}

export async function askMcp<Result = JsonObject>(api: Api, request: McpRequest): Promise<Result> {
  const { method, params, meta, routing = [], signal, onNotice } = request;
  const name = params.name ?? params.uri;
  const _meta = { ...ENVELOPE, ...meta, ...(onNotice && { progressToken: 1, [`${META}logLevel`]: 'debug' }) };
  const response = await api.send('~mcp', {
    body: { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } },
    headers: {
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': VERSION,
      'mcp-method': method,
      ...(typeof name === 'string' && { 'mcp-name': headerValue(name) }),
      ...Object.fromEntries(routing.map(([header, value]) => [`mcp-param-${header}`, headerValue(value)])),
    },
    signal,
  });
  const isStream = response.headers.get('content-type')?.startsWith('text/event-stream');
  const reply = isStream ? await replyInStream(response, onNotice) : await jsonOf(response);
  if (!isObject(reply) || reply.jsonrpc !== '2.0') throw api.failureOf(response, reply);
  if (!isObject(reply.error)) return reply.result as Result;
  const message = String(reply.error.message);
  const isInvalid = reply.error.code === INVALID_PARAMS;
  throw errorOfLine(message) ?? (isInvalid ? new GatewayError('invalid_argument', message) : new Error(message));
}

/** Over MCP, a gateway's error is the text `code: message`, which may name a device operation. */
export function errorOfLine(line: string): GatewayError | undefined {
  const [, code, message = ''] = CODED_LINE.exec(line) ?? [];
  const operationId = /\bdop_[\da-f]+\b/.exec(message)?.[0];
  return code ? new GatewayError(code as ErrorCode, message, { operationId }) : undefined;
}

async function replyInStream({ body }: Response, onNotice: McpRequest['onNotice']): Promise<Json> {
  let reply: Json | undefined;
  const parser = createParser({
    onEvent({ data }) {
      const message = tryParseJson(data);
      if (!isObject(message)) return;
      if (typeof message.method !== 'string') reply = message;
      else if (isObject(message.params)) onNotice?.(message.method, message.params);
    },
  });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  while (reply === undefined) {
    const chunk = await reader?.read().catch(unanswered);
    parser.feed(chunk?.value ?? unanswered());
  }
  return reply;
}

/** A header holds only visible ASCII, so MCP wraps any other text in Base64. */
function headerValue(text: string): string {
  if (/^(?!=\?base64\?)[!-~]([ -~]*[!-~])?$/.test(text)) return text;
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  return `=?base64?${btoa(bytes.join(''))}?=`;
}
