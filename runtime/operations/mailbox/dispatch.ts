import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { GatewayError } from '../../shared/errors.js';
import { canonicalJson } from '../../shared/json.js';
import type { DeviceProvider } from '../../shared/registry.js';
import { type NewOperation, operationTopic, type StoredOperation } from './ledger.js';
import { storedError, toOperation } from './operation.js';
import type { DeviceCall, DeviceOutcome, MailboxContext } from './types.js';

const DEFAULT_TTL_SECONDS = 24 * 3600;
const MAX_TTL_SECONDS = 30 * 24 * 3600;
const MAX_IDEMPOTENCY_KEY_LENGTH = 255;
const INSERT_PATIENCE_MS = 5000;
const RETRY_MS = 100;

/**
 * Writes a call into the ledger and, unless it is for the mailbox, waits for its end. `unavailable` needs proof:
 * either nothing was written, or the row says that it never ran. Everything else unanswered is `result_unknown`.
 */
export async function dispatch(context: MailboxContext, call: DeviceCall): Promise<DeviceOutcome> {
  const deadline = performance.now() + call.entry.timeoutMs;
  const { device } = call.entry.provider as DeviceProvider;
  const owner = call.caller.key;
  const ttlMs = readTtlSeconds(call.ttlSeconds) * 1000;
  const key = readIdempotencyKey(call.idempotencyKey);
  const idempotency = key === undefined ? null : digest([owner, key]);
  const fingerprint = key === undefined ? null : digest([call.entry.path, call.delivery, call.input]);

  const [{ online, now }, earlier] = await Promise.all([
    context.presence.read(device),
    idempotency === null ? undefined : context.ledger.find('idempotency', idempotency),
  ]).catch((cause) => {
    throw new GatewayError('unavailable', 'The store cannot be read, so this call was not sent.', { cause });
  });
  if (!earlier && !online && call.delivery === 'realtime') {
    const hint = call.entry.delivery === 'both' ? ' Choose the delivery "mailbox" or "fallback" to queue it.' : '';
    throw new GatewayError('unavailable', `The device ${device} is offline, so the call was not sent.${hint}`);
  }

  const delivery = online && call.entry.delivery !== 'mailbox' ? call.delivery : 'mailbox';
  const { id, name, scopes, permissions } = call.caller.identity;
  const operationId = earlier?.id ?? `dop_${randomBytes(16).toString('hex')}`;
  call.onOperationId?.(operationId);
  const row =
    earlier ??
    (await record(context, {
      id: operationId,
      device,
      path: call.entry.path,
      owner,
      identity: JSON.stringify({ id, name, scopes, permissions, facts: call.caller.token?.identity.facts }),
      input: JSON.stringify(call.input),
      origin: JSON.stringify({ requestId: call.requestId, trace: call.trace }),
      idempotency,
      fingerprint,
      delivery,
      // Fixed here and not by the insert, which may reach the store long after it was sent.
      created_at: now,
      due_at: now + (delivery === 'realtime' ? pickupWindow(context, call) : ttlMs),
      start_by: now + (delivery === 'realtime' ? Math.ceil(call.entry.timeoutMs) : ttlMs),
    }));
  if (row.fingerprint !== fingerprint) {
    throw new GatewayError(
      'conflict',
      'This idempotency key was used for a call with another tool, delivery or arguments. Use a new key for a new call.',
    );
  }
  // Another call with this idempotency key may have got there first.
  call.onOperationId?.(row.id);
  return outcomeOf(row) ?? waitFor(context, call, row, deadline);
}

/** A failed insert may have been committed, or be committed yet, so it is repeated with the same id until that is known. */
async function record(context: MailboxContext, operation: NewOperation): Promise<StoredOperation> {
  const { ledger, maxPendingOperations } = context;
  const giveUpAt = performance.now() + INSERT_PATIENCE_MS;
  let doubt: { cause: unknown } | undefined;
  do {
    try {
      const row =
        (await ledger.insert(operation, maxPendingOperations)) ??
        (await ledger.find('id', operation.id)) ??
        (operation.idempotency === null ? undefined : await ledger.find('idempotency', operation.idempotency));
      if (row) return row;
      break;
    } catch (cause) {
      doubt = { cause };
      await sleep(RETRY_MS);
    }
  } while (performance.now() < giveUpAt);
  if (doubt) throw unknownResult(operation.id, 'The store failed while the call was being recorded.', doubt.cause);
  throw new GatewayError(
    'rate_limited',
    `The device ${operation.device} has reached the limit of ${maxPendingOperations} pending operations ` +
      '(maxPendingOperations), so the call was not queued.',
  );
}

