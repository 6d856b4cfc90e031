import { type ErrorBody, GatewayError } from '../errors.js';
import type { Caller } from '../gateway/caller.js';
import type { Json, JsonObject } from '../json.js';
import type { Log } from '../log.js';
import type { ToolCall, ToolResult } from '../providers/provider.js';
import type { DeliveryChoice, RegistryTool } from '../registry.js';
import type { Store } from '../store/store.js';

export type OperationState =
  'queued' | 'claimed' | 'succeeded' | 'failed' | 'rejected' | 'result_unknown' | 'cancelled' | 'expired';

export interface Operation {
  operationId: string;
  path: string;
  state: OperationState;
  result?: Json;
  error?: ErrorBody;
}

export interface DeviceCall extends ToolCall {
  /** Already checked against `tool.delivery`; `realtime` where the caller made no choice. */
  readonly delivery: DeliveryChoice;
  /** As the caller sent them: the mailbox validates both. */
  readonly idempotencyKey?: unknown;
  readonly ttlSeconds?: unknown;
}

export type DeviceOutcome =
  | { readonly delivery: 'realtime'; readonly result: ToolResult }
  | { readonly delivery: 'mailbox'; readonly operation: Operation };

export interface MailboxOptions {
  readonly store: Store;
  /** Looks in the registry that is being served now. */
  readonly toolAt: (path: string) => RegistryTool | undefined;
  /** Checks a handler's result against the tool's output schema, and throws `GatewayError` if it is off. */
  readonly checkResult: (tool: RegistryTool, result: ToolResult) => Promise<void>;
  readonly maxPendingOperations: number;
  readonly log: Log;
}

/** Every method throws `GatewayError` for what the caller should see. */
export interface Mailbox {
  dispatch(call: DeviceCall): Promise<DeviceOutcome>;
  /** `tb_device_operations` and the `/~operations` routes. */
  getOperation(caller: Caller, operationId: string): Promise<Operation>;
  listOperations(caller: Caller, cursor?: string): Promise<{ operations: Operation[]; nextCursor?: string }>;
  cancelOperation(caller: Caller, operationId: string): Promise<Operation>;
  presence(device: string): Promise<{ online: boolean; lastSeenAt?: string }>;
  /** `POST /~device/<route>`, which only devices speak. The answer is sent as JSON with status 200. */
  serveDevice(caller: Caller, route: string, body: JsonObject, signal: AbortSignal): Promise<JsonObject>;
  /** Ends long polls at once, so that a graceful stop need not wait for them. */
  close(): Promise<void>;
}

export function createMailbox(_options: MailboxOptions): Mailbox {
  throw new GatewayError('unavailable', 'The mailbox is not implemented yet.');
}
