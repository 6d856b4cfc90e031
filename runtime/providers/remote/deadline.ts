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

/** Ends one call when its time is up or its caller cancels. Once released it never fires. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #abort = (): void => this.#controller.abort('The call was cancelled or ran out of time.');
  readonly #timer: NodeJS.Timeout;
  readonly #endsAt: number;
  readonly signal: AbortSignal = this.#controller.signal;

  constructor(
    private readonly timeoutMs: number,
    private readonly cancellation?: AbortSignal,
  ) {
    this.#endsAt = performance.now() + timeoutMs;
    this.#timer = setTimeout(this.#abort, timerDelay(timeoutMs));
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

  release(): void {
    clearTimeout(this.#timer);
    this.cancellation?.removeEventListener('abort', this.#abort);
  }
}
