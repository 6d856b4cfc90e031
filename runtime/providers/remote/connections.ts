import type { Caller } from '../../identity/caller.js';
import type { Upstream } from '../../shared/registry.js';
import { timerDelay } from '../../shared/timers.js';
import type { CredentialSource, Lease } from '../credentials/lease.js';
import { Connection, disconnected } from './connection.js';
import type { Deadline } from './deadline.js';
import { Failure } from './failure.js';
import type { LinkOptions } from './link.js';

const DEFAULT_LIMITS = { maxSessions: 100, idleSeconds: 600 };

export interface User {
  readonly caller?: Caller;
  readonly credentials?: CredentialSource;
}

/** One caller's connection. */
interface Held {
  readonly connection: Connection;
  /** Settles when the sessions that made room for this one have ended. */
  readonly room: Promise<unknown> | undefined;
  calls: number;
  idleTimer?: NodeJS.Timeout;
}

/** All the connections to one upstream: one that callers share, and one for each caller who needs their own. */
export class Connections {
  readonly #shared: Connection;
  /** By holder, with the one that was used longest ago first. */
  readonly #held = new Map<string, Held>();
  readonly #closing = new Set<Promise<void>>();
  readonly #limits: typeof DEFAULT_LIMITS;
  #isClosed = false;

  constructor(
    private readonly upstream: Upstream,
    private readonly options: Omit<LinkOptions, 'secrets'>,
  ) {
    this.#shared = new Connection(upstream, options);
    this.#limits = { ...DEFAULT_LIMITS, ...(typeof upstream.perCaller === 'object' && upstream.perCaller) };
  }

  /** Runs `work` once more, with new credentials, if the upstream turned it away unread for its old ones. */
  async use<T>(
    { caller, credentials }: User,
    deadline: Deadline,
    work: (connection: Connection) => Promise<T>,
  ): Promise<T> {
    for (let isFirst = true; ; isFirst = false) {
      const lease = credentials ? await deadline.beforeDispatch(credentials()) : {};
      // A caller's credentials must not reach the shared session, whose farewell would carry them.
      if (this.#isClosed) throw disconnected();
      const holder = lease.holder ?? (this.upstream.perCaller ? caller?.key : undefined);
      const held = holder === undefined ? undefined : this.#take(holder, lease, caller);
      const connection = held?.connection ?? this.#shared;
      if (lease.headers) connection.adopt(lease);
      try {
        if (held?.room) await deadline.beforeDispatch(held.room);
        return await work(connection);
      } catch (error) {
        if (!(error instanceof Failure && error.options.isUnauthorized && lease.discard)) throw error;
        lease.discard();
        if (!isFirst) throw error;
      } finally {
        if (held) this.#release(holder as string, held);
      }
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const holder of this.#held.keys()) this.#end(holder);
    await Promise.all([this.#shared.close(), ...this.#closing]);
  }

  #take(holder: string, lease: Lease, caller: Caller | undefined): Held {
    const held = this.#held.get(holder) ?? this.#open(lease, caller);
    this.#held.delete(holder);
    this.#held.set(holder, held);
    clearTimeout(held.idleTimer);
    held.calls++;
    return held;
  }

  #release(holder: string, held: Held): void {
    if (--held.calls > 0 || this.#isClosed) return;
    held.idleTimer = setTimeout(() => this.#end(holder), timerDelay(this.#limits.idleSeconds * 1000)).unref();
  }

  #open({ env = {} }: Lease, caller: Caller | undefined): Held {
    const { maxSessions } = this.#limits;
    if (this.#held.size >= maxSessions) {
      const idle = [...this.#held].find(([, { calls }]) => calls === 0);
      if (!idle) throw new Failure('unavailable', `has all of its ${maxSessions} sessions in use (maxSessions)`);
      this.#end(idle[0]);
    }
    const room = this.#held.size + this.#closing.size >= maxSessions ? Promise.all(this.#closing) : undefined;
    const { upstream } = this;
    const options = { ...this.options, owner: upstream.perCaller ? caller : undefined };
    if ('url' in upstream) return { connection: new Connection(upstream, options), room, calls: 0 };
    // As variables of their own, so that the values are redacted, and are never searched for `${NAME}`.
    const names = Object.keys(env);
    const settings = Object.fromEntries(names.map((name) => [name, `\${CALLER_${name}}`]));
    const values = Object.fromEntries(names.map((name) => [`CALLER_${name}`, env[name]]));
    const own = { ...upstream, env: { ...upstream.env, ...settings } };
    return { connection: new Connection(own, { ...options, env: { ...options.env, ...values } }), room, calls: 0 };
  }

  #end(holder: string): void {
    const { connection, idleTimer } = this.#held.get(holder) as Held;
    clearTimeout(idleTimer);
    this.#held.delete(holder);
    const closing: Promise<void> = connection.close().then(() => void this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}
