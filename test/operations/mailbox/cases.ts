import { afterAll, beforeAll, describe } from 'vitest';
import { openStore } from '../../../runtime/store/open.js';
import { testClaims } from './claims-cases.js';
import { testDelivery } from './delivery-cases.js';
import { testOperations } from './operations-cases.js';

/** What the mailbox does, whichever database holds it. `newLocation` gives an empty store. */
export function describeMailbox(newLocation, settings) {
  const stores = [];
  beforeAll(async () => {
    const location = await newLocation();
    stores.push(await openStore(location, settings), await openStore(location, settings));
  });
  afterAll(() => Promise.all(stores.map((store) => store.close())));

  describe('delivery', () => testDelivery(stores));
  describe('claims', () => testClaims(stores));
  describe('operations', () => testOperations(stores));
}
