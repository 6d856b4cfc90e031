import type { Recipient } from '../../shared/recipient.js';
import { timerDelay } from '../../shared/timers.js';
import { Failure } from './failure.js';

export const FAREWELL_MS = 2000;

/** Waits a little for a courtesy, whose failure changes nothing. */
export function briefly(courtesy: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(done, FAREWELL_MS);
    courtesy.then(done, done);
  });
}

/** The same recipient, whose questions stop the deadline's clock. */
export function pausing(deadline: Deadline, recipient: Recipient): Recipient {
  return { ...recipient, ask: (question) => deadline.pausedFor(recipient.ask(question)) };
}

/** Ends one call when its time is up or its caller cancels. Once released it never fires. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #abort = (): void => this.#controller.abort('The call was cancelled or ran out of time.');
  #timer: NodeJS.Timeout | undefined;
  #endsAt = 0;
  #pauses = 0;
  readonly signal: AbortSignal = this.#controller.signal;

  constructor(
    private readonly timeoutMs: number,
    private readonly cancellation?: AbortSignal,
  ) {
    this.#start(timeoutMs);
    if (cancellation?.aborted) this.#abort();
    else cancellation?.addEventListener('abort', this.#abort);
  }

  get remainingMs(): number {
    return this.#endsAt - performance.now();
  }

  get isOverrun(): boolean {
    return this.signal.aborted && !this.cancellation?.aborted;
  }

  failure(code: 'unavailable' | 'result_unknown'): Failure {
    if (this.cancellation?.aborted) return new Failure(code, 'had not answered when the call was cancelled');
    return new Failure(code, `did not answer within ${this.timeoutMs} ms`);
  }

  /** Waits for something that comes before dispatch, so that running out of time is `unavailable`. */
  beforeDispatch<T>(step: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(this.failure('unavailable'));
      if (this.signal.aborted) giveUp();
      this.signal.addEventListener('abort', giveUp);
      step.then(resolve, reject).finally(() => this.signal.removeEventListener('abort', giveUp));
    });
  }

  /** The time that a user takes to answer does not count, and the whole time is given again after an answer. */
  async pausedFor<T>(wait: Promise<T>): Promise<T> {
    let timeMs = this.#pauses++ === 0 ? this.remainingMs : this.timeoutMs;
    clearTimeout(this.#timer);
    try {
      const answer = await wait;
      timeMs = this.timeoutMs;
      return answer;
    } finally {
      if (--this.#pauses === 0) this.#start(timeMs);
    }
  }

  #start(timeMs: number): void {
    this.#endsAt = performance.now() + timeMs;
    this.#timer = setTimeout(this.#abort, timerDelay(timeMs));
  }

  release(): void {
    // A pause that never ends.
    this.#pauses++;
    clearTimeout(this.#timer);
    this.cancellation?.removeEventListener('abort', this.#abort);
  }
}
