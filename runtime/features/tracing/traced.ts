// The gateway's spans, by OpenTelemetry's conventions for MCP. They hold no argument, result or error message.

import { hasSubscribers } from 'node:diagnostics_channel';
import { type Attributes, type Span, trace } from '@opentelemetry/api';
import type { Call, CallOutcome } from '../../call/call.js';
import { nameOfFailure, nameOfOutcome } from '../../call/steps.js';
import type { View } from '../../catalog/view.js';
import { type McpMessage, RpcError } from '../../core/mcp.js';
import { asGatewayError, shorten } from '../../shared/errors.js';
import { getOwn } from '../../shared/json.js';
import { withoutSecrets } from '../../shared/log.js';
import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  PARSE_ERROR,
  RESOURCE_NOT_FOUND,
} from '../../shared/protocol.js';
import { contextToSend, inSpan, markFailed, SpanKind, type SpanSetup, toolAttributes } from '../../shared/spans.js';
import { isControlName } from '../tools/control-names.js';
import type { ToolEntry } from '../tools/entry.js';

type Next = () => Promise<CallOutcome>;

/** The conventions do not count these as errors of a server. */
const CALLERS_MISTAKES = new Set([PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS, RESOURCE_NOT_FOUND]);

/** The MCP method that a call over plain HTTP stands for, by its action or else by the kind of its entry. */
const METHODS: Readonly<Record<string, string>> = {
  tool: 'tools/call',
  resource: 'resources/read',
  prompt: 'prompts/get',
  list: 'resources/list',
  complete: 'completion/complete',
};

export const STEPS = { log: traceCall, provider: traceRemoteCall };

export function traceMcp<Result>(
  { view, method, request }: McpMessage,
  answer: () => Promise<Result>,
): Promise<Result> {
  const { name, uri } = request?.params ?? {};
  // A name that a caller made up would give a span name of its own.
  const isKnown = typeof name === 'string' && (view.catalog.byWireName.has(name) || isControlName(name));
  const setup = serverSpan(view, method, isKnown ? name : undefined, {
    'jsonrpc.request.id': request?.id === undefined ? undefined : shorten(String(request.id), 200),
    'mcp.protocol.version': request?.protocolVersion,
    'mcp.resource.uri': typeof uri === 'string' ? withoutSecrets(shorten(uri, 500)) : undefined,
  });
  return inSpan({ ...setup, message: (field) => request?.meta?.[field] }, async (span) => {
    try {
      const result = await answer();
      if ((result as { isError?: boolean }).isError) markFailed(span, 'tool_error');
      return result;
    } catch (error) {
      const code = error instanceof RpcError ? error.code : INTERNAL_ERROR;
      span.setAttribute('rpc.response.status_code', `${code}`);
      if (!CALLERS_MISTAKES.has(code)) markFailed(span, `${code}`);
      throw error;
    }
  });
}

/** An MCP request has its span already. One over plain HTTP gets the same here, so that one query finds both. */
function traceCall(call: Call, next: Next): Promise<CallOutcome> {
  const { view, path, request } = call;
  if (request.via === 'mcp') return noteOutcome(request.action ? undefined : trace.getActiveSpan(), call, next);
  const entry = view.catalog.byPath.get(path);
  const setup = serverSpan(view, entry && getOwn(METHODS, request.action ?? entry.kind), entry?.wireName);
  return inSpan(setup, (span) =>
    noteOutcome(span, call, next, (outcome) => outcome !== 'not_found' && markFailed(span, outcome)),
  );
}

function serverSpan({ request }: View, method?: string, name?: string, more?: Attributes): SpanSetup {
  const named =
    name !== undefined &&
    ((method === 'tools/call' && toolAttributes(name)) || (method === 'prompts/get' && { 'gen_ai.prompt.name': name }));
  const { credentials, transport, id } = request;
  return {
    name: named ? `${method} ${name}` : (method ?? 'call'),
    kind: SpanKind.SERVER,
    attributes: {
      'mcp.method.name': method,
      ...named,
      ...more,
      'network.transport': credentials ? 'tcp' : transport === 'stdio' ? 'pipe' : undefined,
      'toolwright.request.id': id,
    },
    header: (field) => credentials?.header(field),
  };
}

async function noteOutcome(
  span: Span | undefined,
  call: Call,
  next: Next,
  onFailure?: (outcome: string) => unknown,
): Promise<CallOutcome> {
  const note = (outcome: string, hasFailed: boolean): void => {
    span?.setAttributes({
      'toolwright.path': call.view.catalog.byPath.get(call.path)?.path,
      'toolwright.via': call.request.via,
      'toolwright.outcome': outcome,
      'toolwright.operation.id': call.operationId,
    });
    if (hasFailed) onFailure?.(outcome);
  };
  try {
    const outcome = await next();
    const name = nameOfOutcome(outcome);
    note(name, name === 'tool_error');
    return outcome;
  } catch (error) {
    note(nameOfFailure(call, asGatewayError(error)), true);
    throw error;
  }
}

/** A call that leaves the process gets a span of its own, whose context the provider sends along. */
function traceRemoteCall(call: Call<ToolEntry>, next: Next): Promise<CallOutcome> {
  const { kind } = call.entry.provider;
  return inSpan({ ...remoteSpan(call.entry), kind: SpanKind.CLIENT }, (span) => {
    // Instrumentation of `fetch` appends a `traceparent` of its own, and a receiver drops a header that comes twice.
    const isSentForUs = kind === 'http' && hasSubscribers('undici:request:create');
    // Baggage is the caller's own text, which is neither for a third party's API nor for the store.
    if (!isSentForUs) call.trace = contextToSend({ withBaggage: kind === 'upstream' });
    return noteOutcome(span, call, next, (outcome) => markFailed(span, outcome));
  });
}

function remoteSpan({ provider, wireName }: ToolEntry): Pick<SpanSetup, 'name' | 'attributes'> {
  // Without the URL, which may hold a credential.
  if (provider.kind === 'http')
    return { name: provider.method, attributes: { 'http.request.method': provider.method } };
  const name = provider.kind === 'upstream' ? provider.remoteName : wireName;
  const attributes = {
    ...toolAttributes(name),
    'toolwright.upstream': provider.kind === 'upstream' ? provider.upstream : undefined,
    'toolwright.device': provider.kind === 'device' ? provider.device : undefined,
  };
  return { name: `tools/call ${name}`, attributes };
}
