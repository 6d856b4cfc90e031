import { createHash, randomBytes } from 'node:crypto';
import { onTestFinished } from 'vitest';
import * as release from '../../fixtures/replica/6ace63d.mjs';
import { canonicalJson } from '../../runtime/shared/json.js';
import { openStore } from '../../runtime/store/open.js';
import { succeeded } from '../operations/mailbox/rig.js';

export const newStoreKey = () => randomBytes(32).toString('base64');

/** Open until the test ends. */
export async function open(location, key) {
  const store = await openStore(location, { key });
  onTestFinished(() => store.close());
  return store;
}

/** The store as the release opens it, with the release's mailbox for `createRig`. */
export async function openAsRelease(location) {
  const store = await release.openStore(location);
  onTestFinished(() => store.close());
  const createMailbox = (options) => {
    const mailbox = release.createMailbox(options);
    return { ...mailbox, dispatch: (call) => mailbox.dispatch({ ...call, tool: call.entry }) };
  };
  return { ...store, createMailbox };
}

export const rowsOf = ({ database }, table) => database.rows(database.build.selectFrom(table).selectAll());

/** Leaves a result, an error and a queued call. `secrets` is every text that must then be unreadable. */
export async function fill(rig) {
  const [argument, result, error] = ['argument', 'result', 'error'].map((name) => `${name}-${rig.newToken()}`);
  // Long enough to need pages of its own, and too random for PostgreSQL to compress.
  const input = { text: [1, 2, 3].map(() => argument + randomBytes(3000).toString('base64')).join() };
  const ids = [await rig.enqueue({ input }), await rig.enqueue({ input })];
  await rig.poll();
  await rig.report(ids[0], succeeded({ text: result }));
  await rig.report(ids[1], { state: 'failed', code: 'tool_error', message: error });
  const queued = { input, idempotencyKey: 'order-7' };
  ids.push(await rig.enqueue(queued));
  const digest = (value) => createHash('sha256').update(canonicalJson(value)).digest('hex');
  const hashes = [
    [rig.tool.path, 'mailbox', input],
    [`key:"${rig.owner.identity.id}"`, 'order-7'],
  ].map(digest);
  const signingKey = Buffer.from(await rig.store.signingKey()).toString('hex');
  return { ids, queued, result, error, signingKey, secrets: [argument, result, error, signingKey, ...hashes] };
}
