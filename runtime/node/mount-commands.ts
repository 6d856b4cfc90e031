import type { Command } from 'commander';
import { changeMount, mountWarnings, parseMountPath } from '../features/admin/mounts.js';
import { print, printJson, remark, warn } from './output.js';
import { withExample } from './program.js';
import type { RegistrySource } from './registry-source.js';
import {
  commandActor,
  type StoreOptions,
  storeExists,
  storeLocation,
  storeOption,
  withExistingStore,
  withStore,
} from './store-option.js';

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
  withExample(program.command('mounts'), `${program.name()} mounts --json`)
    .description('list the subtrees that are out of service')
    .addOption(storeOption())
    .option('--json', 'print JSON')
    .action(listUnmounted);
}

async function listUnmounted(options: MountOptions): Promise<void> {
  const unmounted = await withExistingStore(options, (store) => store.unmounted());
  if (options.json) printJson({ unmounted });
  else if (unmounted.length === 0) remark('Nothing is unmounted.');
  else for (const path of unmounted) print(path || '/');
}

async function setMounted(
  written: string,
  mounted: boolean,
  options: MountOptions,
  source: RegistrySource,
): Promise<void> {
  const path = parseMountPath(written);
  const isNew = !storeExists(options);
  const change = await withStore(options, (store) => changeMount(store, path, mounted, commandActor()));
  if (options.json) printJson(change);
  else print(`${path || '/'} ${change.changed ? 'is now' : 'was already'} ${mounted ? 'mounted' : 'unmounted'}.`);
  warn(mountWarnings(change, mounted, path === '' || (mounted && change.changed) ? [] : await source.names()));
  if (isNew) warn([`${storeLocation(options)} is a new store. If the gateway uses another, name it with --store.`]);
}
