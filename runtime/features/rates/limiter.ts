import { createHash } from 'node:crypto';
import type { Call, CallOutcome } from '../../call/call.js';
import { isUnderWay } from '../../call/request-state.js';
import type { Core } from '../../core/core.js';
import { GatewayError, messageOf } from '../../shared/errors.js';
import { matchesGlob } from '../../shared/glob.js';
import { lazy } from '../../shared/lazy.js';
import { parseRate } from '../../shared/rate.js';
import type { Store } from '../../store/store.js';
import { type Counters, memoryCounters } from './counters.js';

const SWEEP_MS = 60_000;

interface Limit {
  /** Absent for a key's own limit. */
  readonly glob?: string;
  readonly rate: string;
}

export class Limiter {
  readonly #inMemory = memoryCounters();
  readonly #stored = lazy(async () =>
    (await import('./stored-counters.js')).storedCounters((this.core.store as Store).database),
  );
  #sweepAt = 0;

  constructor(private readonly core: Core) {}

  async run(call: Call, next: () => Promise<CallOutcome>): Promise<CallOutcome> {
    if (isUnderWay(call.request.answers)) return next();
    const counters = this.core.store ? await this.#stored() : this.#inMemory;
    const giveBack = await takeAll(counters, call);
    this.#sweepIfDue(counters);
    const outcome = await next();
    // A handler runs again with the answers, so its last round counts. An upstream's call has begun, so its first does.
    if ('questions' in outcome && !isUnderWay(outcome.answered)) await giveBack();
    return outcome;
  }

  #sweepIfDue(counters: Counters): void {
    if (performance.now() < this.#sweepAt) return;
    this.#sweepAt = performance.now() + SWEEP_MS;
    counters.sweep().catch((error) => this.core.log({ level: 'warn', event: 'sweep_failed', error: messageOf(error) }));
  }
}

/** Counts the call against all of its limits, or against none. The function that it gives undoes that. */
async function takeAll(counters: Counters, call: Call): Promise<() => Promise<unknown>> {
  const taken = new Map<string, number>();
  // A count that cannot be undone errs on the side of the limit.
  const giveBack = (): Promise<unknown> =>
    Promise.allSettled([...taken].map(([bucket, windowEndsAt]) => counters.giveBack(bucket, windowEndsAt)));
  try {
    for (const limit of limitsOf(call)) {
      const rate = parseRate(limit.rate);
      if (!rate) throw new Error(`${JSON.stringify(limit.rate)} is not a rate such as 100/min.`);
      const bucket = bucketOf(call, limit);
      if (taken.has(bucket)) continue;
      const taking = await counters.take(bucket, rate).catch(failClosed);
      if ('waitMs' in taking) throw refusal(call, limit, taking.waitMs);
      taken.set(bucket, taking.windowEndsAt);
    }
  } catch (error) {
    await giveBack();
    throw error;
  }
  return giveBack;
}

function limitsOf({ view, path, caller }: Call): Limit[] {
  const ofPath = view.catalog.registry.rateLimits?.filter(({ glob }) => matchesGlob(glob, path)) ?? [];
  const { rate } = caller.identity;
  return rate === undefined ? ofPath : [...ofPath, { rate }];
}

/** With the rate in the name, replicas that disagree about a limit during an upgrade never share a window. */
function bucketOf({ caller }: Call, { glob, rate }: Limit): string {
  return createHash('sha256')
    .update(JSON.stringify([caller.key, glob, rate]))
    .digest('base64url');
}

/** It leaves out the glob, which may name entries that this caller cannot see. */
function refusal({ path }: Call, { glob, rate }: Limit, waitMs: number): GatewayError {
  const retryAfterSeconds = Math.max(1, Math.ceil(waitMs / 1000));
  const limit = glob === undefined ? `This key's limit of ${rate}` : `The limit of ${rate} that applies to "${path}"`;
  return new GatewayError('rate_limited', `${limit} is used up. Try again in ${retryAfterSeconds} s.`, {
    retryAfterSeconds,
  });
}

function failClosed(cause: unknown): never {
  throw new GatewayError('unavailable', 'The rate limit could not be checked, so the call was not run.', { cause });
}
