import { afterAll, afterEach, describe } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { sqlTable } from '../../runtime/store/relay-sql.js';
import { noticeCases } from '../features/content/notice-cases.js';
import { relayCases } from '../store/relay-cases.js';
import { startPostgres } from '../support/postgres.js';
import { replicaCases } from '../transports/replica-cases.js';

const postgres = await startPostgres();
const opened = [];
afterEach(() => Promise.all(opened.splice(0).map((store) => store.close())));
afterAll(() => postgres.stop());

async function openStores() {
  const url = await postgres.createDatabase();
  const stores = [await openStore(url), await openStore(url)];
  opened.push(...stores);
  return stores;
}

describe('the relay', () => relayCases(async () => (await openStores()).map(({ database }) => sqlTable(database))));
describe('two replicas', () => replicaCases(openStores));
noticeCases(openStores);
