import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it, vi } from 'vitest';
import { Caller } from '../../../runtime/identity/caller.js';
import { allow, createRig, failureOf, succeeded } from './rig.js';

const PATIENTLY = { timeout: 20_000 };

export function testClaims(stores) {
  it('gives each operation to one of several processes with the same id', async () => {
    const rig = await createRig(stores);
    const ids = [];
    for (let count = 0; count < 30; count++) ids.push(await rig.enqueue());
    const drain = async (token) => {
      const holding = [];
      for (let more = [0]; more.length > 0; holding.push(...more)) {
        more = await rig.claim({ token, holding, concurrency: holding.length + 3 });
      }
      return holding;
    };
    const shares = await Promise.all([1, 2, 3].map(() => drain(rig.newToken())));
    expect(shares.flat().sort()).toEqual(ids.sort());
  });

  it('keeps order, puts a waiting caller first, and fills a slot as soon as it is free', async () => {
    const rig = await createRig(stores);
    const [first, second] = [await rig.enqueue(), await rig.enqueue()];
    expect(await rig.claim({ concurrency: 1 })).toEqual([first]);
    const calling = rig.call('realtime', { input: { urgent: true } });
    await expect.poll(async () => (await rig.front.listOperations(rig.owner)).operations, PATIENTLY).toHaveLength(3);
    expect(await rig.claim({ concurrency: 1, holding: [first] })).toEqual([]);
    const polling = rig.poll({ concurrency: 1, holding: [first], wait: true });
    await rig.report(first, succeeded({}));
    const { assignments } = await polling;
    expect(assignments).toMatchObject([{ input: { urgent: true } }]);
    await rig.report(assignments[0].operationId, succeeded({}));
    await calling;
    expect(await rig.claim()).toEqual([second]);
  });

  it('sends a lost claim again, to that process or to one heir', async () => {
    const rig = await createRig(stores);
    const [started, lost] = [await rig.enqueue(), await rig.enqueue()];
    await rig.poll();
    expect(await rig.claim({ holding: [started] })).toEqual([lost]);
    expect(await rig.claim({ token: rig.newToken() })).toEqual([]);
    const inherit = () => rig.claim({ token: rig.newToken(), earlierTokens: [rig.token], holding: [started] });
    expect((await Promise.all([inherit(), inherit()])).flat()).toEqual([lost]);
    expect([await rig.report(lost, succeeded({})), await rig.report(started, succeeded({}))]).toEqual([false, true]);
  });

  it('leaves it to the device to say that a lost claim never ran', async () => {
    const rig = await createRig(stores);
    const id = await rig.enqueue();
    await rig.poll();
    await rig.store.revokeKey(rig.owner.identity.id);
    const [{ refusal }] = (await rig.poll()).assignments;
    expect(await rig.get(id)).toMatchObject({ state: 'claimed', mayHaveRun: true });
    await rig.report(id, refusal);
    expect(await rig.get(id)).toMatchObject({ state: 'rejected', mayHaveRun: false });
  });

  it('never queues a lapsed claim again, and lets only its token settle it, once', async () => {
    const rig = await createRig(stores, { timing: { leaseMs: 100 } });
    const id = await rig.enqueue();
    await rig.poll();
    await sleep(120);
    expect(await rig.get(id)).toMatchObject({ state: 'result_unknown', mayHaveRun: true });
    expect([await rig.claim(), await rig.claim({ token: rig.newToken() })]).toEqual([[], []]);
    expect(await rig.report(id, succeeded({ by: 'stranger' }), { token: rig.newToken() })).toBe(false);
    expect(await rig.report(id, succeeded({ by: 'holder' }))).toBe(true);
    expect(await rig.report(id, { state: 'result_unknown', message: 'Late.' })).toBe(false);
    const operation = await rig.get(id);
    expect(operation).toMatchObject({ state: 'succeeded', result: { by: 'holder' } });
    expect(operation.error).toBeUndefined();
  });

  it('renews a lease for as long as the device polls', async () => {
    const rig = await createRig(stores, { timing: { leaseMs: 1000 } });
    const holding = [await rig.enqueue()];
    await rig.poll();
    for (let count = 0; count < 4; count++) await rig.poll({ holding, wait: true });
    expect((await rig.get(holding[0])).state).toBe('claimed');
  });

  it.each([
    ['a revoked key', (rig, id) => rig.store.revokeKey(id)],
    ['an expired key', (rig, id) => rig.store.updateKey(id, { expiresAt: 1 })],
    ['a lost scope', (rig, id) => rig.store.updateKey(id, { scopes: [allow('**', 'read')] })],
    ['a lost permission', (rig, id) => rig.store.updateKey(id, { permissions: [] })],
    ['an unmounted path', (rig) => rig.store.setMounted(rig.device, false)],
    ['a removed tool', (rig) => rig.tools.clear()],
    ['a moved tool', (rig) => Object.assign(rig.tool.provider, { device: 'other' })],
  ])('rejects at the claim for %s', async (_name, change) => {
    const rig = await createRig(stores);
    const id = await rig.enqueue();
    await change(rig, rig.owner.identity.id);
    expect(await rig.claim()).toEqual([]);
    expect(await rig.get(id)).toMatchObject({ state: 'rejected', mayHaveRun: false });
  });

  it("checks a host's identity, as recorded, against the present mounts", async () => {
    const rig = await createRig(stores);
    const caller = new Caller({ ...rig.owner.identity, id: 'user\0one' }, [], false);
    const holding = [await rig.enqueue({ caller })];
    expect(await rig.claim()).toEqual(holding);
    const id = await rig.enqueue({ caller });
    await rig.store.setMounted(rig.tool.path, false);
    expect(await rig.claim({ holding })).toEqual([]);
    expect((await rig.get(id, caller)).state).toBe('rejected');
  });

  it("keeps a key from another device's work", async () => {
    const rig = await createRig(stores);
    const id = await rig.enqueue();
    const other = await rig.newCaller({ device: 'other' });
    const admin = await rig.newCaller({ scopes: [allow('**', 'read', 'call', 'admin')] });
    for (const caller of [other, admin]) expect((await failureOf(rig.poll({ caller }))).code).toBe('permission_denied');
    await rig.poll();
    expect(await rig.claim({ caller: other, device: 'other' })).toEqual([]);
    expect((await failureOf(rig.report(id, succeeded({}), { caller: other }))).code).toBe('permission_denied');
    expect(await rig.report(id, succeeded({}), { caller: other, device: 'other' })).toBe(false);
    expect((await rig.get(id)).state).toBe('claimed');
  });

  it('gives nothing to an open poll whose key has been revoked', async () => {
    const rig = await createRig(stores);
    const failure = failureOf(rig.poll({ wait: true }));
    await rig.store.revokeKey(rig.deviceKey.identity.id);
    const id = await rig.enqueue();
    expect((await failure).code).toBe('unauthenticated');
    expect((await rig.get(id)).state).toBe('queued');
  });

  it('refuses malformed messages, and fails a result that is off its schema', async () => {
    const rig = await createRig(stores);
    const id = await rig.enqueue();
    for (const fields of [{ protocol: 2 }, { token: true }, { holding: [{}] }, { concurrency: 1e9 }, { wait: 1 }]) {
      expect((await failureOf(rig.poll(fields))).code).toBe('invalid_argument');
    }
    await rig.poll();
    for (const outcome of [null, { state: 'queued' }, { state: 'failed', code: 'unavailable', message: '' }]) {
      expect((await failureOf(rig.report(id, outcome))).code).toBe('invalid_argument');
    }
    await rig.report(id, succeeded({ offSchema: true }));
    expect(await rig.get(id)).toMatchObject({ state: 'failed', mayHaveRun: true, error: { code: 'internal' } });
  });

  it('shows presence until the device stops or hangs up', async () => {
    const rig = await createRig(stores, { timing: { pickupMs: 10 } });
    const isOnline = async () => (await rig.front.presence(rig.device)).online;
    expect(await rig.front.presence(rig.device)).toEqual({ online: false });
    await rig.poll();
    expect(await rig.front.presence(rig.device)).toEqual({ online: true, lastSeenAt: expect.stringMatching(/Z$/) });
    await rig.poll({ concurrency: 0 });
    expect(await isOnline()).toBe(false);
    await rig.poll();
    await rig.poll({ wait: true, signal: AbortSignal.timeout(20) });
    await expect.poll(isOnline, PATIENTLY).toBe(false);
  });

  it('hands over the work that a poll had found when it was closed', async () => {
    const rig = await createRig(stores);
    const id = await rig.enqueue();
    const { get } = Map.prototype;
    // The tool is looked up between the read of the queue and the claim.
    vi.spyOn(rig.tools, 'get').mockImplementationOnce((path) => {
      void rig.back.close();
      return get.call(rig.tools, path);
    });
    expect(await rig.claim({ wait: true })).toEqual([id]);
  });

  it('ends polls on close, and still takes reports', async () => {
    const rig = await createRig(stores);
    const holding = [await rig.enqueue()];
    await rig.poll();
    const polling = rig.claim({ holding, wait: true });
    await rig.back.close();
    expect(await Promise.race([polling, sleep(5000, 'still open', { ref: false })])).toEqual([]);
    expect((await failureOf(rig.poll())).code).toBe('unavailable');
    expect(await rig.report(holding[0], succeeded({}))).toBe(true);
  });
}
