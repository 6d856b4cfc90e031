import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../runtime/store/open.js';
import type { Store } from '../../runtime/store/store.js';
import { repository, runNode } from '../support/project.js';

const scopes = [{ effect: 'allow', glob: 'a/**', actions: ['read', 'call'] }];
const someKey = { name: 'agent', scopes, permissions: ['edit'] };

/** What a store does, whichever database holds it. `newLocation` gives an empty one. */
export function describeStore(newLocation) {
  describe('the store', () => {
    let store: Store;
    let other: Store;
    beforeAll(async () => {
      const location = await newLocation();
      [store, other] = await Promise.all([openStore(location), openStore(location)]);
    });
    afterAll(() => Promise.all([store.close(), other.close()]));

    it('finds a key by its secret, and keeps only a hash', async () => {
      const { key, secret } = await store.createKey({ ...someKey, device: 'lobby' });
      expect(key).toEqual({ ...someKey, device: 'lobby', id: expect.any(String), createdAt: expect.any(Number) });
      expect(Math.abs(key.createdAt - Date.now())).toBeLessThan(60_000);
      expect(await other.accessBySecret(secret)).toEqual({ key, unmounted: [] });
      expect(await other.listKeys()).toContainEqual(key);
      const rows = await store.database.rows(store.database.build.selectFrom('toolwright_keys').selectAll());
      expect(JSON.stringify(rows)).not.toContain(secret.slice(4));
      for (const wrong of ['', `${secret}x`, key.id, rows[0].secret_hash, "' or '1'='1", '\0']) {
        expect(await store.accessBySecret(wrong)).toEqual({ unmounted: [] });
      }
    });

    it('keeps any text as it was given', async () => {
      const text = "名前 '; -- \0 \ud800";
      const { secret } = await store.createKey({ name: text, scopes: [], permissions: [text, '__proto__'] });
      expect((await other.accessBySecret(secret)).key).toMatchObject({ name: text, permissions: [text, '__proto__'] });
    });

    it('replaces only the fields given, and clears on null', async () => {
      const { key } = await store.createKey({ ...someKey, device: 'lobby', expiresAt: 4e12 });
      expect(await store.updateKey(key.id, {})).toEqual(key);
      expect(await store.updateKey(key.id, { permissions: [] })).toEqual({ ...key, permissions: [] });
      expect(await store.updateKey(key.id, { scopes: [], device: null, expiresAt: null })).toEqual({
        id: key.id,
        name: 'agent',
        scopes: [],
        permissions: [],
        createdAt: key.createdAt,
      });
      expect(await store.updateKey('key_none', { scopes })).toBeUndefined();
      await expect(store.updateKey(key.id, { scopes, basedOnScopes: scopes })).rejects.toThrow('just changed');
      expect(await store.updateKey(key.id, { scopes, basedOnScopes: [] })).toMatchObject({ scopes });
    });

    it('shows a revocation or an expiry to another connection at once', async () => {
      const [revoked, expired, kept] = await Promise.all([1, 2, 3].map(() => store.createKey(someKey)));
      for (const { secret } of [revoked, expired]) expect((await other.accessBySecret(secret)).key).toBeDefined();
      const { revokedAt } = await store.revokeKey(revoked.key.id);
      await store.updateKey(expired.key.id, { expiresAt: Date.now() - 1000 });
      for (const { key, secret } of [revoked, expired]) {
        expect((await other.accessBySecret(secret)).key).toBeUndefined();
        expect((await other.accessByKeyId(key.id)).key).toBeUndefined();
      }
      expect((await other.accessByKeyId(kept.key.id)).key).toEqual(kept.key);
      expect((await store.revokeKey(revoked.key.id)).revokedAt).toBe(revokedAt);
      expect(await store.revokeKey('key_none')).toBeUndefined();
    });

    it('never answers from a read that began before the question', async () => {
      const [first, second] = await Promise.all([1, 2].map(() => store.createKey(someKey)));
      const together = await Promise.all([first, second, first].map(({ secret }) => other.accessBySecret(secret)));
      expect(together.map(({ key }) => key.id)).toEqual([first.key.id, second.key.id, first.key.id]);
      const earlier = other.accessBySecret(first.secret);
      await store.revokeKey(first.key.id);
      expect((await other.accessBySecret(first.secret)).key).toBeUndefined();
      await earlier;
    });

    it('gives the unmounted paths with or without a key', async () => {
      const { secret } = await store.createKey(someKey);
      const changes = [];
      for (const path of ['b', 'a/x', 'b']) changes.push(await store.setMounted(path, false));
      expect(changes).toEqual([true, true, false]);
      expect(await other.unmounted()).toEqual(['a/x', 'b']);
      expect((await other.accessBySecret(secret)).unmounted.toSorted()).toEqual(['a/x', 'b']);
      expect((await other.accessBySecret('wrong')).unmounted).toHaveLength(2);
      expect([await store.setMounted('b', true), await store.setMounted('b', true)]).toEqual([true, false]);
      expect(await other.unmounted()).toEqual(['a/x']);
    });

    it('lets a key that it has already read expire, with no write', async () => {
      const { key: clock } = await store.createKey(someKey);
      const { secret } = await store.createKey({ ...someKey, expiresAt: clock.createdAt + 700 });
      await other.accessBySecret(secret);
      await expect.poll(async () => (await other.accessBySecret(secret)).key, { timeout: 5000 }).toBeUndefined();
    });

    it('saves the last use of keys together, and never moves it back', async () => {
      const [used, idle] = await Promise.all([1, 2].map(() => store.createKey(someKey)));
      const lastUseOf = async ({ key }) => (await store.listKeys()).find(({ id }) => id === key.id).lastUsedAt;
      await store.accessBySecret(used.secret);
      await sleep(5);
      await other.accessBySecret(used.secret);
      expect(await lastUseOf(used)).toBeUndefined();
      await other.saveLastUse();
      const latest = await lastUseOf(used);
      expect(latest).toBeGreaterThan(used.key.createdAt);
      await store.saveLastUse();
      expect([await lastUseOf(used), await lastUseOf(idle)]).toEqual([latest, undefined]);
    });

    it('makes a change and its record together, or neither', async () => {
      const own = await openStore(await newLocation());
      onTestFinished(() => own.close());
      const { key } = await own.createKey(someKey);
      const rename = (from, to) => own.database.rows(own.database.build.schema.alterTable(from).renameTo(to));
      await rename('toolwright_audit', 'elsewhere');
      await expect(own.revokeKey(key.id)).rejects.toThrow(/toolwright_audit/);
      await rename('elsewhere', 'toolwright_audit');
      await rename('toolwright_keys', 'elsewhere');
      await expect(own.createKey(someKey)).rejects.toThrow(/toolwright_keys/);
      await rename('elsewhere', 'toolwright_keys');
      expect(await own.listKeys()).toEqual([key]);
      expect(await own.audit(10)).toMatchObject([{ action: 'key.create', target: key.id, actor: { via: 'program' } }]);
    });

    it('lets several processes create it at once, with one signing key', async () => {
      const script = `
        const { openStore } = await import('${pathToFileURL(repository)}lib/runtime/store/open.js');
        await (await openStore(':memory:')).close();
        await new Promise((resolve) => setTimeout(resolve, process.argv[2] - Date.now()));
        const store = await openStore(process.argv[1]);
        console.log(Buffer.from(await store.signingKey()).toString('hex'));
        await store.close();`;
      const args = ['--input-type=module', '-e', script, await newLocation(), String(Date.now() + 1000)];
      const runs = await Promise.all([1, 2, 3, 4].map(() => runNode(args)));
      expect(runs[0]).toEqual({ code: 0, stdout: expect.stringMatching(/^[0-9a-f]{64}\n$/), stderr: '' });
      expect(runs).toEqual(runs.map(() => runs[0]));
      expect(Buffer.from(await store.signingKey()).toString('hex')).not.toBe(runs[0].stdout.trim());
    });

    it('refuses a newer schema, and fails rather than answers once closed', async () => {
      const location = await newLocation();
      const newer = await openStore(location);
      const { build, rows } = newer.database;
      await rows(build.updateTable('toolwright_settings').set({ value: '99' }).where('name', '=', 'schema_version'));
      await newer.close();
      await expect(newer.accessBySecret('any')).rejects.toThrow();
      await expect(openStore(location)).rejects.toMatchObject({
        name: 'UsageError',
        message: expect.stringMatching(/schema is version 99.*Upgrade Toolwright/),
      });
    });
  });
}
