import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Core } from '../core/core.js';
import { features } from '../gateway.js';
import type { Check } from '../shared/check.js';
import { openStore } from '../store/open.js';
import type { RegistrySource } from './registry-source.js';
import { type StoreOptions, storeExists, storeLocation, withStore } from './store-option.js';
import { verifyAndExit } from './verify-checks.js';

export interface VerifyOptions extends StoreOptions {
  readonly json?: boolean;
}

/** Asks each feature what it needs in order to serve. Nothing listens, and no entry is called. */
export function verify(source: RegistrySource, options: VerifyOptions): Promise<never> {
  return verifyAndExit(async () => {
    const opened = await source.open(options, () => {});
    if (!opened) return undefined;
    const { registry, directory } = opened;
    // Without the store, so that no feature starts to work on it.
    const core = new Core({ registry, directory, localAccount: {}, log: () => {} }, features);
    const checks = await Promise.all(core.features.map((feature) => feature.verify?.() ?? []));
    // The store is first, since a handler's module may change the working directory.
    return [storeCheck(options), ...checks.flat()];
  }, options.json);
}

function storeCheck(options: StoreOptions): Check {
  return {
    group: 'stores',
    name: options.store === undefined ? 'default' : 'configured',
    async run() {
      if (storeExists(options)) await withStore(options, (store) => store.listKeys());
      else await checkCanBeMade(storeLocation(options));
      return [];
    },
  };
}

/** `serve` will make it. Making it here would leave a file behind, perhaps with the wrong owner. */
async function checkCanBeMade(location: string): Promise<void> {
  await (await openStore(':memory:')).close();
  let folder = dirname(resolve(location));
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(`${folder}/.`, constants.W_OK);
  } catch {
    throw new Error(`It is not there yet, and cannot be made in ${folder}. Choose another with --store.`);
  }
}
