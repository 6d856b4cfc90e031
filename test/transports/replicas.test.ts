import { join } from 'node:path';
import { openStore } from '../../runtime/index.js';
import { afterFile } from '../support/clean-up.js';
import { temporaryDirectory } from '../support/project.js';
import { replicaCases } from './replica-cases.js';

replicaCases(async () => {
  const file = join(temporaryDirectory(), 'store.db');
  const stores = [await openStore(file), await openStore(file)];
  afterFile(() => Promise.all(stores.map((store) => store.close())));
  return stores;
});
