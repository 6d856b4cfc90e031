import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { temporaryDirectory } from '../support/project.js';
import { frozen, frozenJson, loadProject, send } from './frozen.js';
import { listen } from './remote.js';

const { createGateway, device, openStore, registry, runDevice, runs } = await loadProject();

/** The same store as it was written, once it is encrypted, and once its key has been replaced. */
export function describeFrozenStores(folder, restore) {
  const [first, second] = [1, 2].map((byte) => Buffer.alloc(32, byte).toString('base64'));
  describe('as it is', () => describeFrozenStore(folder, restore));
  describe('encrypted', () => describeFrozenStore(folder, restore, { key: first }));
  const rotated = async () => {
    const location = await restore();
    for (const key of [first, `${second},${first}`]) await (await openStore(location, { key })).close();
    return location;
  };
  describe('rotated', () => describeFrozenStore(folder, rotated, { key: second }));
}

/** Uses the frozen store in `folder`. Each call of `restore` gives the location of a fresh copy of it. */
function describeFrozenStore(folder, restore, settings) {
  const { secrets, keys, unmounted, signingKey, operations, elicitationAnswer } = frozenJson(`${folder}/contents.json`);

  async function open() {
    const store = await openStore(await restore(), settings);
    const gateway = createGateway({ registry, store, log() {} });
    onTestFinished(async () => {
      await gateway.close();
      await store.close();
    });
    const as = (key, route, body, headers) => send(gateway, { from: secrets[key], route, body, headers });
    const read = async (name, key = 'auditor') =>
      (await as(key, `GET /~operations/${operations[name].operationId}`)).answer;
    return { store, gateway, as, read };
  }

  test('keys and mounts are whole, and grant what they granted', async () => {
    const { store, as } = await open();
    expect(await store.listKeys()).toMatchObject(keys);
    expect((await store.listKeys()).filter((key) => key.operator || key.rate)).toEqual([]);
    expect(await store.unmounted()).toEqual(unmounted);

    const statusOf = async (key, path, input = {}) => (await as(key, `POST /${path}`, input)).status;
    const invitation = { email: 'a@example.com', roles: 'editor' };
    expect({
      permitted: await statusOf('agent', 'send_email', { to: 'a' }),
      denied: await statusOf('agent', 'orders/label'),
      withoutPermission: await statusOf('agent', 'billing/refund.v2'),
      unmounted: await statusOf('agent', 'team/invite', invitation),
      readOnly: await statusOf('auditor', 'door/status'),
      revoked: await statusOf('revoked', 'orders/read', { id: 1 }),
      expired: await statusOf('expired', 'orders/read', { id: 1 }),
      device: await statusOf('lobby', 'orders/read', { id: 1 }),
    }).toEqual({
      permitted: 200,
      denied: 404,
      withoutPermission: 404,
      unmounted: 404,
      readOnly: 403,
      revoked: 401,
      expired: 401,
      device: 404,
    });

    await store.setMounted('team', true);
    expect(await statusOf('agent', 'team/invite', invitation)).toBe(200);
    await store.revokeKey(keys.find((key) => key.name === 'agent').id);
    expect(await statusOf('agent', 'team/invite', invitation)).toBe(401);
  });

  test('the signing key accepts the answer to a question that the release asked', async () => {
    const { store, as } = await open();
    expect(Buffer.from(await store.signingKey()).toString('hex')).toBe(signingKey);
    const { answer } = await as('agent', 'POST /~mcp', elicitationAnswer.body, elicitationAnswer.headers);
    expect(answer).toMatchObject({ result: { content: [{ text: 'Order 7 is cancelled.' }] } });
  });

  test('operations in every state keep their contents, owners, order and idempotency keys', async () => {
    const { as, read } = await open();
    for (const [name, operation] of Object.entries(operations)) expect(await read(name)).toMatchObject(operation);
    expect(await read('rejected', 'agent')).toMatchObject({ code: 'not_found' });

    const unlock = async (input, key) =>
      (await as('agent', 'POST /door/unlock', { ...input, _delivery: 'mailbox' }, { 'idempotency-key': key })).answer;
    expect(await unlock({ seconds: 4 }, 'first')).toMatchObject({ operation: operations.succeeded });
    expect(await unlock({}, 'second')).toMatchObject({ operation: operations.queued });
    expect(await unlock({ seconds: 9 }, 'first')).toMatchObject({ code: 'conflict' });

    const { operation: added } = await unlock({}, 'third');
    const idsOf = (list) => list.map((operation) => operation.operationId);
    const owned = Object.values(operations).filter((operation) => operation !== operations.rejected);
    const { answer } = await as('agent', 'GET /~operations');
    expect(idsOf(answer.operations)).toEqual(idsOf([...owned, added]).reverse());
  });

  test('a device resumes the journal and finishes the queue, and runs nothing twice', async () => {
    const { gateway, as, read } = await open();
    await as('agent', `POST /~operations/${operations.queuedToCancel.operationId}/cancel`);
    const server = await listen(gateway.listener);
    onTestFinished(server.close);
    const journal = join(temporaryDirectory(), 'lobby.journal');
    copyFileSync(join(frozen, folder, 'lobby.journal'), journal);

    runs.length = 0;
    const stopping = new AbortController();
    const running = runDevice({
      device,
      url: server.url,
      key: secrets.lobby,
      journal,
      signal: stopping.signal,
      log() {},
    });
    const settled = () => Promise.all(['unreported', 'started', 'queued', 'queuedToCancel'].map((name) => read(name)));
    try {
      await expect.poll(settled, { timeout: 20_000 }).toMatchObject([
        { state: 'succeeded', result: { openFor: 6, by: 'agent' } },
        { state: 'result_unknown', mayHaveRun: true },
        { state: 'succeeded', result: { openFor: 5, by: 'agent' } },
        { state: 'cancelled', mayHaveRun: false },
      ]);
    } finally {
      stopping.abort();
      await running;
    }
    expect(runs).toEqual(['unlock 5']);
    expect(readFileSync(journal, 'utf8')).not.toContain('dop_');
  });
}
