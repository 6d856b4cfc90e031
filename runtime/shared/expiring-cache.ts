export interface Expiring<Value> {
  readonly value: Value;
  /** In milliseconds since the epoch. */
  readonly until: number;
}

interface Slot<Value> {
  readonly loading: Promise<Value>;
  loaded?: Expiring<Value>;
}

/** Keeps values until their time is up. Callers who ask together share one load, and a failure is not kept. */
export class ExpiringCache<Value> {
  readonly #slots = new Map<string, Slot<Value>>();

  /** Past `maxSize`, the value that was loaded first makes room. */
  constructor(private readonly maxSize: number) {}

  get(key: string, load: () => Promise<Expiring<Value>>): Promise<Value> {
    const found = this.#slots.get(key);
    if (found && (!found.loaded || found.loaded.until > Date.now())) return found.loading;
    const slot: Slot<Value> = {
      loading: load().then(
        (loaded) => {
          slot.loaded = loaded;
          // Only now, so that loads which fail push nothing out.
          if (this.#slots.size > this.maxSize) this.#slots.delete(this.#slots.keys().next().value as string);
          return loaded.value;
        },
        (error) => {
          if (this.#slots.get(key) === slot) this.#slots.delete(key);
          throw error;
        },
      ),
    };
    this.#slots.delete(key);
    this.#slots.set(key, slot);
    return slot.loading;
  }

  /** Does nothing if the key has a newer value, so that many callers who find one stale cause one load. */
  forget(key: string, stale: Value): void {
    if (this.#slots.get(key)?.loaded?.value === stale) this.#slots.delete(key);
  }
}
