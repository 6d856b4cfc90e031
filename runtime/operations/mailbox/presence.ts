import { sql } from 'kysely';
import type { Database } from '../../store/database.js';
import type { Poll } from '../protocol.js';
import type { Timing } from './timing.js';

const TABLE = 'toolwright_presence';

interface Sighting {
  online: boolean;
  lastSeenAt: number | null;
  /** The store's clock. */
  now: number;
}

/** Which device processes are polling, as every replica sees it. Nothing's safety depends on it. */
export class Presence {
  /** This process's last write for each token, so that a busy device does not cost a write for each poll. */
  readonly #written = new Map<string, { seenAt: number; freshUntil: number }>();

  constructor(
    private readonly database: Database,
    private readonly timing: Timing,
  ) {}

  async read(device: string): Promise<Sighting> {
    const { build, rows, now } = this.database;
    const [row] = await rows(
      build
        .selectFrom(TABLE)
        .select(({ fn }) => [
          fn.max<number | null>('seen_at').as('seen_at'),
          fn.max<number | null>('online_until').as('online_until'),
          now.as('now'),
        ])
        .where('device', '=', device),
    );
    const { seen_at, online_until, now: time } = row as NonNullable<typeof row>;
    return { online: (online_until ?? 0) > time, lastSeenAt: seen_at, now: time };
  }

  async notePoll({ device, token, concurrency, wait }: Poll): Promise<void> {
    if (wait && performance.now() < (this.#written.get(token)?.freshUntil ?? 0)) return;
    const { build, rows, now } = this.database;
    const { leaseMs } = this.timing;
    const times = { seen_at: now, online_until: sql<number>`${now} + ${concurrency > 0 ? leaseMs : 0}` };
    const [row] = await rows(
      build
        .insertInto(TABLE)
        .values({ device, token, ...times })
        .onConflict((conflict) => conflict.columns(['device', 'token']).doUpdateSet(times))
        .returning('seen_at'),
    );
    if (row) this.#written.set(token, { seenAt: row.seen_at, freshUntil: performance.now() + leaseMs / 4 });
  }

  /** The device hung up on a poll. It has a moment to come back, and a poll that has arrived since takes precedence. */
  async noteHangUp({ device, token }: Poll): Promise<void> {
    const written = this.#written.get(token);
    if (!written) return;
    this.#written.delete(token);
    const { build, rows, now } = this.database;
    const soon = sql<number>`${now} + ${Math.min(this.timing.pickupMs, this.timing.leaseMs)}`;
    await rows(
      build
        .updateTable(TABLE)
        .set({ online_until: soon })
        .where('device', '=', device)
        .where('token', '=', token)
        .where('seen_at', '=', written.seenAt)
        .where('online_until', '>', soon),
    );
  }

  /** Forgets ended processes, but for each device's latest, which says when it was last seen. */
  async sweep(): Promise<void> {
    for (const [token, { freshUntil }] of this.#written) {
      if (performance.now() > freshUntil + this.timing.leaseMs) this.#written.delete(token);
    }
    const { build, rows, now } = this.database;
    await rows(
      build
        .deleteFrom(TABLE)
        .where('online_until', '<', now)
        .where(
          'seen_at',
          '<',
          sql<number>`(select max(seen_at) from toolwright_presence as other
            where other.device = toolwright_presence.device)`,
        ),
    );
  }
}
