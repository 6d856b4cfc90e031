import { lazy, memoise } from '../shared/lazy.js';
import { describeCause } from '../shared/log.js';
import type { Database } from '../store/database.js';
import { Inbox } from '../store/inbox.js';
import { Relay } from '../store/relay.js';
import { memoryTable } from '../store/relay-table.js';
import type { Core } from './core.js';

const loadSql = lazy(() => import('../store/relay-sql.js'));
const tableIn = memoise(async (database: Database) => (await loadSql()).sqlTable(database));

/** The gateway's one relay. Import it only from code that is loaded on first use. */
export const relayOf = memoise((core: Core): Relay => {
  const inMemory = memoryTable();
  return new Relay(
    async () => (core.store ? tableIn(core.store.database) : inMemory),
    (error) => core.log({ level: 'warn', event: 'relay_failed', cause: describeCause(error) }),
  );
});

export const inboxOf = memoise((core: Core) => new Inbox(relayOf(core), () => core.store !== undefined));
