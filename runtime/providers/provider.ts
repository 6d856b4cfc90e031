import type { HandlerGateway } from '../authoring/client-gateway.js';
import type { Caller } from '../identity/caller.js';
import type { JsonObject } from '../shared/json.js';
import type { RegistryTool } from '../shared/registry.js';
import type { TraceContext } from '../shared/tracing.js';

/** A call that has passed access and validation. */
export interface ToolCall
  extends Pick<HandlerGateway, 'account' | 'progress' | 'elicit' | 'sample' | 'roots' | 'log' | 'resourceUpdated'> {
  readonly entry: RegistryTool;
  /** With defaults filled in, and without the delivery argument. */
  readonly input: JsonObject;
  readonly caller: Caller;
  readonly requestId?: string;
  readonly trace?: TraceContext;
  readonly context?: unknown;
  readonly request?: { readonly meta?: unknown };
  /** The caller's cancellation. The chain times a local handler; any other provider enforces `timeoutMs` itself. */
  readonly signal: AbortSignal;
}
