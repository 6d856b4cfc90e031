import { sql } from 'kysely';
import type { Database } from '../../store/database.js';
import type { Counters } from './counters.js';

const TABLE = 'toolwright_rates';

/** Each change is one statement, timed by the store's clock, so the count is exact in any number of processes. */
export function storedCounters({ build, rows, now }: Database): Counters {
  const hasEnded = sql<boolean>`toolwright_rates.ends_at <= ${now}`;
  return {
    async take(bucket, { count, windowMs }) {
      const [taken] = await rows(
        build
          .insertInto(TABLE)
          .values({ bucket, used: 1, ends_at: sql`${now} + ${windowMs}` })
          .onConflict((conflict) =>
            conflict
              .column('bucket')
              .doUpdateSet({
                used: sql`case when ${hasEnded} then 1 else toolwright_rates.used + 1 end`,
                ends_at: sql`case when ${hasEnded} then excluded.ends_at else toolwright_rates.ends_at end`,
              })
              .where(sql<boolean>`${hasEnded} or toolwright_rates.used < ${count}`),
          )
          .returning('ends_at'),
      );
      if (taken) return { windowEndsAt: taken.ends_at };
      const [full] = await rows(
        build.selectFrom(TABLE).select(sql<number>`ends_at - ${now}`.as('wait')).where('bucket', '=', bucket),
      );
      return { waitMs: full?.wait ?? 0 };
    },
    async giveBack(bucket, windowEndsAt) {
      await rows(
        build
          .updateTable(TABLE)
          .set({ used: sql`used - 1` })
          .where('bucket', '=', bucket)
          .where('ends_at', '=', windowEndsAt)
          .returning('used'),
      );
    },
    async sweep() {
      await rows(build.deleteFrom(TABLE).where(hasEnded).returning('used'));
    },
  };
}
