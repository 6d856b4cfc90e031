import { sql } from 'kysely';
import type { Database } from './database.js';

const SAVE_AFTER_MS = 30_000;
const BATCH = 200;

/** When each key was last used. The times are gathered in memory and saved together, so that no call costs a write. */
export class LastUse {
  #unsaved = new Map<string, number>();
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly database: Database) {}

  note(keyId: string, time: number): void {
    this.#unsaved.set(keyId, time);
    this.#timer ??= setTimeout(() => this.save(), SAVE_AFTER_MS).unref();
  }

  /** Never fails: what could not be written waits for the next save. */
  async save(): Promise<void> {
    const { build, transaction } = this.database;
    const uses = [...this.#unsaved];
    this.#unsaved = new Map();
    clearTimeout(this.#timer);
    this.#timer = undefined;
    try {
      for (let at = 0; at < uses.length; at += BATCH) {
        const batch = uses.slice(at, at + BATCH);
        const times = batch.map(([id, time]) => sql`when ${id} then cast(${time} as bigint)`);
        const time = sql<number>`case id ${sql.join(times, sql` `)} end`;
        const ids = batch.map(([id]) => id);
        // A transaction, so that two replicas never lock the same keys in different orders.
        await transaction([
          build
            .updateTable('toolwright_keys')
            .set({ last_used_at: time })
            .where('id', 'in', ids)
            .where(sql`coalesce(last_used_at, 0)`, '<', time),
        ]);
      }
    } catch {
      this.#unsaved = new Map([...uses, ...this.#unsaved]);
    }
  }
}
