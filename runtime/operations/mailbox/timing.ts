export interface Timing {
  /** How long a waiting caller gives the device to claim; never more than half of the tool's `timeoutMs`. */
  readonly pickupMs: number;
  /** How long a claim lasts without a poll. A poll is held for at most a third of it. */
  readonly leaseMs: number;
  /** How long a final operation, and with it its idempotency key, is kept. */
  readonly retentionMs: number;
  readonly sweepMs: number;
  /** How often a waiter reads the store although nothing woke it. */
  readonly recheckMs: number;
  /** How long callers go on waiting once the gateway is stopping, so that they get an operation id before it ends. */
  readonly stopMs: number;
}

export const DEFAULT_TIMING: Timing = {
  pickupMs: 2000,
  leaseMs: 30_000,
  retentionMs: 7 * 24 * 3600_000,
  sweepMs: 5000,
  recheckMs: 1000,
  stopMs: 5000,
};
