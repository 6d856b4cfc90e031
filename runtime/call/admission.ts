import { GatewayError } from '../shared/errors.js';
import type { Call, CallOutcome } from './call.js';
import type { Step } from './chain.js';
import type { Limits } from './limits.js';

/** Counts the calls that are running, for the limit on each key and for a graceful stop. */
export class Admission implements Step {
  readonly stage = 'admission';
  isStopping = false;
  readonly #running = new Map<Call, Promise<unknown>>();
  readonly #callsByKey = new Map<string, number>();
  #unanswered = 0;
  /** Set for as long as a stop lets in the calls of requests that came before it. */
  #endWait: (() => void) | undefined;

  constructor(private readonly limits: Limits) {}

  async run(call: Call, next: () => Promise<CallOutcome>): Promise<CallOutcome> {
    if (this.isStopping && !(this.#endWait && call.view.request.isAccepted))
      throw new GatewayError('unavailable', 'The gateway is stopping.');
    const { id } = call.caller.identity;
    const count = this.#callsByKey.get(id) ?? 0;
    if (count >= this.limits.maxConcurrentCalls) {
      throw new GatewayError('rate_limited', `This key is at its limit of ${count} concurrent calls.`);
    }
    this.#callsByKey.set(id, count + 1);
    try {
      const outcome = call.run(next);
      this.#running.set(call, outcome);
      return await outcome;
    } finally {
      this.#running.delete(call);
      const left = (this.#callsByKey.get(id) ?? 1) - 1;
      if (left === 0) this.#callsByKey.delete(id);
      else this.#callsByKey.set(id, left);
    }
  }

  /** Work has begun for an HTTP request that came before the stop. Its call may be a long way from this step. */
  enter(): void {
    this.#unanswered++;
  }

  leave(): void {
    if (--this.#unanswered === 0) this.#stopWaiting();
  }

  /** Lets in the calls of the requests that have entered, and settles when all have left. */
  async finishAccepted(): Promise<void> {
    if (this.#unanswered === 0) return;
    await new Promise<void>((resolve) => {
      this.#endWait = resolve;
    });
  }

  #stopWaiting(): void {
    this.#endWait?.();
    this.#endWait = undefined;
  }

  /** Settles when the calls that are running now have ended. */
  drained(): Promise<unknown> {
    return Promise.allSettled(this.#running.values());
  }

  interruptAll(): void {
    this.#stopWaiting();
    const message = 'The gateway stopped while the call was running.';
    for (const call of this.#running.keys()) {
      call.interrupt(new GatewayError('result_unknown', message, { operationId: call.operationId }));
    }
  }
}
