import { existsSync } from 'node:fs';
import { Option } from 'commander';
import { openStore } from '../gateway/open-store.js';
import type { Store } from '../store/store.js';

const DEFAULT_STORE = '.toolwright/store.db';

export interface StoreOptions {
  readonly store?: string;
}

export function storeOption(): Option {
  const description = `a SQLite file or a postgres:// URL (default: ${DEFAULT_STORE})`;
  return new Option('--store <location>', description).env('TOOLWRIGHT_STORE');
}

export function storeLocation({ store }: StoreOptions): string {
  return store ?? DEFAULT_STORE;
}

/** False where opening the store would make a new file. */
export function storeExists(options: StoreOptions): boolean {
  const location = storeLocation(options);
  return location.includes('://') || existsSync(location);
}

export async function withStore<T>(options: StoreOptions, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(storeLocation(options));
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}