async function waitFor(
  context: MailboxContext,
  call: DeviceCall,
  inserted: StoredOperation,
  deadline: number,
): Promise<DeviceOutcome> {
  const { ledger, timing } = context;
  const { id, device, delivery } = inserted;
  const pickupBy = performance.now() + inserted.created_at + pickupWindow(context, call) - inserted.now;
  const watch = context.store.database.wakeups.watch(operationTopic(id), call.signal);
  let { state } = inserted;
  try {
    for (;;) {
      const endsAt = Math.min(deadline, context.waitsEndAt);
      const isLast = call.signal.aborted || performance.now() >= endsAt;
      let row: StoredOperation | undefined;
      let cause: unknown;
      try {
        // A caller with an idempotency key may have lost its connection, and come back for the result.
        if (call.signal.aborted && inserted.fingerprint === null) await ledger.cancel(id);
        else if (state === 'queued' && performance.now() >= Math.min(pickupBy, endsAt)) {
          await (delivery === 'fallback' ? ledger.leaveQueued(id) : ledger.withdraw(id));
        }
        row = await ledger.find('id', id);
      } catch (error) {
        cause = error;
      }
      const outcome = row && outcomeOf(row);
      if (outcome) return outcome;
      if (isLast) {
        if (call.signal.aborted) throw unknownResult(id, 'The caller stopped waiting.', cause);
        const limit = endsAt < deadline ? 'before the gateway stopped' : `within ${call.entry.timeoutMs} ms`;
        throw unknownResult(id, `No answer came from the device ${device} ${limit}.`, cause);
      }
      state = row?.state ?? state;
      const left = (state === 'queued' ? Math.min(pickupBy, endsAt) : endsAt) - performance.now();
      await watch.next(row ? Math.min(Math.max(left, 1), timing.recheckMs) : RETRY_MS);
    }
  } finally {
    watch.stop();
  }
}

/** The answer that a row calls for, thrown if it is a failure; undefined while the caller should go on waiting. */
function outcomeOf(row: StoredOperation): DeviceOutcome | undefined {
  if (row.delivery === 'mailbox') return { delivery: 'mailbox', operation: toOperation(row) };
  if (row.finished_at === null) return undefined;
  if (row.result) return { delivery: 'realtime', result: JSON.parse(row.result) };
  if (row.error) {
    const error = storedError(row.error);
    throw row.state === 'result_unknown' ? unknownResult(row.id, error.message) : error;
  }
  throw row.may_have_run
    ? new GatewayError('result_unknown', 'The call was cancelled while it ran.', { operationId: row.id })
    : new GatewayError('unavailable', 'The call was cancelled before it started.');
}

function unknownResult(operationId: string, reason: string, cause?: unknown): GatewayError {
  const message = `${reason} Do not repeat the call before you have read the operation ${operationId}.`;
  return new GatewayError('result_unknown', message, { operationId, cause });
}

function pickupWindow({ timing }: MailboxContext, { entry }: DeviceCall): number {
  return Math.min(timing.pickupMs, Math.floor(entry.timeoutMs / 2));
}

function readTtlSeconds(value: unknown): number {
  if (value === undefined || value === null) return DEFAULT_TTL_SECONDS;
  const seconds = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
  if (typeof seconds === 'number' && Number.isInteger(seconds) && seconds >= 1 && seconds <= MAX_TTL_SECONDS) {
    return seconds;
  }
  throw new GatewayError(
    'invalid_argument',
    `ttlSeconds must be a whole number from 1 to ${MAX_TTL_SECONDS} (30 days).`,
  );
}

function readIdempotencyKey(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === 'string' && value !== '' && value.length <= MAX_IDEMPOTENCY_KEY_LENGTH) return value;
  throw new GatewayError(
    'invalid_argument',
    `The idempotency key must be a string of 1 to ${MAX_IDEMPOTENCY_KEY_LENGTH} characters.`,
  );
}

function digest(value: unknown): string {
  return createHash('sha256').update(canonicalJson(value)).digest('hex');
}
