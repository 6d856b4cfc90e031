export interface Expiring<Value> {
  readonly value: Value;
  /** In milliseconds since the epoch. */
  readonly until: number;
}

interface Slot<Value> {
  readonly loading: Promise<Value>;
  loaded?: Expiring<Value>;
}

/** A key may be a token, which its issuer can make long. */
const weightOf = (key: string): number => Math.ceil(key.length / 2048) || 1;

/** Keeps values until their time is up. Callers who ask together share one load, and a failure is not kept. */
export class ExpiringCache<Value> {
  readonly #slots = new Map<string, Slot<Value>>();
  #size = 0;

  /** Past `maxSize`, the value that was loaded first makes room. A long key counts as several. */
  constructor(private readonly maxSize: number) {}

  get(key: string, load: () => Promise<Expiring<Value>>): Promise<Value> {
    const found = this.#slots.get(key);
    if (found && (!found.loaded || found.loaded.until > Date.now())) return found.loading;
    const slot: Slot<Value> = {
      loading: load().then(
        (loaded) => {
          slot.loaded = loaded;
          // Only now, so that loads which fail push nothing out.
          for (let freed = 0; freed < weightOf(key) && this.#size > this.maxSize; ) {
            const [oldest = ''] = this.#slots.keys();
            freed += weightOf(oldest);
            this.#delete(oldest);
          }
          return loaded.value;
        },
        (error) => {
          if (this.#slots.get(key) === slot) this.#delete(key);
          throw error;
        },
      ),
    };
    this.#delete(key);
    this.#slots.set(key, slot);
    this.#size += weightOf(key);
    return slot.loading;
  }

  /** Does nothing if the key has a newer value, so that many callers who find one stale cause one load. */
  forget(key: string, stale: Value): void {
    if (this.#slots.get(key)?.loaded?.value === stale) this.#delete(key);
  }

  #delete(key: string): void {
    if (this.#slots.delete(key)) this.#size -= weightOf(key);
  }
}
