import type { Command } from 'commander';
import { UsageError } from '../shared/errors.js';
import { isWithin, trimSlashes } from '../shared/paths.js';
import { print, printJson, remark } from './output.js';
import { withExample } from './program.js';
import type { RegistrySource } from './registry-source.js';
import { type StoreOptions, storeExists, storeLocation, storeOption, withStore } from './store-option.js';
import { warnOfUnmatchedSubtree } from './unmatched.js';

interface MountOptions extends StoreOptions {
  readonly json?: boolean;
}

export function addMountCommands(program: Command, source: RegistrySource): void {
  const descriptions = {
    unmount: 'take a subtree out of service, on every gateway that shares the store',
    mount: 'put an unmounted subtree back in service',
  };
  for (const [name, description] of Object.entries(descriptions)) {
    withExample(program.command(`${name} <path>`), `${program.name()} ${name} billing`)
      .description(description)
      .addOption(storeOption())
      .option('--json', 'print JSON')
      .action((path: string, options: MountOptions) => setMounted(path, name === 'mount', options, source));
  }
}

async function setMounted(
  written: string,
  mounted: boolean,
  options: MountOptions,
  source: RegistrySource,
): Promise<void> {
  const path = trimSlashes(written);
  // An empty argument is more likely an unset variable than a wish to unmount everything.
  if (written !== '/' && !path.split('/').every((segment) => /^(?!\.\.?$)[\w.-]+$/.test(segment))) {
    throw new UsageError(`"${written}" is not a path. Write one like billing or billing/refund, or / for every tool.`);
  }
  const isNew = !storeExists(options);
  const { changed, unmounted } = await withStore(options, async (store) => ({
    changed: await store.setMounted(path, mounted),
    unmounted: await store.unmounted(),
  }));
  const state = mounted ? 'mounted' : 'unmounted';
  if (options.json) printJson({ path, changed, unmounted });
  else print(`${path || '/'} ${changed ? 'is now' : 'was already'} ${state}.`);

  if (path !== '' && !(mounted && changed)) warnOfUnmatchedSubtree(path, await source.names());
  const above = mounted ? unmounted.find((subtree) => isWithin(path, subtree)) : undefined;
  if (above !== undefined) remark(`warning: It stays out of service, because ${above || '/'} is unmounted.`);
  if (isNew)
    remark(`warning: ${storeLocation(options)} is a new store. If the gateway uses another, name it with --store.`);
}
