import { sql } from 'kysely';
import type { Database } from './database.js';
import type { RelayTable } from './relay-table.js';

const TABLE = 'toolwright_relay';
const SEALED = 'toolwright_relay.value';

export function sqlTable(database: Database): RelayTable {
  const { build, now, rows, wakeups } = database;
  return {
    wakeups,
    async write(row, lifeMs) {
      const value = database.sealer.seal(SEALED, `${row.topic} ${row.name}`, row.value);
      const fields = { owner: row.owner, value, created_at: now, expires_at: sql<number>`${now} + ${lifeMs}` };
      await rows(
        build
          .insertInto(TABLE)
          .values({ topic: row.topic, name: row.name, ...fields })
          .onConflict((conflict) => conflict.columns(['topic', 'name']).doUpdateSet(fields)),
      );
    },
    async read(topic, { name, maxAgeMs }) {
      let query = build
        .selectFrom(TABLE)
        .select(['name', 'value', sql<number>`${now} - created_at`.as('ageMs')])
        .where('topic', '=', topic)
        .where('expires_at', '>', now);
      if (name !== undefined) query = query.where('name', '=', name);
      if (maxAgeMs !== undefined) query = query.where('created_at', '>=', sql<number>`${now} - ${maxAgeMs}`);
      return (await rows(query.orderBy('created_at').orderBy('name'))).flatMap((row) => {
        try {
          return { ...row, value: database.sealer.open(SEALED, `${topic} ${row.name}`, row.value) };
        } catch {
          // Its key has been dropped. Rows are short-lived, so a rotation does not seal them again.
          return [];
        }
      });
    },
    async delete(topic, name) {
      await rows(build.deleteFrom(TABLE).where('topic', '=', topic).where('name', '=', name));
    },
    async sweep(owners, keep) {
      await rows(build.deleteFrom(TABLE).where('expires_at', '<=', now));
      for (const owner of owners) {
        const owned = build.selectFrom(TABLE).select('created_at').where('owner', '=', owner);
        const newestSurplus = owned.orderBy('created_at', 'desc').limit(1).offset(keep);
        await rows(build.deleteFrom(TABLE).where('owner', '=', owner).where('created_at', '<=', newestSurplus));
      }
    },
  };
}
