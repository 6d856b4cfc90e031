import { Caller, type Identity } from '../../identity/caller.js';
import { GatewayError, messageOf } from '../../shared/errors.js';
import { type Assignment, MAX_POLL_MS, type Outcome, type Poll, type PollAnswer, type Report } from '../protocol.js';
import { type Candidate, type Claim, deviceTopic, type Taken } from './ledger.js';
import { isOwnedByKey } from './operation.js';
import type { MailboxContext } from './types.js';

type Cleared = Pick<Assignment, 'operationId' | 'path' | 'account' | 'refusal'>;

/**
 * Answers as soon as there is work or a cancellation, and otherwise when the poll's time is up or `signal` aborts.
 * Work that has been found is still handed over then, unless the device has hung up.
 */
export async function answerPoll(
  context: MailboxContext,
  caller: Caller,
  poll: Poll,
  signal: AbortSignal,
  hangUp: AbortSignal,
): Promise<PollAnswer> {
  const { ledger, timing } = context;
  const receivedAt = performance.now();
  const endsAt = receivedAt + (poll.wait ? Math.min(MAX_POLL_MS, timing.leaseMs / 3) : 0);
  const tokens = [poll.token, ...poll.earlierTokens];
  const holding = new Set(poll.holding);

  const handOver = async (cleared: readonly Cleared[], fromTokens?: string[]): Promise<Assignment[]> => {
    const heldMs = Math.floor(performance.now() - receivedAt);
    const ids = cleared.map((entry) => entry.operationId);
    const taken = new Map(
      (await ledger.take(ids, poll.token, fromTokens)).map((row): [string, Taken] => [row.id, row]),
    );
    return cleared.flatMap((entry) => {
      const row = taken.get(entry.operationId);
      if (!row) return [];
      const { requestId, trace } = JSON.parse(row.origin ?? '{}');
      return {
        ...entry,
        requestId,
        trace,
        input: JSON.parse(row.input as string),
        startWithinMs: heldMs + row.start_by - row.now,
      };
    });
  };

  const watch = context.store.database.wakeups.watch(deviceTopic(poll.device), signal);
  try {
    await context.presence.notePoll(poll);
    while (!signal.aborted) {
      const claims = await ledger.claims(poll.device, tokens);
      const held = claims.filter((claim) => holding.has(claim.id));
      const lost = claims.filter((claim) => !holding.has(claim.id) && isLeased(claim));
      const ageing = held.filter((claim) => isLeased(claim) && claim.due_at - claim.now < (timing.leaseMs * 2) / 3);
      await ledger.renew(ageing.map((claim) => claim.id));

      const free = poll.concurrency - held.length - lost.length;
      const queued = free > 0 ? await ledger.queued(poll.device, free) : [];
      const cleared = await clear(context, caller, poll.device, [...lost, ...queued]);
      const fresh = cleared.slice(lost.length);
      for (const { operationId, refusal } of fresh) if (refusal) await ledger.withdraw(operationId, refusal);
      if (hangUp.aborted) break;

      const assignments = [
        ...(await handOver(cleared.slice(0, lost.length), tokens)),
        ...(await handOver(fresh.filter((entry) => !entry.refusal))),
      ];
      const cancel = held
        .filter((claim) => claim.cancel_requested && !poll.cancelling.includes(claim.id))
        .map((claim) => claim.id);
      const left = endsAt - performance.now();
      if (assignments.length > 0 || cancel.length > 0 || left <= 0) return { assignments, cancel };
      // If all were rejected or went to another process, more may be behind them.
      await watch.next(queued.length > 0 ? 0 : Math.min(left, timing.recheckMs));
    }
    return { assignments: [], cancel: [] };
  } finally {
    watch.stop();
  }
}

function isLeased(claim: Claim): boolean {
  return claim.state === 'claimed' && claim.due_at > claim.now;
}

/** Checks access as it stands now, for the device's key (a poll outlives its check) and for each operation's owner. */
async function clear(
  { store, toolAt, refreshIdentity = async (recorded) => recorded }: MailboxContext,
  deviceCaller: Caller,
  device: string,
  operations: readonly (Candidate | Claim)[],
): Promise<Cleared[]> {
  if (operations.length === 0) return [];
  if (deviceCaller.isStoredKey && (await store.accessByKeyId(deviceCaller.identity.id)).key?.device !== device) {
    throw new GatewayError('unauthenticated', 'The key has been revoked, has expired or is no longer for this device.');
  }
  const keyHolders = new Map<string, Caller | undefined>();
  const presentOwner = async (owner: string, recorded: Identity): Promise<Caller | undefined> => {
    if (!isOwnedByKey(owner)) {
      const identity = await refreshIdentity(recorded);
      return identity ? new Caller(identity, await store.unmounted(), false) : undefined;
    }
    if (!keyHolders.has(owner)) {
      const { key, unmounted } = await store.accessByKeyId(recorded.id);
      keyHolders.set(owner, key && new Caller(key, unmounted, true));
    }
    return keyHolders.get(owner);
  };

  const cleared: Cleared[] = [];
  for (const operation of operations) {
    const { id: operationId, path } = operation;
    const recorded: Identity = JSON.parse(operation.identity);
    const owner = await presentOwner(operation.owner, recorded);
    const tool = toolAt(path);
    let refusal: Outcome | undefined;
    if ('cancel_requested' in operation && operation.cancel_requested) {
      refusal = { state: 'cancelled', started: false };
    } else if (tool?.provider.kind !== 'device' || tool.provider.device !== device) {
      refusal = { state: 'rejected', code: 'unavailable', message: `${path} is no longer a command of ${device}.` };
    } else if (!owner?.isGranted(tool, 'callable')) {
      const message = `Its owner could no longer call ${path} when the device came for it, so it never ran.`;
      refusal = { state: 'rejected', code: 'permission_denied', message };
    }
    const { id, name, permissions } = owner?.identity ?? recorded;
    cleared.push({ operationId, path, account: { id, name, permissions }, ...(refusal && { refusal }) });
  }
  return cleared;
}

/** False if the report settled nothing: it is a repeat, or its token or device is not the claim's. */
export async function acceptReport(context: MailboxContext, report: Report): Promise<boolean> {
  const { operationId, device, token } = report;
  const row = await context.ledger.find('id', operationId);
  if (row?.device !== device) return false;
  // The id of the request that made the operation, which is the one that a user can report.
  const { requestId } = JSON.parse(row.origin ?? '{}');
  let { outcome } = report;
  if (outcome.state === 'rejected' && outcome.isMisfit === true) outcome = { ...outcome, code: 'invalid_argument' };
  const tool = context.toolAt(row.path);
  if (tool && outcome.state === 'succeeded') {
    try {
      await context.checkResult(tool, outcome.result);
    } catch (error) {
      const cause = error instanceof GatewayError ? (error.cause ?? error) : error;
      context.log({
        level: 'error',
        event: 'result_refused',
        requestId,
        operationId,
        path: row.path,
        error: messageOf(cause),
      });
      const message = `The command ran on ${device}, but its result is off its schema. The cause is in the log.`;
      outcome = { state: 'failed', code: 'internal', message };
    }
  }
  const isSettled = await context.ledger.settle(operationId, device, token, outcome);
  if (isSettled) {
    context.log({
      level: 'info',
      event: 'operation',
      requestId,
      operationId,
      path: row.path,
      device,
      state: outcome.state,
    });
  }
  return isSettled;
}
