import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Caller } from '../../identity/caller.js';
import { GatewayError, messageOf } from '../../shared/errors.js';
import type { JsonObject } from '../../shared/json.js';
import { isOperationId, readPoll, readReport } from './device-messages.js';
import { dispatch } from './dispatch.js';
import { Ledger, type StoredOperation } from './ledger.js';
import { toOperation } from './operation.js';
import { Presence } from './presence.js';
import { acceptReport, answerPoll } from './serve-device.js';
import { DEFAULT_TIMING } from './timing.js';
import type { Mailbox, MailboxContext, MailboxOptions } from './types.js';

const PAGE_SIZE = 50;

export function createMailbox(options: MailboxOptions): Mailbox {
  const timing = { ...DEFAULT_TIMING, ...options.timing };
  const ledger = new Ledger(options.store.database, timing);
  const presence = new Presence(options.store.database, timing);
  const context: MailboxContext = { ...options, timing, ledger, presence, waitsEndAt: Number.POSITIVE_INFINITY };
  const openPolls = new Set<AbortController>();
  let isClosed = false;

  const sweepLedger = async (): Promise<void> => {
    while (!isClosed && (await ledger.sweep())) await nextTurn();
  };
  const sweeper = setTimeout(async () => {
    try {
      await presence.sweep();
      await sweepLedger();
    } catch (error) {
      if (!isClosed) options.log({ level: 'warn', event: 'sweep_failed', error: messageOf(error) });
    }
    if (!isClosed) sweeper.refresh();
  }, timing.sweepMs).unref();

  /** All of a subject's tokens share its operations, so one that was given less must not reach those of another. */
  const keepsOwn = (caller: Caller, path: string): boolean =>
    !caller.token ||
    (caller.may('call', path) && (options.toolAt(path)?.permissions ?? []).every(caller.account.hasPermission));
  const findVisible = async (caller: Caller, id: string): Promise<StoredOperation | undefined> => {
    const row = isOperationId(id) ? await ledger.find('id', id) : undefined;
    const isOwn = row?.owner === caller.key && keepsOwn(caller, row.path);
    return row && (isOwn || caller.may('admin', row.path)) ? row : undefined;
  };
  const requireVisible = async (caller: Caller, id: string): Promise<StoredOperation> => {
    const row = await findVisible(caller, id);
    if (!row) throw new GatewayError('not_found', 'There is no such operation.');
    return row;
  };

  const servePoll = async (caller: Caller, body: JsonObject, signal: AbortSignal): Promise<JsonObject> => {
    const poll = readPoll(caller, body);
    if (isClosed) throw new GatewayError('unavailable', 'The gateway is stopping.');
    const ending = new AbortController();
    const end = (): void => ending.abort();
    if (signal.aborted) end();
    signal.addEventListener('abort', end);
    openPolls.add(ending);
    try {
      const answer = await answerPoll(context, caller, poll, ending.signal, signal);
      if (signal.aborted && !isClosed) await presence.noteHangUp(poll);
      return { ...answer, maxReportBytes: options.maxBodyBytes } as unknown as JsonObject;
    } finally {
      openPolls.delete(ending);
      signal.removeEventListener('abort', end);
    }
  };

  return {
    dispatch: (call) => dispatch(context, call),

    getOperation: (caller, id) => withStore(async () => toOperation(await requireVisible(caller, id))),

    listOperations: (caller, cursor) =>
      withStore(async () => {
        // The cursor is the last operation shown, so it says nothing about anybody else's.
        if (cursor && !(await findVisible(caller, cursor))) {
          throw new GatewayError('invalid_argument', 'The cursor is not valid. List again without one.');
        }
        await sweepLedger();
        const mayBeAdmin = caller.identity.scopes.some((scope) => scope.actions.includes('admin'));
        const paths = mayBeAdmin ? (await ledger.paths()).filter((path) => caller.may('admin', path)) : [];
        const owner = caller.key;
        const exceptPaths = caller.token ? (await ledger.paths(owner)).filter((path) => !keepsOwn(caller, path)) : [];
        const rows = await ledger.list({ owner, orPaths: paths, exceptPaths }, cursor, PAGE_SIZE + 1);
        const operations = rows.slice(0, PAGE_SIZE).map(toOperation);
        return rows.length > PAGE_SIZE ? { operations, nextCursor: operations.at(-1)?.operationId } : { operations };
      }),

    cancelOperation: (caller, id) =>
      withStore(async () => {
        await requireVisible(caller, id);
        await ledger.cancel(id);
        return toOperation(await requireVisible(caller, id));
      }),

    presence: (device) =>
      withStore(async () => {
        const { online, lastSeenAt } = await presence.read(device);
        return lastSeenAt === null ? { online } : { online, lastSeenAt: new Date(lastSeenAt).toISOString() };
      }),

    serveDevice: (caller, route, body, signal) =>
      withStore(async () => {
        if (route === 'poll') return servePoll(caller, body, signal);
        if (route === 'report') return { settled: await acceptReport(context, readReport(caller, body)) };
        throw new GatewayError('not_found', 'There is no such device route.');
      }),

    // Reports and waiting calls carry on, so that calls in flight can finish during a graceful stop.
    async close() {
      isClosed = true;
      context.waitsEndAt = performance.now() + timing.stopMs;
      clearTimeout(sweeper);
      for (const poll of openPolls) poll.abort();
      // Waiting callers would otherwise sleep past their new deadline.
      options.store.database.wakeups.wakeAllHere();
    },
  };
}

/** For requests that are safe to repeat whatever became of the first attempt, which `dispatch` is not. */
async function withStore<Result>(action: () => Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (cause) {
    if (cause instanceof GatewayError) throw cause;
    throw new GatewayError('unavailable', 'The store cannot be reached. Try again.', { cause });
  }
}
