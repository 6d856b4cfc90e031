import type { Selection } from '../../catalog/catalog.js';
import type { View } from '../../catalog/view.js';
import { Caller, type Identity } from '../../identity/caller.js';
import { GatewayError, UsageError } from '../../shared/errors.js';
import type { KeyRecord } from '../../store/store.js';
import { type AdminRequest, type Fields, readFields } from './admin-request.js';
import { changesOf, type Grant, idleWarnings, isEmpty, newKeyOf } from './grants.js';
import { keyJson, stateOf } from './json.js';
import { unmatchedScopes } from './unmatched.js';

/** Messages name a field as it is, where the commands put `--` before it. */
const AS_FIELDS = '';

const GRANT_FIELDS = {
  allow: 'a list of texts',
  deny: 'a list of texts',
  permissions: 'a list of texts',
  device: 'text or null',
  expires: 'text or null',
  rate: 'text or null',
  operator: 'true or false',
} satisfies Record<keyof Grant, Fields[string]>;

export async function listKeys({ store }: AdminRequest): Promise<object> {
  await store.saveLastUse();
  return { keys: (await store.listKeys()).map(keyJson) };
}

export async function showKey(request: AdminRequest): Promise<object> {
  await request.store.saveLastUse();
  return { key: keyJson(await findKey(request)) };
}

export async function createKey(request: AdminRequest): Promise<object> {
  const { name = '', ...grant } = readNamedGrant(request);
  const { key, secret } = await request.store.createKey(newKeyOf(name, grant, AS_FIELDS), request.actor);
  return { key: keyJson(key), secret, warnings: warningsOf(request, key) };
}

export async function updateKey(request: AdminRequest): Promise<object> {
  const grant: Grant = readFields(request.body, GRANT_FIELDS);
  if (isEmpty(grant)) throw new UsageError(`Nothing to change. Give one of ${Object.keys(GRANT_FIELDS).join(', ')}.`);
  const { id, scopes, revokedAt } = await findKey(request);
  if (revokedAt !== undefined)
    throw new GatewayError('conflict', `${id} is revoked, which is final. Create a new key.`);
  const key = (await request.store.updateKey(id, changesOf(grant, scopes, AS_FIELDS), request.actor)) as KeyRecord;
  return { key: keyJson(key), warnings: warningsOf(request, key) };
}

export async function revokeKey(request: AdminRequest): Promise<object> {
  const { id } = await findKey(request);
  return { key: keyJson((await request.store.revokeKey(id, request.actor)) as KeyRecord) };
}

export async function previewKey(request: AdminRequest): Promise<object> {
  const key = await findKey(request);
  if (stateOf(key) !== 'active') return { entries: [], warnings: [`The key is ${stateOf(key)}, so it sees nothing.`] };
  const view = viewOf(request, key);
  return { entries: entriesJson(view, await view.visible('readable')), warnings: warningsOf(request, key) };
}

/** No `checkAccess` is asked, since it may depend on an id that the key does not have yet. */
export async function previewGrant(request: AdminRequest): Promise<object> {
  const key = { id: 'preview', ...newKeyOf('preview', readNamedGrant(request), AS_FIELDS) };
  const view = viewOf(request, key);
  return { entries: entriesJson(view, view.granted('readable')), warnings: warningsOf(request, key) };
}

function readNamedGrant({ body }: AdminRequest): Grant & { name?: string } {
  return readFields(body, { name: 'text', ...GRANT_FIELDS });
}

async function findKey({ store, id }: AdminRequest): Promise<KeyRecord> {
  const key = (await store.listKeys()).find((each) => each.id === id);
  // What was given is not repeated, since it may be a secret.
  if (!key) throw new GatewayError('not_found', 'No key has that id. /~admin/keys lists the ids.');
  return key;
}

function viewOf({ core, view }: AdminRequest, key: Identity): View {
  return core.viewOf(new Caller(key, view.caller.unmounted, true), view.request);
}

function entriesJson({ caller }: View, entries: Selection): object[] {
  return entries.map(({ path, kind, loadGuard }) => ({
    path,
    kind,
    callable: caller.may('call', path),
    hasOwnCheck: loadGuard !== undefined,
  }));
}

function warningsOf({ view }: AdminRequest, key: Omit<KeyRecord, 'createdAt'>): string[] {
  return [...idleWarnings(key, AS_FIELDS), ...unmatchedScopes(key.scopes, view.catalog.entries, AS_FIELDS)];
}
