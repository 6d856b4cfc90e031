import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { Inbox } from '../../runtime/store/inbox.js';
import { Relay } from '../../runtime/store/relay.js';

const owner = 'ann';
const until = (check) => vi.waitFor(check, 10_000);

/** `openTables` gives two views of one new table, as two processes have. */
export function relayCases(openTables) {
  const openRelays = async () => {
    const tables = await openTables();
    const fail = (error) => expect.unreachable(error);
    return { tables, relays: tables.map((table) => new Relay(async () => table, fail)) };
  };

  test('each subscriber of a topic hears each later message once, in order', async () => {
    const { relays } = await openRelays();
    await relays[0].publish('news', 'early', { owner });
    await sleep(50);
    const heard = [[], []];
    const stops = relays.map((relay, at) => relay.subscribe('news', (message) => heard[at].push(message)));
    const messages = [1, { text: 'a\0\ud800' }, 3];
    for (const message of messages) {
      await relays[0].publish('other', 'stray', { owner });
      await relays[0].publish('news', message, { owner });
    }
    await until(() => expect(heard).toEqual([messages, messages]));
    for (const stop of stops) stop();
  });

  test('state is shared, replaced, deleted and expires', async () => {
    const [one, two] = (await openRelays()).relays;
    await one.set('session', 'a', 1, { owner, lifeMs: 60_000 });
    await one.set('session', 'a', 2, { owner, lifeMs: 60_000 });
    await one.set('session', 'b', 3, { owner, lifeMs: 1 });
    await until(async () => expect(await two.values('session')).toEqual([2]));
    expect(await two.get('session', 'a')).toBe(2);
    await two.delete('session', 'a');
    expect(await one.get('session', 'a')).toBeUndefined();
  });

  test("a sweep keeps an owner's newest rows, and all of another's", async () => {
    const [table] = (await openRelays()).tables;
    for (const name of ['bob1', 'ann1', 'ann2', 'ann3']) {
      await table.write({ topic: 't', name, owner: name.slice(0, 3), value: '0' }, 60_000);
      await sleep(3);
    }
    await table.sweep(['ann'], 2);
    expect((await table.read('t', {})).map(({ name }) => name)).toEqual(['bob1', 'ann2', 'ann3']);
  });

  test('an address hears its owner alone, from any process', async () => {
    const [one, two] = (await openRelays()).relays.map((relay) => new Inbox(relay));
    const heard = [];
    const address = one.open('ann', (message) => heard.push(message));
    await one.send(address.id, 'bob', 'near stranger');
    await two.send(address.id, 'bob', 'far stranger');
    await one.send(address.id, 'ann', 'near');
    await two.send(address.id, 'ann', 'far');
    await until(() => expect(heard).toEqual(['near', 'far']));
    address.close();
  });
}
