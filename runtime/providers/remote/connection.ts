import { setTimeout as sleep } from 'node:timers/promises';
import type { Upstream } from '../../shared/registry.js';
import type { Lease } from '../credentials/lease.js';
import type { Deadline } from './deadline.js';
import { Failure } from './failure.js';
import type { LinkOptions } from './link.js';
import { Secrets } from './secrets.js';
import { Session } from './session.js';

const MAX_BUSY_RETRIES = 5;
const JITTER_MS = 200;

export function disconnected(): Failure {
  return new Failure('unavailable', 'was disconnected, since the gateway is stopping or reloading');
}

/** The way to one upstream: a session opened on first use, shared by all calls, and replaced when it is lost. */
export class Connection {
  readonly secrets: Secrets;
  /** Each open session, with the number of calls in it. A replaced session stays open until its last call ends. */
  readonly #users = new Map<Session, number>();
  #current: Session | undefined;
  #headers: Lease['headers'];
  #isClosed = false;

  constructor(
    private readonly upstream: Upstream,
    private readonly options: Omit<LinkOptions, 'secrets'>,
  ) {
    this.secrets = new Secrets(upstream, options.env);
  }

  /** From now on, requests carry these credentials. */
  adopt({ headers }: Lease): void {
    this.#headers = headers;
    this.secrets.addLeased(Object.values(headers ?? {}));
  }

  /** Runs `work` again only where the upstream turned it away unread: it was busy, or had forgotten the session. */
  async use<T>(deadline: Deadline, work: (session: Session) => Promise<T>): Promise<T> {
    let expiries = 0;
    let refusals = 0;
    for (;;) {
      try {
        return await this.#attempt(deadline, work);
      } catch (error) {
        const { isSessionExpired, retryAfterMs } = error instanceof Failure ? error.options : {};
        if (isSessionExpired && ++expiries === 1) continue;
        if (retryAfterMs === undefined || ++refusals > MAX_BUSY_RETRIES) throw error;
        // Calls that were turned away together should not come back together.
        const waitMs = retryAfterMs + Math.random() * JITTER_MS * refusals;
        if (waitMs >= deadline.remainingMs) throw error;
        await deadline.beforeDispatch(sleep(waitMs, undefined, { ref: false }));
      }
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#users.keys()].map((session) => session.close()));
  }

  async #attempt<T>(deadline: Deadline, work: (session: Session) => Promise<T>): Promise<T> {
    if (this.#isClosed) throw disconnected();
    if (deadline.signal.aborted) throw deadline.failure('unavailable');
    const session = this.#usableSession();
    this.#count(session, 1);
    try {
      await deadline.beforeDispatch(session.ready);
      return await work(session);
    } finally {
      this.#count(session, -1);
    }
  }

  #usableSession(): Session {
    const previous = this.#current;
    if (previous?.isUsable) return previous;
    if (previous) this.#count(previous, 0);
    this.#current = new Session(this.upstream, {
      ...this.options,
      secrets: this.secrets,
      leasedHeaders: () => this.#headers,
    });
    return this.#current;
  }

  #count(session: Session, change: number): void {
    const users = (this.#users.get(session) ?? 0) + change;
    this.#users.set(session, users);
    if (users === 0 && !session.isUsable) void session.close().then(() => this.#users.delete(session));
  }
}
