import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { Caller } from '../../../runtime/identity/caller.js';
import { inputColumn } from '../../../runtime/store/schema.js';
import { allow, createRig, failureOf, succeeded } from './rig.js';

export function testOperations(stores) {
  it('exists only for its owner and for an admin of its path', async () => {
    const rig = await createRig(stores);
    const id = await rig.enqueue();
    const missing = await failureOf(rig.get(`dop_${'0'.repeat(32)}`));
    expect(missing.code).toBe('not_found');
    expect(await failureOf(rig.get('\0'))).toEqual(missing);
    const strangers = [
      rig.deviceKey,
      await rig.newCaller({ scopes: [allow('**', 'read', 'call'), allow('elsewhere/**', 'admin')] }),
      new Caller(rig.owner.identity, [], false),
    ];
    for (const stranger of strangers) {
      expect(await failureOf(rig.get(id, stranger))).toEqual(missing);
      expect(await failureOf(rig.front.cancelOperation(stranger, id))).toEqual(missing);
      expect(await rig.front.listOperations(stranger)).toEqual({ operations: [] });
    }
    const admin = await rig.newCaller({ scopes: [allow(`${rig.device}/*`, 'admin')] });
    expect((await rig.front.listOperations(admin)).operations).toMatchObject([{ operationId: id, state: 'queued' }]);
    expect((await rig.front.cancelOperation(admin, id)).state).toBe('cancelled');
  });

  it('lists in pages, newest first', async () => {
    const rig = await createRig(stores);
    const ids = [];
    for (let count = 0; count < 53; count++) ids.unshift(await rig.enqueue());
    const first = await rig.front.listOperations(rig.owner);
    expect(await rig.front.listOperations(rig.owner, '')).toEqual(first);
    await rig.enqueue();
    const second = await rig.back.listOperations(rig.owner, first.nextCursor);
    expect([...first.operations, ...second.operations].map((operation) => operation.operationId)).toEqual(ids);
    expect([first.operations.length, second.nextCursor]).toEqual([50, undefined]);
    expect((await failureOf(rig.front.listOperations(rig.owner, 'nonsense'))).code).toBe('invalid_argument');
  });

  it('cancels a queued operation for certain, and asks for a claimed one', async () => {
    const rig = await createRig(stores);
    const cancel = (id) => rig.front.cancelOperation(rig.owner, id);
    const [queued, running, finishing] = [await rig.enqueue(), await rig.enqueue(), await rig.enqueue()];
    expect(await cancel(queued)).toMatchObject({ state: 'cancelled', mayHaveRun: false });
    const holding = await rig.claim();
    expect(holding).toEqual([running, finishing]);

    const polling = rig.poll({ holding, wait: true });
    expect(await cancel(running)).toMatchObject({ state: 'claimed', cancelRequested: true });
    expect((await polling).cancel).toEqual([running]);
    await cancel(finishing);
    expect((await rig.poll({ holding, cancelling: [running] })).cancel).toEqual([finishing]);
    await rig.report(running, { state: 'cancelled', started: true });
    await rig.report(finishing, succeeded({}));
    expect(await rig.get(running)).toMatchObject({ state: 'cancelled', mayHaveRun: true });
    expect((await cancel(finishing)).state).toBe('succeeded');
  });

  it('expires a queued operation, and not one that is running', async () => {
    const rig = await createRig(stores);
    const holding = [await rig.enqueue({ ttlSeconds: 1 })];
    await rig.poll();
    const queued = await rig.enqueue({ ttlSeconds: 1 });
    await sleep(1020);
    expect(await rig.claim({ holding })).toEqual([]);
    expect((await rig.front.listOperations(rig.owner)).operations).toMatchObject([
      { operationId: queued, state: 'expired', mayHaveRun: false },
      { state: 'claimed', mayHaveRun: true },
    ]);
  });

  it('drops the arguments at the end, and the operation after its retention', async () => {
    const rig = await createRig(stores, { timing: { retentionMs: 500, sweepMs: 50 } });
    const { build, rows, sealer } = rig.store.database;
    const stored = () =>
      rows(
        build
          .selectFrom('toolwright_operations')
          .select(['id', `${inputColumn(sealer)} as input`])
          .where('device', '=', rig.device)
          .orderBy('sequence'),
      );
    const [finished, pending] = [await rig.enqueue(), await rig.enqueue()];
    await rig.front.cancelOperation(rig.owner, finished);
    expect((await stored())[0]).toEqual({ id: finished, input: null });
    await expect
      .poll(stored, { timeout: 20_000 })
      .toEqual([{ id: pending, input: sealer.isOn ? expect.stringMatching(/^tw1\./) : '{"door":1}' }]);
  });
}
