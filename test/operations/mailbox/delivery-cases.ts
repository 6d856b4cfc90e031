import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { createRig, failureOf, succeeded, withFaults } from './rig.js';

const isInsert = (sql) => sql.startsWith('insert into "toolwright_operations"');
const isUpdate = (sql) => sql.startsWith('update "toolwright_operations"');

export function testDelivery(stores) {
  const onlineRig = async (options, replicas = stores) => {
    const rig = await createRig(replicas, options);
    await rig.poll();
    return rig;
  };

  it.each(['realtime', 'fallback'])('carries a %s call to a device on another replica', async (delivery) => {
    const rig = await onlineRig();
    const polling = rig.poll({ wait: true });
    await sleep(100);
    const calling = rig.call(delivery);
    const [assignment] = (await polling).assignments;
    expect(assignment).toMatchObject({
      path: rig.tool.path,
      input: { door: 1 },
      account: { id: rig.owner.identity.id, name: 'test', permissions: ['unlock'] },
    });
    await rig.report(assignment.operationId, succeeded({ open: true }));
    expect(await calling).toEqual({ delivery: 'realtime', result: succeeded({ open: true }).result });
  });

  it('fails realtime, and queues the others, for an offline device', async () => {
    const rig = await createRig(stores);
    expect(await failureOf(rig.call('realtime'))).toMatchObject({ code: 'unavailable', retryable: true });
    const queued = [await rig.call('fallback'), await rig.call('mailbox')];
    for (const outcome of queued) {
      expect(outcome).toMatchObject({ delivery: 'mailbox', operation: { state: 'queued', mayHaveRun: false } });
    }
    expect(await rig.claim()).toEqual(queued.map((outcome) => outcome.operation.operationId));
  });

  it('queues fallback at once for a mailbox-only command', async () => {
    const rig = await onlineRig({ timing: { pickupMs: 600_000 }, timeoutMs: 600_000 });
    const outcome = await rig.call('fallback', { entry: { ...rig.tool, delivery: 'mailbox' } });
    expect(outcome.operation.state).toBe('queued');
  });

  it('withdraws realtime, and leaves fallback queued, when nobody picks up', async () => {
    const rig = await onlineRig({ timing: { pickupMs: 50 } });
    expect(await failureOf(rig.call('realtime'))).toMatchObject({ code: 'unavailable' });
    const { operation } = await rig.call('fallback');
    expect(await rig.claim()).toEqual([operation.operationId]);
  });

  it('never hands out a realtime call late, even if its gateway cannot withdraw it', async () => {
    const cutOff = withFaults(stores[0], (sql) => isUpdate(sql) && 'before');
    const rig = await onlineRig({ timing: { pickupMs: 50 }, timeoutMs: 300 }, [cutOff, stores[1]]);
    const error = await failureOf(rig.call('realtime'));
    expect(error).toMatchObject({ code: 'result_unknown', retryable: false });
    expect(await rig.claim()).toEqual([]);
    const operation = await rig.back.getOperation(rig.owner, error.operationId);
    expect(operation).toMatchObject({ state: 'expired', mayHaveRun: false });
  });

  it('lets exactly one of a claim and a withdrawal win', async () => {
    const rig = await onlineRig({ timing: { pickupMs: 30 } });
    for (let round = 0; round < 20; round++) {
      const calling = rig.call('realtime').then(
        () => 'ran',
        (error) => error.code,
      );
      await sleep(20 + round);
      const claimed = await rig.claim();
      for (const id of claimed) await rig.report(id, succeeded({}));
      expect(await calling).toBe(claimed.length > 0 ? 'ran' : 'unavailable');
    }
  });

  it('treats a business error as the result of fallback', async () => {
    const rig = await onlineRig();
    const failure = failureOf(rig.call('fallback'));
    const [id] = await rig.claim({ wait: true });
    await rig.report(id, { state: 'failed', code: 'tool_error', message: 'Jammed.' });
    expect(await failure).toEqual({ code: 'tool_error', message: 'Jammed.', retryable: false });
    expect(await rig.claim()).toEqual([]);
  });

  it.each(['realtime', 'fallback'])('gives an unanswered %s call an id for its late result', async (delivery) => {
    const rig = await onlineRig({ timeoutMs: 1000 });
    const failure = failureOf(rig.call(delivery));
    const [id] = await rig.claim({ wait: true });
    expect(await failure).toEqual({
      code: 'result_unknown',
      message: expect.stringContaining(id),
      retryable: false,
      operationId: id,
    });
    expect(await rig.claim({ token: rig.newToken() })).toEqual([]);
    await rig.report(id, succeeded({ late: true }));
    expect(await rig.get(id)).toMatchObject({ state: 'succeeded', result: { late: true } });
  });

  it('cancels for a caller that goes away', async () => {
    const rig = await onlineRig();
    const caller = new AbortController();
    const failure = failureOf(rig.call('realtime', { signal: caller.signal }));
    const holding = await rig.claim({ wait: true });
    caller.abort();
    expect((await failure).code).toBe('result_unknown');
    expect((await rig.poll({ holding })).cancel).toEqual(holding);
    expect((await failureOf(rig.call('fallback', { signal: caller.signal }))).code).toBe('unavailable');
    expect(await rig.claim({ holding })).toEqual([]);
  });

  it('gives a waiting caller its operation id when the gateway stops, and lets the command run on', async () => {
    const rig = await onlineRig({ timing: { stopMs: 10 } });
    const failure = failureOf(rig.call('realtime'));
    const holding = await rig.claim({ wait: true });
    await rig.front.close();
    expect(await failure).toMatchObject({ message: expect.stringMatching(/gateway stopped/), operationId: holding[0] });
    expect((await rig.poll({ holding })).cancel).toEqual([]);
  });

  it('withdraws or queues a call that is still unclaimed when the gateway stops', async () => {
    const rig = await onlineRig({ timing: { stopMs: 10 } });
    const [realtime, fallback] = [failureOf(rig.call('realtime')), rig.call('fallback')];
    await expect.poll(async () => (await rig.back.listOperations(rig.owner)).operations).toHaveLength(2);
    await rig.front.close();
    expect(await realtime).toMatchObject({ code: 'unavailable', retryable: true });
    const { operationId } = (await fallback).operation;
    expect(await rig.claim()).toEqual([operationId]);
  });

  it('records a call once when the acknowledgement of its insert is lost', async () => {
    let losses = 2;
    const lossy = withFaults(stores[0], (sql) => isInsert(sql) && losses-- > 0 && 'after');
    const rig = await createRig([lossy, stores[1]]);
    const id = await rig.enqueue();
    expect(await rig.claim()).toEqual([id]);
  });

  it('says unavailable only if the store failed before anything was written', async () => {
    let faultFor = () => 'before';
    const rig = await createRig([withFaults(stores[0], (sql) => faultFor(sql)), stores[1]], {
      maxPendingOperations: 1,
    });
    expect((await failureOf(rig.call('mailbox'))).code).toBe('unavailable');
    faultFor = () => undefined;
    await rig.enqueue();
    // The retry is refused by the limit, but the first attempt may yet arrive.
    let losses = 1;
    faultFor = (sql) => isInsert(sql) && losses-- > 0 && 'before';
    expect(await failureOf(rig.call('mailbox'))).toMatchObject({
      code: 'result_unknown',
      operationId: expect.stringMatching(/^dop_/),
    });
  });

  it('reads the proof back when the acknowledgement of a withdrawal is lost', async () => {
    let losses = 1;
    const lossy = withFaults(stores[0], (sql) => isUpdate(sql) && losses-- > 0 && 'after');
    const rig = await onlineRig({ timing: { pickupMs: 30 } }, [lossy, stores[1]]);
    expect((await failureOf(rig.call('realtime'))).code).toBe('unavailable');
    expect(losses).toBeLessThan(1);
  });

  it('returns the same operation for an idempotency key, for that caller and those arguments', async () => {
    const rig = await createRig(stores);
    const first = { idempotencyKey: 'k', input: { a: 1, b: { c: 2, d: 3 } } };
    const ids = await Promise.all([1, 2, 3, 4].map(() => rig.enqueue(first)));
    ids.push(await rig.enqueue({ ...first, input: { b: { d: 3, c: 2 }, a: 1 } }));
    expect(new Set(ids).size).toBe(1);
    expect((await failureOf(rig.enqueue({ ...first, input: { a: 2 } }))).code).toBe('conflict');
    expect(await rig.claim()).toEqual([ids[0]]);
    await rig.report(ids[0], succeeded({ done: true }));
    expect((await rig.call('mailbox', first)).operation).toMatchObject({ operationId: ids[0], result: { done: true } });
    expect(await rig.enqueue({ ...first, caller: await rig.newCaller() })).not.toBe(ids[0]);
  });

  it('frees the idempotency key of a realtime call only if it never ran', async () => {
    const rig = await onlineRig({ timeoutMs: 1000 });
    const retry = () => rig.call('realtime', { idempotencyKey: 'k' });
    expect((await failureOf(retry())).code).toBe('unavailable');
    const second = retry();
    const [id] = await rig.claim({ wait: true });
    await rig.report(id, succeeded({ once: true }));
    expect(await retry()).toEqual(await second);
    expect(await rig.claim()).toEqual([]);
  });

  it('refuses a bad time to live or idempotency key, and a full mailbox', async () => {
    const rig = await createRig(stores, { maxPendingOperations: 2 });
    const bad = [
      ...[0, -1, 1.5, '1e3', '', 'soon', 1e12, {}].map((ttlSeconds) => ({ ttlSeconds })),
      ...['', 7, 'x'.repeat(256)].map((idempotencyKey) => ({ idempotencyKey })),
    ];
    for (const fields of bad) expect((await failureOf(rig.enqueue(fields))).code).toBe('invalid_argument');
    const id = await rig.enqueue({ ttlSeconds: '60', idempotencyKey: 'k' });
    await rig.enqueue();
    expect(await failureOf(rig.enqueue())).toMatchObject({
      code: 'rate_limited',
      message: expect.stringContaining('limit of 2 pending'),
    });
    expect(await rig.enqueue({ idempotencyKey: 'k' })).toBe(id);
    await rig.front.cancelOperation(rig.owner, id);
    expect(await rig.enqueue()).toMatch(/^dop_/);
  });
}
