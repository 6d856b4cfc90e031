import type { View } from '../../catalog/view.js';
import type { Identity } from '../../identity/caller.js';
import { GatewayError } from '../../shared/errors.js';
import type { Database } from '../../store/database.js';
import type { Store } from '../../store/store.js';
import { isTool } from '../tools/entry.js';
import { type AdminRequest, cursorOf } from './admin-request.js';
import { isoTime, stateOf } from './json.js';

const PAGE_SIZE = 50;

interface Device {
  readonly id: string;
  online: boolean;
  lastSeenAt?: string;
  queued: number;
  claimed: number;
  oldestQueuedAt?: string;
  readonly tools: string[];
  readonly keys: string[];
}

/** Every device that a tool, a key, a poll or an operation names, so that one whose tools are gone still shows. */
export async function listDevices({
  store,
  view,
}: {
  store: Store;
  view: Pick<View, 'catalog'>;
}): Promise<{ devices: Device[] }> {
  const { build, rows, now } = store.database;
  const [keys, sightings, queues] = await Promise.all([
    store.listKeys(),
    rows(
      build
        .selectFrom('toolwright_presence')
        .select(({ fn }) => ['device', fn.max('seen_at').as('seen'), fn.max('online_until').as('until'), now.as('now')])
        .groupBy('device'),
    ),
    rows(
      unfinished(store.database)
        .select(({ fn }) => ['device', 'state', fn.countAll<number>().as('count'), fn.min('created_at').as('oldest')])
        .groupBy(['device', 'state']),
    ),
  ]);
  const devices = new Map<string, Device>();
  const device = (id: string): Device => {
    if (!devices.has(id)) devices.set(id, { id, online: false, queued: 0, claimed: 0, tools: [], keys: [] });
    return devices.get(id) as Device;
  };
  for (const entry of view.catalog.entries) {
    if (isTool(entry) && entry.provider.kind === 'device') device(entry.provider.device).tools.push(entry.path);
  }
  for (const key of keys) if (key.device && stateOf(key) === 'active') device(key.device).keys.push(key.id);
  for (const row of sightings) {
    Object.assign(device(row.device), { online: row.until > row.now, lastSeenAt: isoTime(row.seen) });
  }
  for (const { device: id, state, count, oldest } of queues) {
    Object.assign(
      device(id),
      state === 'queued' ? { queued: count, oldestQueuedAt: isoTime(oldest) } : { claimed: count },
    );
  }
  return { devices: [...devices.keys()].sort().map(device) };
}

/** The queue says who asked for what, and leaves out the arguments, which belong to the caller. */
export async function showDevice(request: AdminRequest): Promise<object> {
  const after = cursorOf(request.http) ?? 0;
  const device = (await listDevices(request)).devices.find(({ id }) => id === request.id);
  if (!device) throw new GatewayError('not_found', 'There is no such device. /~admin/devices lists them.');
  const { database } = request.store;
  const found = await database.rows(
    unfinished(database)
      .select(['sequence', 'id', 'path', 'state', 'identity', 'created_at', 'due_at', 'cancel_requested'])
      .where('device', '=', device.id)
      .where('sequence', '>', after)
      .orderBy('sequence')
      .limit(PAGE_SIZE + 1),
  );
  const operations = found.slice(0, PAGE_SIZE).map((row) => {
    const { id, name }: Identity = JSON.parse(row.identity);
    return {
      ...{ operationId: row.id, path: row.path, state: row.state, owner: { id, name } },
      createdAt: isoTime(row.created_at),
      ...(row.state === 'queued' && { expiresAt: isoTime(row.due_at) }),
      ...(row.cancel_requested === 1 && { cancelRequested: true }),
    };
  });
  const nextCursor = found.length > PAGE_SIZE ? String(found[PAGE_SIZE - 1]?.sequence) : undefined;
  return { device, operations, nextCursor };
}

/** Never one whose time is up, whether or not a sweep has come by. */
function unfinished({ build, now }: Database) {
  return build.selectFrom('toolwright_operations').where('finished_at', 'is', null).where('due_at', '>', now);
}
