import { UsageError } from '../../shared/errors.js';
import { isWithin, trimSlashes } from '../../shared/paths.js';
import type { Actor, Store } from '../../store/store.js';
import { type AdminRequest, readFields } from './admin-request.js';
import { type EntryName, unmatchedSubtree } from './unmatched.js';

interface MountChange {
  readonly path: string;
  readonly changed: boolean;
  readonly unmounted: readonly string[];
}

export function parseMountPath(written: string): string {
  const path = trimSlashes(written);
  // An empty argument is more likely an unset variable than a wish to unmount everything.
  if (written === '/' || path.split('/').every((segment) => /^(?!\.\.?$)[\w.-]+$/.test(segment))) return path;
  throw new UsageError(`"${written}" is not a path. Write one like billing or billing/refund, or / for every tool.`);
}

export async function changeMount(store: Store, path: string, mounted: boolean, actor: Actor): Promise<MountChange> {
  return { path, changed: await store.setMounted(path, mounted, actor), unmounted: await store.unmounted() };
}

export function mountWarnings(change: MountChange, mounted: boolean, entries: readonly EntryName[]): string[] {
  const { path, changed, unmounted } = change;
  const above = mounted ? unmounted.find((subtree) => isWithin(path, subtree)) : undefined;
  return [
    ...(path === '' || (mounted && changed) ? [] : unmatchedSubtree(path, entries)),
    ...(above === undefined ? [] : [`It stays out of service, because ${above || '/'} is unmounted.`]),
  ];
}

export async function listMounts({ store }: AdminRequest): Promise<object> {
  return { unmounted: await store.unmounted() };
}

export async function setMount({ store, body, actor, view }: AdminRequest): Promise<object> {
  const { path, mounted } = readFields(body, { path: 'text', mounted: 'true or false' });
  if (typeof path !== 'string' || typeof mounted !== 'boolean') {
    throw new UsageError('Give both `path` and `mounted`, as in { "path": "billing", "mounted": false }.');
  }
  const change = await changeMount(store, parseMountPath(path), mounted, actor);
  return { ...change, warnings: mountWarnings(change, mounted, view.catalog.entries) };
}
