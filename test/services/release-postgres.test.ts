import { afterAll, beforeAll } from 'vitest';
import { readFrozen } from '../release/frozen.js';
import { describeFrozenStores } from '../release/store-cases.js';
import { type Postgres, query, startPostgres } from '../support/postgres.js';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres?.stop());

describeFrozenStores('postgres', async () => {
  const url = await postgres.createDatabase();
  // A line that starts with a backslash is a command for psql, and not SQL.
  await query(url, readFrozen('postgres/dump.sql').replace(/^\\.*$/gm, ''));
  return url;
});
