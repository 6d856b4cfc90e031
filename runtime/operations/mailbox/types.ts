import type { Caller, Identity } from '../../identity/caller.js';
import type { ToolCall } from '../../providers/provider.js';
import type { JsonObject } from '../../shared/json.js';
import type { Log } from '../../shared/log.js';
import type { Operation } from '../../shared/operation.js';
import type { DeliveryChoice, RegistryTool } from '../../shared/registry.js';
import type { ToolResult } from '../../shared/results.js';
import type { Store } from '../../store/store.js';
import type { Ledger } from './ledger.js';
import type { Presence } from './presence.js';
import type { Timing } from './timing.js';

export interface DeviceCall
  extends Omit<ToolCall, 'account' | 'progress' | 'elicit' | 'sample' | 'roots' | 'log' | 'resourceUpdated'> {
  /** Already checked against `entry.delivery`; `realtime` where the caller made no choice. */
  readonly delivery: DeliveryChoice;
  /** As the caller sent them: the mailbox validates both. */
  readonly idempotencyKey?: unknown;
  readonly ttlSeconds?: unknown;
  /** Told before anything is written, for whoever may have to answer without waiting for the store. */
  readonly onOperationId?: (operationId: string) => void;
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
  /** A host's identity as it stands now, or nothing if it has lost its access. Default: as it was recorded. */
  readonly refreshIdentity?: (recorded: Identity) => Promise<Identity | null | undefined>;
  readonly maxPendingOperations: number;
  /** Told to devices, so that one reports a result that is too large rather than have it cut off. */
  readonly maxBodyBytes?: number;
  readonly log: Log;
  readonly timing?: Partial<Timing>;
}

/** Every method throws `GatewayError` for what the caller should see. */
export interface Mailbox {
  dispatch(call: DeviceCall): Promise<DeviceOutcome>;
  /** For `tb_device_operations` and the `/~operations` routes. */
  getOperation(caller: Caller, operationId: string): Promise<Operation>;
  listOperations(caller: Caller, cursor?: string): Promise<{ operations: Operation[]; nextCursor?: string }>;
  cancelOperation(caller: Caller, operationId: string): Promise<Operation>;
  presence(device: string): Promise<{ online: boolean; lastSeenAt?: string }>;
  /** `POST /~device/<route>`, which only devices speak. The answer is sent as JSON with status 200. */
  serveDevice(caller: Caller, route: string, body: JsonObject, signal: AbortSignal): Promise<JsonObject>;
  /** Ends long polls at once, so that a graceful stop need not wait for them. */
  close(): Promise<void>;
}

/** What the parts of one mailbox share. */
export interface MailboxContext extends MailboxOptions {
  readonly timing: Timing;
  readonly ledger: Ledger;
  readonly presence: Presence;
  /** By `performance.now()`, when callers must stop waiting. Infinite until the mailbox is closed. */
  waitsEndAt: number;
}
