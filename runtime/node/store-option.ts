import { existsSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { Option } from 'commander';
import type { StoreFinder } from '../core/core.js';
import { UsageError } from '../shared/errors.js';
import type { Registry } from '../shared/registry.js';
import { readSecret } from '../shared/variables.js';
import { openStore, openStoreUnderItsKey } from '../store/open.js';
import type { Actor, Store } from '../store/store.js';

const DEFAULT_STORE = '.toolwright/store.db';

export interface StoreOptions {
  readonly store?: string;
  /** Where the default store is. Default: the working directory. */
  readonly storeFolder?: string;
}

export function storeOption(): Option {
  const description = `a SQLite file or a postgres:// URL (default: ${DEFAULT_STORE})`;
  return new Option('--store <location>', description).env('TOOLWRIGHT_STORE');
}

/** The store that the flag, TOOLWRIGHT_STORE or its file names. */
export function namedStore({ store }: StoreOptions): string | undefined {
  // Commander has put the variable's value in `store`. Any other value is the flag's, which wins.
  return store !== undefined && store !== process.env.TOOLWRIGHT_STORE
    ? store
    : (readSecret(process.env, 'TOOLWRIGHT_STORE') ?? store);
}

export function storeLocation(options: StoreOptions): string {
  return namedStore(options) ?? join(options.storeFolder ?? '.', DEFAULT_STORE);
}

/** False where opening the store would make a new file. */
export function storeExists(options: StoreOptions): boolean {
  const location = storeLocation(options);
  return location.includes('://') || existsSync(location);
}

/** Whether a gateway that asks callers who they are has nothing but stored keys to tell. */
export function needsKeys({ auth, host }: Registry): boolean {
  return !auth && !host?.authenticates;
}

/** Whether a gateway opens a store, and makes one if there is none, even where it needs no keys. */
export function wantsStore({ tools }: Registry, options: StoreOptions): boolean {
  const hasDevices = tools.some(({ provider }) => provider.kind === 'device');
  return hasDevices || namedStore(options) !== undefined || storeExists(options);
}

/** A store that is opened once its file exists, as after a first `unmount`, and that is never created from here. */
export function awaitedStore(options: StoreOptions): { find: StoreFinder; close(): Promise<void> } {
  // Absolute, since a handler may change the working directory.
  const path = resolve(storeLocation(options));
  let opening: Promise<Store> | undefined;
  return {
    find() {
      if (!opening && existsSync(path)) {
        opening = openStore(path);
        opening.catch(() => {
          opening = undefined;
        });
      }
      return opening;
    },
    close: async () => (await opening?.catch(() => undefined))?.close(),
  };
}

export async function withStore<T>(options: StoreOptions, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStoreUnderItsKey(storeLocation(options));
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** For commands whose empty answer from a new store would mislead. */
export function withExistingStore<T>(options: StoreOptions, use: (store: Store) => Promise<T>): Promise<T> {
  if (!storeExists(options)) throw new UsageError('There is no store here. Name it with --store or TOOLWRIGHT_STORE.');
  return withStore(options, use);
}

/** Who the audit record says made a change from the command line. */
export function commandActor(): Actor {
  try {
    return { via: 'cli', name: `${userInfo().username}@${hostname()}` };
  } catch {
    // A container may run as a user id that has no name.
    return { via: 'cli', name: `${process.getuid?.()}@${hostname()}` };
  }
}
