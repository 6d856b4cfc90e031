import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { promptAt, resourceAt } from '../../support/content.js';
import { gatewayOf, keyWith } from '../../support/gateway.js';
import { connectHttp, ERAS } from '../../support/mcp.js';
import { objectSchema, toolAt } from '../../support/registry.js';

export const until = (check) => vi.waitFor(check, { timeout: 10_000, interval: 10 });

/** Makes each stream's half-second look come every 10 ms. That also gives a wrong notice more chances to show. */
export function lookOften() {
  beforeEach(() => {
    const { setInterval: real } = globalThis;
    const spy = vi.spyOn(globalThis, 'setInterval');
    spy.mockImplementation((run, ms, ...rest) => real(run, ms === 500 ? 10 : ms, ...rest));
    return () => spy.mockRestore();
  });
}

export const tools = [
  toolAt('touch', {
    inputSchema: objectSchema({ uri: { type: 'string' } }),
    execute: ({ uri }, gateway) => gateway.resourceUpdated(uri),
  }),
  toolAt('more/tool'),
];
export const registry = {
  resources: [resourceAt('docs/page', 'docs://{slug}'), resourceAt('secret/page', 'secret://page')],
  prompts: [promptAt('ask/one'), promptAt('secret/prompt')],
};

/** What a client hears, as `tools`, `resources`, `prompts` or a URI, once it listens in the way of its era. */
export async function hear(era, { client }, uris = []) {
  const heard = [];
  client.fallbackNotificationHandler = async ({ method, params }) => heard.push(params?.uri ?? method.split('/')[1]);
  if (era === ERAS[0]) {
    for (const uri of uris) await client.subscribeResource({ uri });
    return { heard };
  }
  const lists = { toolsListChanged: true, resourcesListChanged: true, promptsListChanged: true };
  return { heard, stream: await client.listen({ ...lists, resourceSubscriptions: uris }) };
}

/** `openStores` gives two connections to one new store. Streams reach the first replica, and all else the second. */
export function noticeCases(openStores) {
  describe.each(ERAS)('across replicas, a %s client', (era) => {
    async function setUp(uris) {
      const stores = await openStores();
      const [streaming, other] = stores.map((store) => gatewayOf(tools, { store, registry }).gateway);
      const { id, key } = await keyWith(stores[1], ['**']);
      const streams = [];
      const fetch = async (request) => {
        if (request.method !== 'GET' && request.headers.get('mcp-method') !== 'subscriptions/listen')
          return other.fetch(request);
        const response = await streaming.fetch(request);
        streams.push(response.status);
        return response;
      };
      const connection = await connectHttp(era, 'http://localhost/~mcp', { key, fetch });
      onTestFinished(() => Promise.all([connection.close(), streaming.close(), other.close()]));
      const hearing = await hear(era, connection, uris);
      await until(() => expect(streams).toEqual([200]));
      return { ...hearing, ...connection, store: stores[1], other, id, streams };
    }

    test('hears of the resources that it subscribed to, while it may see them', async () => {
      const { heard, call, other, store } = await setUp(['docs://a', 'secret://page']);
      await call('touch', { uri: 'docs://b' });
      await call('touch', { uri: 'secret://page' });
      await until(() => expect(heard).toEqual(['secret://page']));
      await store.setMounted('secret/page', false);
      await other.resourceUpdated('secret://page');
      await other.resourceUpdated('docs://a');
      await until(() => expect(heard).toEqual(['secret://page', 'resources', 'docs://a']));
    });

    test('hears of just the lists that a scope or a mount changes, until its key is revoked', async () => {
      const { heard, store, id, stream, streams } = await setUp();
      const deny = { effect: 'deny', glob: 'secret/**', actions: ['read'] };
      await store.updateKey(id, { scopes: [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }, deny] });
      await until(() => expect(heard.toSorted()).toEqual(['prompts', 'resources']));
      await store.setMounted('secret', false);
      await store.setMounted('more', false);
      await until(() => expect(heard.slice(2)).toEqual(['tools']));
      await store.revokeKey(id);
      if (stream) expect(await stream.closed).toBe('graceful');
      else await until(() => expect(streams).toEqual([200, 401]));
    });
  });
}
