// What opening a store does to it, and the same as a dry run.
import type { Driver } from './database.js';
import { encrypt, pendingEncryption, sealerFor } from './encryption.js';
import { pendingMigrations } from './schema.js';
import type { StoreKeys } from './sealer.js';
import { createSqlStore } from './sql-store.js';
import type { Store } from './store.js';

export async function upgrade(
  driver: Driver,
  keys: StoreKeys | undefined,
  encrypts: 'always' | 'if new',
): Promise<Store> {
  const versions = await driver.versions();
  // Asked first, so that a store that is up to date needs neither a write lock nor a role that owns its tables.
  if (pendingMigrations(versions).length > 0) await driver.migrate();
  if (keys && (encrypts === 'always' || versions.length === 0)) await encrypt(driver, keys);
  return createSqlStore({ ...driver, sealer: await sealerFor(driver, keys) });
}

export async function inspect(driver: Driver, keys: StoreKeys | undefined): Promise<string[]> {
  const versions = await driver.versions();
  if (versions.length === 0) return ['make its tables'];
  const isOutdated = pendingMigrations(versions).length > 0;
  const sealer = await sealerFor(driver, keys);
  if (!isOutdated) await createSqlStore({ ...driver, sealer }).unmounted();
  const encryption = keys && (await pendingEncryption(driver, keys));
  return [...(isOutdated ? ['add to its tables'] : []), ...(encryption ? [encryption] : [])];
}
