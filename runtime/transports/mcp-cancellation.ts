// Before 2026-07-28, a client cancels in a request of its own, which names the call only by its JSON-RPC id. Every
// client counts those from the same start, and many may share a key, so the session id tells them apart. Where they
// cannot be told apart, nothing is cancelled.

import type { Core } from '../core/core.js';
import type { Json } from '../shared/json.js';
import { lazy, memoise } from '../shared/lazy.js';

const CANCELLATIONS = 'cancellations';
/** A call that ends sooner than this never makes its process listen for cancellations that reached another. */
const LISTEN_AFTER_MS = 250;
const MAX_RELAYED_KEY_LENGTH = 2048;

const loadRelay = lazy(() => import('../core/relay.js'));

interface Cancellable {
  /** By `performance.now()`. */
  readonly startedAt: number;
  cancel(): void;
}

/** The requests that this process is serving, by session, caller and request id. */
class Running {
  readonly #requests = new Map<string, Set<Cancellable>>();
  #timer: NodeJS.Timeout | undefined;
  #stopListening: (() => void) | undefined;

  constructor(private readonly core: Core) {}

  /** Returns the function that forgets the request. */
  add(key: string, request: Cancellable): () => void {
    const namesakes = (this.#requests.get(key) ?? new Set()).add(request);
    this.#requests.set(key, namesakes);
    if (this.core.store) this.#timer ??= setInterval(() => void this.#listenIfNeeded(), LISTEN_AFTER_MS).unref();
    return () => {
      if (namesakes.delete(request) && namesakes.size === 0) this.#requests.delete(key);
    };
  }

  /** False if no such request is served here. */
  cancel(key: string, ageMs = 0): boolean {
    const [request, another] = this.#requests.get(key) ?? [];
    // A client may use an id again, and an old cancellation is not meant for the new request.
    if (request && !another && request.startedAt <= performance.now() - ageMs + 1) request.cancel();
    return request !== undefined;
  }

  async #listenIfNeeded(): Promise<void> {
    const [[oldest] = []] = this.#requests.values();
    const sinceMs = oldest ? performance.now() - oldest.startedAt : 0;
    if (sinceMs >= LISTEN_AFTER_MS) {
      const hear = (key: Json, ageMs: number): void => void this.cancel(String(key), ageMs);
      const { relayOf } = await loadRelay();
      this.#stopListening ??= relayOf(this.core).subscribe(CANCELLATIONS, hear, { sinceMs });
      return;
    }
    this.#stopListening?.();
    this.#stopListening = undefined;
    if (oldest) return;
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}

export const runningIn = memoise((core: Core) => new Running(core));

export function requestKey(session: string, caller: string, id: string | number): string {
  return JSON.stringify([session, caller, id]);
}

/** For a request that this process is not serving. */
export async function cancelElsewhere(core: Core, caller: string, key: string): Promise<void> {
  if (!core.store || key.length > MAX_RELAYED_KEY_LENGTH) return;
  await (await loadRelay()).relayOf(core).publish(CANCELLATIONS, key, { owner: caller });
}
