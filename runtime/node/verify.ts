import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Core } from '../core/core.js';
import type { HostValues } from '../core/options.js';
import { features } from '../gateway.js';
import type { Check } from '../shared/check.js';
import type { Log } from '../shared/log.js';
import type { Registry } from '../shared/registry.js';
import { inspectStore } from '../store/open.js';
import { remark } from './output.js';
import { filterOutput } from './process.js';
import type { RegistrySource } from './registry-source.js';
import { namedStore, needsKeys, type StoreOptions, storeExists, storeLocation, wantsStore } from './store-option.js';
import { verifyAndExit } from './verify-checks.js';

export interface VerifyOptions extends StoreOptions {
  readonly json?: boolean;
  readonly hostValues?: HostValues;
}

/** Asks each feature what it needs in order to serve. Nothing listens, and no entry is called. */
export function verify(source: RegistrySource, options: VerifyOptions): Promise<never> {
  let core: Core | undefined;
  const redact = (text: string): string => core?.redact?.(text) ?? text;
  // Each part is worked out when its turn comes, since the host module's start decides which entries there are.
  async function* checksOf(registry: Registry, directory: string): AsyncIterable<Check> {
    // The store is first, since the project's code may change the working directory.
    if (!source.hasNoStore && (needsKeys(registry) || wantsStore(registry, options))) yield storeCheck(options);
    const failures: string[] = [];
    const log: Log = ({ event, cause }) => void (event === 'close_failed' && failures.push(String(cause)));
    // Without the store, so that no feature starts to work on it.
    const started = new Core({ registry, directory, host: options.hostValues, localAccount: {}, log }, features);
    core = started;
    if (registry.host) filterOutput(redact);
    for (const feature of started.features) yield* (await feature.verify?.()) ?? [];
    if (!registry.host) return;
    yield { group: 'host', name: 'stop', run: () => started.stop().then(() => failures) };
  }
  const open = async (): Promise<AsyncIterable<Check> | undefined> => {
    const opened = await source.open(options, () => {});
    return opened && checksOf(opened.registry, opened.directory);
  };
  return verifyAndExit(open, options.json, redact);
}

function storeCheck(options: StoreOptions): Check {
  return {
    group: 'stores',
    name: namedStore(options) === undefined ? 'default' : 'configured',
    async run() {
      const location = storeLocation(options);
      if (!storeExists(options)) await checkCanBeMade(location);
      else {
        for (const change of await inspectStore(location))
          remark(`The store is left as it is. \`serve\` or \`migrate\` will ${change}.`);
      }
      return [];
    },
  };
}

/** `serve` will make it. Making it here would leave a file behind, perhaps with the wrong owner. */
async function checkCanBeMade(location: string): Promise<void> {
  await inspectStore(':memory:');
  let folder = dirname(resolve(location));
  while (!existsSync(folder)) folder = dirname(folder);
  try {
    accessSync(`${folder}/.`, constants.W_OK);
  } catch {
    throw new Error(`It is not there yet, and cannot be made in ${folder}. Choose another with --store.`);
  }
}
