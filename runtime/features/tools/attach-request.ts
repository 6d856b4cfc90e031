// One reading of a host's request, whichever line of the SDK received it.

import { toHeaders } from '../../core/http.js';
import type { McpRequest } from '../../core/mcp.js';
import type { Ask } from '../../core/mcp-rounds.js';
import { versionOfRequest } from '../../core/mcp-versions.js';
import type { Credentials } from '../../identity/authenticator.js';
import { isObject, type Json } from '../../shared/json.js';
import { MODERN_VERSION } from '../../shared/protocol.js';
import type { LogMessage, Question } from '../../shared/recipient.js';
import type { Attachment, SdkHandler, SdkServer } from './sdk-server.js';

const CLIENT_CAPABILITIES = 'io.modelcontextprotocol/clientCapabilities';

type Context = Parameters<SdkHandler>[1];

export interface HostRequest extends McpRequest {
  readonly ask: Ask;
  /** Absent on a transport that has no headers. */
  readonly credentials?: Credentials;
}

export function readRequest(
  attachment: Attachment,
  ...[{ params = {} }, context]: Parameters<SdkHandler>
): HostRequest {
  const { server } = attachment;
  const credentials = credentialsOf(context);
  const negotiated = server.getNegotiatedProtocolVersion?.() ?? attachment.protocolVersion;
  const isModern = negotiated !== undefined && negotiated >= MODERN_VERSION;
  const { id, signal, notify } =
    'mcpReq' in context
      ? context.mcpReq
      : { id: context.requestId, signal: context.signal, notify: context.sendNotification };
  const round = isModern && 'mcpReq' in context ? context.mcpReq : undefined;
  return {
    id,
    credentials,
    params,
    meta: isObject(params._meta) ? params._meta : undefined,
    inputResponses: round?.inputResponses,
    requestState: round?.requestState(),
    isModern,
    protocolVersion: negotiated ?? (credentials && versionOfRequest(credentials.header('mcp-protocol-version'))),
    clientCapabilities: () => (round ? round.envelope?.[CLIENT_CAPABILITIES] : server.getClientCapabilities()),
    log: (message) => log(server, context, message),
    ask: (question, options) =>
      'mcpReq' in context
        ? context.mcpReq.send(question, options)
        : askWithSdk(server, question, { ...options, relatedRequestId: id }),
    signal: () => signal,
    notifyProgress: (update) => notify({ method: 'notifications/progress', params: update }),
  };
}

/** The host's server keeps the client's level, and sends nothing unless it has declared `logging`. */
async function log(server: SdkServer, context: Context, params: LogMessage): Promise<void> {
  if ('mcpReq' in context) return context.mcpReq.log(params.level, params.data, params.logger);
  if (server._capabilities.logging && !server.isMessageIgnored?.(params.level, context.sessionId))
    await context.sendNotification({ method: 'notifications/message', params });
}

function askWithSdk(server: SdkServer, { method, params }: Question, options: object): Promise<Json> {
  if (method === 'roots/list') return server.listRoots(params, options);
  return method === 'elicitation/create' ? server.elicitInput(params, options) : server.createMessage(params, options);
}

function credentialsOf(context: Context): Credentials | undefined {
  if ('mcpReq' in context) {
    const request = context.http?.req;
    return request && { header: (name) => request.headers.get(name) ?? undefined, toRequest: () => request };
  }
  const { requestInfo } = context;
  return (
    requestInfo && {
      header: (name) => requestInfo.headers[name]?.toString(),
      toRequest: () => new Request(requestInfo.url ?? 'http://localhost/', { headers: toHeaders(requestInfo.headers) }),
    }
  );
}
