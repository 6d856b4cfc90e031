// What a device and a gateway say to each other at `POST /~device/<route>`. They are upgraded separately, so fields
// may be added as optional, and anything else needs a new `PROTOCOL`.

import type { ErrorCode } from '../shared/errors.js';
import type { JsonObject } from '../shared/json.js';
import type { ToolResult } from '../shared/results.js';
import type { TraceContext } from '../shared/tracing.js';

export const PROTOCOL = 1;

/** The longest that a gateway holds a poll open. */
export const MAX_POLL_MS = 10_000;

export const MAX_CONCURRENCY = 256;

/** How many of its predecessors' tokens a device process may name. */
export const MAX_EARLIER_TOKENS = 8;

/** The `poll` route claims work, renews leases, hears of cancellations and shows that the device is online. */
export interface Poll {
  protocol: number;
  device: string;
  /** Random, and used by one process alone. It marks that process's claims. */
  token: string;
  /** The tokens of ended processes whose journal this one has read. */
  earlierTokens: string[];
  /**
   * Every claim that the device has heard of and not yet reported. Any other claim under its tokens was lost on the
   * way, and is sent again.
   */
  holding: string[];
  /** Those of `holding` whose cancellation it has already heard of. */
  cancelling: string[];
  /** How many claims it wants to hold at once; 0 while it is stopping. */
  concurrency: number;
  /** False for an answer at once, as on connecting. */
  wait: boolean;
}

export interface PollAnswer {
  assignments: Assignment[];
  cancel: string[];
  /** The largest request body that the gateway accepts. */
  maxReportBytes?: number;
}

export interface Assignment {
  operationId: string;
  path: string;
  input: JsonObject;
  account: { id: string; name: string; permissions: readonly string[] };
  /** Counted from when the poll was sent, so that a slow answer uses it up and no two clocks are compared. */
  startWithinMs: number;
  /** The id and the trace context of the request that made the call. An older gateway sends neither. */
  requestId?: string;
  trace?: TraceContext;
  /** Set on a claim sent again that must no longer run. Only the device knows that it has not, so it reports this. */
  refusal?: Outcome;
}

/** The `report` route. Any answer with status 200 means that the device may forget the operation. */
export interface Report {
  protocol: number;
  device: string;
  operationId: string;
  token: string;
  outcome: Outcome;
}

export type Outcome =
  | { state: 'succeeded'; result: ToolResult }
  | { state: 'failed'; code: ErrorCode; message: string }
  | { state: 'cancelled'; started: boolean }
  /** The handler was never started. `isMisfit` stands for the code `invalid_argument`, which older gateways refuse. */
  | { state: 'rejected' | 'expired'; code: ErrorCode; message: string; isMisfit?: boolean }
  /** A later report with the same token may still bring the real result. */
  | { state: 'result_unknown'; message: string };
