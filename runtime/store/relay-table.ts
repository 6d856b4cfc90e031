import { Wakeups } from './wakeups.js';

export interface RelayRow {
  readonly topic: string;
  readonly name: string;
  readonly owner: string;
  readonly value: string;
}

/** Where a relay keeps its rows: in the store, or in memory for a gateway that has none. */
export interface RelayTable {
  readonly wakeups: Wakeups;
  /** Replaces the row of the same topic and name. */
  write(row: RelayRow, lifeMs: number): Promise<void>;
  /** The rows that have not expired, oldest first. */
  read(topic: string, only: { name?: string; maxAgeMs?: number }): Promise<RelayReading[]>;
  delete(topic: string, name: string): Promise<void>;
  /** Deletes what has expired, and all but the newest rows of each of these owners. */
  sweep(owners: readonly string[], keep: number): Promise<void>;
}

export type RelayReading = Pick<RelayRow, 'name' | 'value'> & { readonly ageMs: number };

type KeptRow = RelayRow & { readonly createdAt: number; readonly expiresAt: number };

export function memoryTable(): RelayTable {
  const topics = new Map<string, Map<string, KeptRow>>();
  const remove = (topic: string, name: string): void => {
    topics.get(topic)?.delete(name);
    if (topics.get(topic)?.size === 0) topics.delete(topic);
  };
  return {
    wakeups: new Wakeups({ listen() {} }),
    async write(row, lifeMs) {
      const createdAt = performance.now();
      remove(row.topic, row.name);
      const rows = topics.get(row.topic) ?? new Map<string, KeptRow>();
      topics.set(row.topic, rows.set(row.name, { ...row, createdAt, expiresAt: createdAt + lifeMs }));
    },
    async read(topic, { name, maxAgeMs = Number.POSITIVE_INFINITY }) {
      const now = performance.now();
      return [...(topics.get(topic)?.values() ?? [])]
        .filter((row) => (name ?? row.name) === row.name && row.expiresAt > now && now - row.createdAt <= maxAgeMs)
        .map((row) => ({ name: row.name, value: row.value, ageMs: now - row.createdAt }));
    },
    delete: async (topic, name) => remove(topic, name),
    async sweep(_owners, keep) {
      const now = performance.now();
      const counts = new Map<string, number>();
      const all = [...topics.values()].flatMap((rows) => [...rows.values()]);
      for (const { topic, name, owner, expiresAt } of all.sort((a, b) => b.createdAt - a.createdAt)) {
        const count = counts.get(owner) ?? 0;
        if (expiresAt <= now || count >= keep) remove(topic, name);
        else counts.set(owner, count + 1);
      }
    },
  };
}
