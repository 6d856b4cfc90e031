import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { inspectStore } from '../../runtime/store/open.js';
import { createRig, failureOf } from '../operations/mailbox/rig.js';
import { fill, newStoreKey, open, openAsRelease, rowsOf } from './support.js';

const OPERATIONS = 'toolwright_operations';
const noLog = () => () => '';

/**
 * `newLocation` gives an empty store, and `filesOf` the text of all that holds its data. A server also has logs: the
 * `watch` functions note where one ends, and return a function that reads what has been added since.
 */
export function describeEncryption({ newLocation, filesOf, watchStatements = noLog, watchChanges = noLog }) {
  const readable = (secrets, text) => secrets.filter((secret) => text.includes(secret));

  /** Through `store`, everything that `fill` left is as it was. It hands the queued call to its device. */
  async function expectWhole(store, rig, { ids, queued, result, error, signingKey }) {
    const next = await createRig([store, store]);
    next.tools.set(rig.tool.path, rig.tool);
    expect(await Promise.all(ids.map((id) => next.get(id, rig.owner)))).toMatchObject([
      { result: { text: result } },
      { error: { message: error } },
      { state: 'queued' },
    ]);
    const repeat = { ...queued, entry: rig.tool, caller: rig.owner };
    expect(await next.enqueue(repeat)).toBe(ids[2]);
    expect((await failureOf(next.enqueue({ ...repeat, input: {} }))).code).toBe('conflict');
    const { assignments } = await next.poll({ caller: rig.deviceKey, device: rig.device });
    expect(assignments).toMatchObject([{ operationId: ids[2], input: queued.input }]);
    expect(Buffer.from(await store.signingKey()).toString('hex')).toBe(signingKey);
  }

  async function filled(key, openFirst = open) {
    const location = await newLocation();
    const store = await openFirst(location, key);
    const rig = await createRig([store, store]);
    return { location, store, rig, contents: await fill(rig) };
  }

  describe('encryption', () => {
    it('leaves nothing readable in a new store or its logs', async () => {
      const logs = [await watchStatements(), await watchChanges()];
      const { location, store, rig, contents } = await filled(newStoreKey());
      await expectWhole(store, rig, contents);
      const texts = [await filesOf(location), ...(await Promise.all(logs.map((read) => read())))];
      expect(readable(contents.secrets, texts.join())).toEqual([]);
    });

    it("encrypts the release's store in place, with what it had deleted", async () => {
      const { location, rig, contents } = await filled(undefined, openAsRelease);
      expect(readable(contents.secrets, await filesOf(location))).toEqual(contents.secrets);
      const statements = await watchStatements();
      const store = await open(location, newStoreKey());
      // A server's write-ahead log copies the pages that the encryption itself changes.
      const changes = await watchChanges();
      expect(readable(contents.secrets, await filesOf(location))).toEqual([]);
      await expectWhole(store, rig, contents);
      expect(readable(contents.secrets, (await statements()) + (await changes()))).toEqual([]);
    });

    it('refuses a wrong or missing key, and changes nothing', async () => {
      const key = newStoreKey();
      const { location, store, rig, contents } = await filled(key);
      const everything = () => Promise.all([OPERATIONS, 'toolwright_settings'].map((table) => rowsOf(store, table)));
      const before = await everything();
      await expect(open(location)).rejects.toThrow(/it is encrypted, and no store key was given/);
      await expect(open(location, newStoreKey())).rejects.toThrow(
        /a key \(id \w+\) that is not in TOOLWRIGHT_STORE_KEY/,
      );
      expect(await everything()).toEqual(before);
      await expectWhole(await open(location, key), rig, contents);
    });

    it('says what an opening would change, and changes nothing itself', async () => {
      const [old, fresh] = [newStoreKey(), newStoreKey()];
      onTestFinished(() => void vi.unstubAllEnvs());
      const inspect = (location, key) => vi.stubEnv('TOOLWRIGHT_STORE_KEY', key) && inspectStore(location);
      const location = await newLocation();
      for (const key of [old, undefined]) expect(await inspect(location, key)).toEqual(['make its tables']);
      const store = await openAsRelease(location);
      const settings = await rowsOf(store, 'toolwright_settings');
      expect(await inspect(location, old)).toEqual(['add to its tables', expect.stringMatching(/^encrypt it/)]);
      expect(await rowsOf(store, 'toolwright_settings')).toEqual(settings);

      const running = await open(location, old);
      expect(await inspect(location, `${fresh},${old}`)).toEqual([expect.stringMatching(/^change its key/)]);
      expect([await inspect(location, old), await running.unmounted()]).toEqual([[], []]);
      await expect(inspect(location, fresh)).rejects.toThrow(/not in TOOLWRIGHT_STORE_KEY/);
      await expect(inspect(location, undefined)).rejects.toThrow(/no store key was given/);
    });

    it('rotates while replicas run, and never goes back to an old key', async () => {
      const [old, fresh] = [newStoreKey(), newStoreKey()];
      const { location, store: unprepared, rig, contents } = await filled(old);
      const prepared = await open(location, `${old},${fresh}`);
      await unprepared.unmounted();
      const keyIds = async () => new Set(JSON.stringify(await rowsOf(prepared, OPERATIONS)).match(/tw1\.\w+/g));
      const [oldId] = await keyIds();

      await open(location, `${fresh},${old}`);
      await expect(unprepared.unmounted()).rejects.toThrow(/can no longer use the store.*not in TOOLWRIGHT_STORE_KEY/);
      // A request that was let in before the change still writes with the old key, which is then still needed.
      await rig.enqueue({ entry: { ...rig.tool, provider: { kind: 'device', device: 'late' } } });
      await expect(open(location, fresh)).rejects.toThrow(`(id ${oldId.slice(4)})`);

      await prepared.unmounted();
      await open(location, `${old},${fresh}`);
      await fill(await createRig([prepared, prepared]));
      const ids = await keyIds();
      expect([ids.size, ids.has(oldId)]).toEqual([1, false]);
      const store = await open(location, fresh);
      await open(location, `${old},${fresh}`);
      expect(await keyIds()).toEqual(ids);
      await expect(open(location, old)).rejects.toThrow(/not in TOOLWRIGHT_STORE_KEY/);
      await expectWhole(store, rig, contents);
    });

    it('lets several processes encrypt it, and rotate it, at once', async () => {
      const [old, fresh] = [newStoreKey(), newStoreKey()];
      const { location, rig, contents } = await filled(undefined, openAsRelease);
      for (const key of [old, `${fresh},${old}`]) await Promise.all([1, 2, 3].map(() => open(location, key)));
      await expectWhole(await open(location, fresh), rig, contents);
    });

    it('accepts no value that was moved, changed or written in the clear, and the queue goes on', async () => {
      const key = newStoreKey();
      const { location, store, rig, contents } = await filled(key);
      const { build, rows } = store.database;
      const set = (id, values) => rows(build.updateTable(OPERATIONS).set(values).where('id', '=', id));
      const stored = async (id) => (await rowsOf(store, OPERATIONS)).find((row) => row.id === id);
      const [succeeded, failed, queued] = await Promise.all(contents.ids.map(stored));
      const flipped = succeeded.result.replace(/(?<=^.{40})./, (letter) => (letter === 'A' ? 'B' : 'A'));
      for (const result of [flipped, succeeded.result.slice(0, 30), '{"content":[]}']) {
        await set(succeeded.id, { result });
        await expect(rig.get(succeeded.id)).rejects.toMatchObject({
          cause: { message: expect.stringMatching(/damaged/) },
        });
      }
      await set(failed.id, { error: null, result: failed.error });
      await expect(rig.get(failed.id)).rejects.toMatchObject({ code: 'unavailable' });

      const [target, behind] = [await rig.enqueue(), await rig.enqueue()];
      await set(target, { sealed_input: queued.sealed_input });
      expect(await rig.claim()).toEqual([queued.id, behind]);
      expect(await rig.get(target)).toMatchObject({ state: 'rejected', mayHaveRun: false });
      await open(location, `${newStoreKey()},${key}`);
    });
  });
}
