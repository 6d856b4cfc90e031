/** Carries wake-ups between the processes that share a store. */
interface WakeupRelay {
  /** Called before each watch; the first call starts it. */
  listen(): void;
  send?(topic: string): void;
}

interface Watch {
  /** Resolves on a wake-up, at once if one came since the last call, and at the latest after `limitMs`. */
  next(limitMs: number): Promise<void>;
  stop(): void;
}

/** Hints that something changed. They may be lost or spurious, so a watcher always reads the store again. */
export class Wakeups {
  readonly #watchers = new Map<string, Set<() => void>>();

  constructor(private readonly relay: WakeupRelay) {}

  get isWatched(): boolean {
    return this.#watchers.size > 0;
  }

  /** Start watching before the read that it guards, or a change between the two is missed. */
  watch(topic: string, signal: AbortSignal): Watch {
    this.relay.listen();
    let isWoken = false;
    let resume: (() => void) | undefined;
    const wake = (): void => {
      isWoken = true;
      resume?.();
    };
    const watchers = this.#watchers.get(topic) ?? new Set();
    this.#watchers.set(topic, watchers.add(wake));
    signal.addEventListener('abort', wake);
    return {
      next: async (limitMs) => {
        if (!isWoken) {
          const timer = setTimeout(wake, limitMs);
          await new Promise<void>((resolve) => {
            resume = resolve;
          });
          clearTimeout(timer);
        }
        isWoken = false;
      },
      stop: () => {
        signal.removeEventListener('abort', wake);
        watchers.delete(wake);
        if (watchers.size === 0) this.#watchers.delete(topic);
      },
    };
  }

  /** Wakes the topic's watchers in every process. */
  publish(topic: string): void {
    this.wakeHere(topic);
    this.relay.send?.(topic);
  }

  wakeHere(topic: string): void {
    for (const wake of this.#watchers.get(topic) ?? []) wake();
  }

  wakeAllHere(): void {
    for (const topic of this.#watchers.keys()) this.wakeHere(topic);
  }
}
