import type { Command } from 'commander';
import { openStore } from '../store/open.js';
import { print } from './output.js';
import { withExample } from './program.js';
import { type StoreOptions, storeExists, storeLocation, storeOption } from './store-option.js';

export function addMigrateCommand(program: Command): void {
  withExample(program.command('migrate'), `${program.name()} migrate`)
    .description('make, upgrade or encrypt the store, or change its key, as `serve` does when it starts')
    .addOption(storeOption())
    .action(migrate);
}

async function migrate(options: StoreOptions): Promise<void> {
  const location = storeLocation(options);
  const subject = storeExists(options) ? 'The store is up to date' : `${location} is a new store`;
  const store = await openStore(location);
  await store.close();
  print(`${subject}, and it is ${store.database.sealer.isOn ? '' : 'not '}encrypted.`);
}
