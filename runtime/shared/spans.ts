// Import this only once `isTracing` says so, since it loads a package.
import {
  type Attributes,
  context,
  type ProxyTracerProvider,
  propagation,
  ROOT_CONTEXT,
  type Span,
  type SpanKind,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';
import type { TraceContext } from './tracing.js';

export { SpanKind } from '@opentelemetry/api';

export interface SpanSetup {
  readonly name: string;
  readonly kind: SpanKind;
  readonly attributes: Attributes;
  /** Reads the context that came in the message itself. That is the parent, and the transport's becomes a link. */
  readonly message?: (field: string) => unknown;
  readonly header?: (field: string) => unknown;
}

export async function inSpan<Result>(setup: SpanSetup, work: (span: Span) => Promise<Result>): Promise<Result> {
  const { name, kind, attributes, message, header } = setup;
  // Where the HTTP server is instrumented, it has read the headers already.
  const ofTransport = trace.getActiveSpan() ? context.active() : extract(context.active(), header);
  const sender = trace.getSpanContext(extract(ROOT_CONTEXT, message));
  const carrier = sender && trace.getSpanContext(ofTransport);
  const options = { kind, attributes, links: carrier ? [{ context: carrier }] : [] };
  return trace.getTracer('toolwright').startActiveSpan(name, options, extract(ofTransport, message), async (span) => {
    try {
      return await work(span);
    } finally {
      span.end();
    }
  });
}

function extract(base: typeof ROOT_CONTEXT, read: SpanSetup['message']): typeof ROOT_CONTEXT {
  if (!read) return base;
  const fields = propagation.fields().map((field) => [field, read(field)]);
  return propagation.extract(base, Object.fromEntries(fields.filter(([, value]) => typeof value === 'string')));
}

/** It has no description, since an error's message may quote arguments. */
export function markFailed(span: Span, type: string): void {
  span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR });
}

/** What makes the receiver's span a child of the active one. */
export function contextToSend({ withBaggage }: { withBaggage: boolean }): TraceContext {
  const carrier = {};
  propagation.inject(withBaggage ? context.active() : propagation.deleteBaggage(context.active()), carrier);
  return carrier;
}

/** The API has no way to flush, but the SDK's providers do. */
export async function flush(): Promise<void> {
  const provider = (trace.getTracerProvider() as ProxyTracerProvider).getDelegate();
  await (provider as { forceFlush?(): Promise<void> }).forceFlush?.();
}

export function toolAttributes(name: string): Attributes {
  return { 'mcp.method.name': 'tools/call', 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name };
}
