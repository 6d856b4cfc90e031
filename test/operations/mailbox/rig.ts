import { randomBytes } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { Caller } from '../../../runtime/identity/caller.js';
import { createMailbox } from '../../../runtime/operations/mailbox/mailbox.js';
import { GatewayError } from '../../../runtime/shared/errors.js';

export const never = new AbortController().signal;
export const allow = (glob, ...actions) => ({ effect: 'allow', glob, actions });
export const succeeded = (value) => ({ state: 'succeeded', result: { content: [], structuredContent: value } });
export const failureOf = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, not ${JSON.stringify(value)}`)),
    (error) => error.toJSON(),
  );

const unique = () => randomBytes(16).toString('hex');

/**
 * Two replicas, each with its own connection, and a device and an owner that no other test has. Callers use `front`;
 * the device, which the test plays by hand, uses `back`. A store of an earlier release brings its own `createMailbox`.
 */
export async function createRig(stores, { timing, timeoutMs = 20_000, maxPendingOperations = 100 } = {}) {
  const device = `device-${unique()}`;
  const tool = {
    path: `${device}/unlock`,
    permissions: ['unlock'],
    delivery: 'both',
    timeoutMs,
    provider: { kind: 'device', device },
  };
  const tools = new Map([[tool.path, tool]]);
  const [front, back] = stores.map((store) =>
    (store.createMailbox ?? createMailbox)({
      store,
      toolAt: (path) => tools.get(path),
      checkResult: async (_tool, result) => {
        if (result.structuredContent?.offSchema) throw new GatewayError('internal', 'Off its schema.');
      },
      maxPendingOperations,
      log: () => {},
      // With rechecks this far apart, a test that waits passes only if a wake-up arrives.
      timing: { recheckMs: 600_000, pickupMs: 10_000, ...timing },
    }),
  );
  onTestFinished(() => Promise.all([front.close(), back.close()]));

  const store = stores[0];
  const newCaller = async (fields) => {
    const { key } = await store.createKey({ name: 'test', scopes: [], permissions: [], ...fields });
    return new Caller(key, [], true);
  };
  const owner = await newCaller({ scopes: [allow('**', 'read', 'call')], permissions: ['unlock'] });
  const deviceKey = await newCaller({ device });
  const token = unique();
  const send = (route, { caller = deviceKey, signal = never, ...body }) =>
    back.serveDevice(caller, route, { protocol: 1, device, token, ...body }, signal);
  const call = (delivery, fields) =>
    front.dispatch({ entry: tool, input: { door: 1 }, caller: owner, signal: never, delivery, ...fields });
  const poll = (fields) =>
    send('poll', { earlierTokens: [], holding: [], cancelling: [], concurrency: 8, wait: false, ...fields });
  return {
    ...{ store, front, back, device, tool, tools, owner, deviceKey, token, newCaller, call, poll },
    newToken: unique,
    enqueue: async (fields) => (await call('mailbox', fields)).operation.operationId,
    claim: async (fields) => (await poll(fields)).assignments.map((assignment) => assignment.operationId),
    report: async (operationId, outcome, fields) => (await send('report', { operationId, outcome, ...fields })).settled,
    get: (id, caller = owner) => front.getOperation(caller, id),
  };
}

/** A store whose statements can be made to fail before they run, or after they have committed. */
export function withFaults(store, faultFor) {
  const rows = async (query) => {
    const fault = faultFor(query.compile().sql);
    const result = fault === 'before' ? undefined : await store.database.rows(query);
    if (fault) throw new Error('connection lost');
    return result;
  };
  return { ...store, database: { ...store.database, rows } };
}
