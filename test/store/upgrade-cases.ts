import { describe, expect, it } from 'vitest';
import { allow, createRig, succeeded } from '../operations/mailbox/rig.js';
import { newStoreKey, open, openAsRelease, rowsOf } from './support.js';

/** A rolling upgrade, with the release's own code as the old replica. `newLocation` gives an empty store. */
export function describeUpgrade(newLocation) {
  describe('beside a replica of the release', () => {
    it("sees the release's changes at the next read, and the release sees its changes", async () => {
      const location = await newLocation();
      const old = await openAsRelease(location);
      const { key, secret } = await old.createKey({ name: 'a', scopes: [], permissions: [] });
      await old.accessBySecret(secret);
      const store = await open(location);
      // As after a restart, or from its command line.
      const command = await openAsRelease(location);

      expect(await store.accessBySecret(secret)).toEqual({ key, unmounted: [] });
      await command.updateKey(key.id, { scopes: [allow('a', 'read')] });
      expect((await store.accessBySecret(secret)).key.scopes).toEqual([allow('a', 'read')]);
      for (const mounted of [false, true]) {
        await command.setMounted('billing', mounted);
        expect((await store.accessBySecret(secret)).unmounted).toEqual(mounted ? [] : ['billing']);
        expect(await store.unmounted()).toEqual(mounted ? [] : ['billing']);
      }
      await command.revokeKey(key.id);
      expect((await store.accessBySecret(secret)).key).toBeUndefined();

      const made = await store.createKey({ name: 'b', scopes: [], permissions: [], operator: true, rate: '1/s' });
      expect((await old.accessBySecret(made.secret)).key.id).toBe(made.key.id);
      await store.revokeKey(made.key.id);
      expect((await old.accessBySecret(made.secret)).key).toBeUndefined();
      expect(await store.signingKey()).toEqual(await old.signingKey());
    });

    it.each(['caller', 'device'])('completes a call whose %s is on the release', async (side) => {
      const location = await newLocation();
      const stores = [await openAsRelease(location), await open(location)];
      const rig = await createRig(side === 'caller' ? stores : stores.reverse());
      await rig.poll();
      const calling = rig.call('realtime', { idempotencyKey: 'once' });
      const { assignments } = await rig.poll({ wait: true });
      expect(assignments).toMatchObject([{ input: { door: 1 } }]);
      await rig.report(assignments[0].operationId, succeeded({ isOpen: true }));
      const answer = await calling;
      expect(answer.result.structuredContent).toEqual({ isOpen: true });
      const again = {
        entry: rig.tool,
        input: { door: 1 },
        caller: rig.owner,
        delivery: 'realtime',
        idempotencyKey: 'once',
      };
      expect(await rig.back.dispatch(again)).toEqual(answer);
    });

    it.each([
      ['the release', openAsRelease, /toolwright_unmounted/, /schema is version 2.*Upgrade Toolwright/],
      ['a replica without the key', open, /Set TOOLWRIGHT_STORE_KEY/, /it is encrypted.*Set TOOLWRIGHT_STORE_KEY/],
    ])('shuts out %s once it is encrypted, and loses nothing', async (_, openOld, whileRunning, atStart) => {
      const location = await newLocation();
      const old = await openOld(location);
      const rig = await createRig([old, old]);
      const [claimed] = [await rig.enqueue(), await rig.poll()];
      const queued = await rig.enqueue();
      await old.unmounted();

      const store = await open(location, newStoreKey());
      const before = await rowsOf(store, 'toolwright_operations');
      await expect(old.accessBySecret('any')).rejects.toThrow(whileRunning);
      await expect(old.unmounted()).rejects.toThrow(whileRunning);
      await expect(old.setMounted('billing', false)).rejects.toThrow();
      await expect(openOld(location)).rejects.toThrow(atStart);
      // Requests that had already been let in.
      await expect(rig.poll({ holding: [claimed] })).rejects.toMatchObject({ code: 'unavailable' });
      await expect(rig.report(claimed, succeeded({}))).rejects.toMatchObject({ code: 'unavailable' });
      const [{ sequence: _sequence, sealed_input, ...row }] = before;
      const insert = old.database.build.insertInto('toolwright_operations').values({ ...row, id: 'new', input: '{}' });
      await expect(old.database.rows(insert)).rejects.toThrow(/input/);
      expect(await rowsOf(store, 'toolwright_operations')).toEqual(before);

      const next = await createRig([store, store]);
      next.tools.set(rig.tool.path, rig.tool);
      const asDevice = { caller: rig.deviceKey, device: rig.device, token: rig.token };
      expect(await next.report(claimed, succeeded({}), asDevice)).toBe(true);
      expect((await next.poll(asDevice)).assignments).toMatchObject([{ operationId: queued, input: { door: 1 } }]);
    });
  });
}
