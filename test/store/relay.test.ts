import { join } from 'node:path';
import { describe } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { sqlTable } from '../../runtime/store/relay-sql.js';
import { memoryTable } from '../../runtime/store/relay-table.js';
import { afterFile } from '../support/clean-up.js';
import { temporaryDirectory } from '../support/project.js';
import { relayCases } from './relay-cases.js';

describe('in memory', () => relayCases(() => Array(2).fill(memoryTable())));

describe('on SQLite', () =>
  relayCases(async () => {
    const file = join(temporaryDirectory(), 'store.db');
    const stores = [await openStore(file), await openStore(file)];
    afterFile(() => Promise.all(stores.map((store) => store.close())));
    return stores.map(({ database }) => sqlTable(database));
  }));
