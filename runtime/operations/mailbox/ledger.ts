import { type RawBuilder, type Selectable, sql, type UpdateObject } from 'kysely';
import type { Database } from '../../store/database.js';
import { inputColumn, type OperationRow, type Tables } from '../../store/schema.js';
import { DamagedValue } from '../../store/sealer.js';
import type { Outcome } from '../protocol.js';
import { OperationSealer } from './sealing.js';
import type { Timing } from './timing.js';

const TABLE = 'toolwright_operations';
const SWEEP_BATCH = 500;

/** All but the arguments and the result, which may be megabytes. */
const SUMMARY = [
  'id',
  'device',
  'path',
  'owner',
  'fingerprint',
  'delivery',
  'state',
  'due_at',
  'may_have_run',
  'cancel_requested',
  'error',
  'created_at',
  'finished_at',
] as const;

type Row = Selectable<OperationRow>;
type Changes = UpdateObject<Tables, typeof TABLE>;
type Condition = RawBuilder<boolean>;

/** `now` is the store's clock at the read. */
export type StoredOperation = Pick<Row, (typeof SUMMARY)[number]> &
  Partial<Pick<Row, 'result' | 'origin'>> & { now: number };

export type NewOperation = Pick<
  Row,
  'id' | 'device' | 'path' | 'owner' | 'identity' | 'input' | 'idempotency' | 'fingerprint' | 'delivery'
> &
  Pick<Row, 'created_at' | 'due_at' | 'start_by' | 'origin'>;

export type Candidate = Pick<Row, 'id' | 'path' | 'owner' | 'identity'>;
export type Claim = Candidate & Pick<Row, 'state' | 'due_at' | 'cancel_requested'> & { now: number };
export type Taken = Pick<Row, 'id' | 'input' | 'start_by' | 'origin'> & { now: number };

const EXPIRED: Outcome = {
  state: 'expired',
  code: 'unavailable',
  message: 'The device did not pick it up in time, so it never ran.',
};

const LAPSED: Outcome = {
  state: 'result_unknown',
  message: 'The device claimed it and then fell silent. It may have run, and the device may still report its result.',
};

const DAMAGED: Outcome = {
  state: 'rejected',
  code: 'unavailable',
  message: 'Its arguments were damaged or changed in the database, so it never ran.',
};

export const deviceTopic = (device: string): string => `device:${device}`;
export const operationTopic = (id: string): string => `operation:${id}`;

/**
 * Every change of an operation's state, each as one statement that names the state it leaves. None leads back to
 * `queued`, so of a claim, a cancellation and an expiry exactly one wins, in any number of processes.
 */
export class Ledger {
  readonly #sealer: OperationSealer;

  constructor(
    private readonly database: Database,
    private readonly timing: Timing,
  ) {
    this.#sealer = new OperationSealer(database.sealer);
  }

  /** Adds nothing if the id or the idempotency key is taken, or if the device has `maxPending` operations. */
  async insert(operation: NewOperation, maxPending: number): Promise<StoredOperation | undefined> {
    const { build, rows, now, wakeups } = this.database;
    const lane = operation.delivery === 'mailbox' ? 1 : 0;
    const values = { ...this.#sealer.sealNew(operation), lane, state: 'queued', may_have_run: 0, cancel_requested: 0 };
    const [row] = await rows(
      build
        .insertInto(TABLE)
        .columns(Object.keys(values) as (keyof typeof values)[])
        .expression(
          sql`select ${sql.join(Object.values(values))} where cast(${maxPending} as real) >
            (select count(*) from toolwright_operations where device = ${operation.device} and finished_at is null)`,
        )
        .onConflict((conflict) => conflict.doNothing())
        .returning([...SUMMARY, now.as('now')]),
    );
    if (row) wakeups.publish(deviceTopic(row.device));
    return row && this.#sealer.open(row);
  }

  /** Never shows a state whose time is up, whether or not a sweep has come by. */
  async find(column: 'id' | 'idempotency', value: string): Promise<StoredOperation | undefined> {
    const { build, rows, now } = this.database;
    const query = build
      .selectFrom(TABLE)
      .select([...SUMMARY, 'result', 'origin', now.as('now')])
      .where(column, '=', column === 'id' ? value : this.database.sealer.blind(value));
    let [row] = await rows(query);
    if (row && row.due_at <= row.now) {
      await this.#endOverdue([row.id]);
      [row] = await rows(query);
    }
    return row && this.#sealer.open(row);
  }

  /** Newest first. */
  async list(
    { owner, orPaths, exceptPaths }: { owner: string } & Record<'orPaths' | 'exceptPaths', readonly string[]>,
    afterId: string | undefined,
    limit: number,
  ): Promise<StoredOperation[]> {
    const { build, rows, now } = this.database;
    let query = build
      .selectFrom(TABLE)
      .select([...SUMMARY, now.as('now')])
      .where((is) =>
        orPaths.length > 0 ? is('owner', '=', owner).or('path', 'in', orPaths) : is('owner', '=', owner),
      );
    if (exceptPaths.length > 0) query = query.where('path', 'not in', exceptPaths);
    if (afterId)
      query = query.where('sequence', '<', build.selectFrom(TABLE).select('sequence').where('id', '=', afterId));
    return (await rows(query.orderBy('sequence', 'desc').limit(limit))).map((row) => this.#sealer.open(row));
  }

  async paths(owner?: string): Promise<string[]> {
    const { build, rows } = this.database;
    const all = build.selectFrom(TABLE).select('path').distinct();
    return (await rows(owner === undefined ? all : all.where('owner', '=', owner))).map((row) => row.path);
  }

  /** The head of a device's queue. */
  queued(device: string, limit: number): Promise<Candidate[]> {
    const { build, rows, now } = this.database;
    return rows(
      build
        .selectFrom(TABLE)
        .select(['id', 'path', 'owner', 'identity'])
        .where('device', '=', device)
        .where('state', '=', 'queued')
        .where('finished_at', 'is', null)
        .where('due_at', '>', now)
        .orderBy('lane')
        .orderBy('sequence')
        .limit(limit),
    );
  }

  /** What these tokens have claimed and not settled, lapsed leases included. */
  claims(device: string, tokens: readonly string[]): Promise<Claim[]> {
    const { build, rows, now } = this.database;
    return rows(
      build
        .selectFrom(TABLE)
        .select(['id', 'path', 'owner', 'identity', 'state', 'due_at', 'cancel_requested', now.as('now')])
        .where('claim_token', 'in', tokens)
        .where('device', '=', device)
        .orderBy('sequence'),
    );
  }

  /** Takes operations from the queue or, given `fromTokens`, takes over those tokens' claims. */
  async take(ids: readonly string[], token: string, fromTokens?: readonly string[]): Promise<Taken[]> {
    if (ids.length === 0) return [];
    const { build, rows, now, sealer } = this.database;
    const claimed = await rows(
      build
        .updateTable(TABLE)
        .set({ state: 'claimed', claim_token: token, may_have_run: 1, due_at: this.#fromNow(this.timing.leaseMs) })
        .where('id', 'in', ids)
        .where('state', '=', fromTokens ? 'claimed' : 'queued')
        .where('due_at', '>', now)
        .$if(fromTokens !== undefined, (query) => query.where('claim_token', 'in', fromTokens ?? []))
        .returning(['id', `${inputColumn(sealer)} as input`, 'start_by', 'origin', now.as('now')]),
    );
    const taken: Taken[] = [];
    for (const row of claimed) {
      try {
        taken.push(this.#sealer.open(row));
      } catch (error) {
        // Or it would be offered again and again, and hold up the operations that are claimed with it.
        if (!(error instanceof DamagedValue)) throw error;
        await this.#finish(DAMAGED, [row.id], sql`claim_token = ${token}`);
      }
    }
    return taken;
  }

  async renew(ids: readonly string[]): Promise<void> {
    if (ids.length === 0) return;
    await this.#change(
      { due_at: this.#fromNow(this.timing.leaseMs) },
      sql`id in (${sql.join(ids)}) and state = 'claimed' and due_at > ${this.database.now}`,
    );
  }

  /** A report from the claim's holder. False if there was nothing left for it to settle. */
  async settle(id: string, device: string, token: string, outcome: Outcome): Promise<boolean> {
    const isSettled = await this.#finish(outcome, [id], sql`device = ${device} and claim_token = ${token}`);
    // The device's poll may be waiting for a free slot.
    if (isSettled) this.database.wakeups.publish(deviceTopic(device));
    return isSettled;
  }

  /** Ends an operation that nobody has claimed. True is the proof that it never ran and never will. */
  withdraw(id: string, outcome: Outcome = EXPIRED): Promise<boolean> {
    return this.#finish(outcome, [id], sql`state = 'queued'`);
  }

  /** Leaves a `fallback` call in the queue for good, unless it has been claimed. */
  async leaveQueued(id: string): Promise<void> {
    await this.#change({ delivery: 'mailbox', lane: 1 }, sql`id = ${id} and state = 'queued'`);
  }

  async cancel(id: string): Promise<void> {
    if (await this.withdraw(id, { state: 'cancelled', started: false })) return;
    // A lapsed claim is included, since its handler may well be running.
    const [row] = await this.#change({ cancel_requested: 1 }, sql`id = ${id} and claim_token is not null`);
    if (row) this.database.wakeups.publish(deviceTopic(row.device));
  }

  /** Ends a batch of the states whose time is up. True if there may be more. */
  async sweep(): Promise<boolean> {
    const { build, rows, now } = this.database;
    const due = await rows(
      build.selectFrom(TABLE).select('id').where('due_at', '<=', now).orderBy('due_at').limit(SWEEP_BATCH),
    );
    if (due.length > 0) await this.#endOverdue(due.map((row) => row.id));
    return due.length === SWEEP_BATCH;
  }

  async #endOverdue(ids: readonly string[]): Promise<void> {
    const { build, rows, now } = this.database;
    const isOverdue = sql<boolean>`due_at <= ${now}`;
    await rows(build.deleteFrom(TABLE).where('id', 'in', ids).where(isOverdue).where('finished_at', 'is not', null));
    await this.#finish(EXPIRED, ids, sql`${isOverdue} and state = 'queued'`);
    await this.#finish(LAPSED, ids, sql`${isOverdue} and state = 'claimed'`);
  }

  async #finish(outcome: Outcome, ids: readonly string[], condition: Condition): Promise<boolean> {
    const { state } = outcome;
    const mayHaveRun = state === 'cancelled' ? outcome.started : state !== 'rejected' && state !== 'expired';
    const code = 'code' in outcome ? outcome.code : 'result_unknown';
    const finished = await this.#change(
      {
        state,
        may_have_run: Number(mayHaveRun),
        result: state === 'succeeded' ? this.#sealer.sealEach('result', ids, outcome.result) : null,
        error: 'message' in outcome ? this.#sealer.sealEach('error', ids, { code, message: outcome.message }) : null,
        [inputColumn(this.database.sealer)]: null,
        finished_at: this.database.now,
        due_at: this.#fromNow(this.timing.retentionMs),
        ...(state !== 'result_unknown' && { claim_token: null }),
        // A waiting caller is told to try again, so its key must not lead back to this operation.
        ...(!mayHaveRun && { idempotency: sql`case when delivery = 'mailbox' then idempotency end` }),
      },
      sql`id in (${sql.join(ids)}) and ${condition}`,
    );
    for (const { id, delivery } of finished) {
      if (delivery !== 'mailbox') this.database.wakeups.publish(operationTopic(id));
    }
    return finished.length > 0;
  }

  #change(changes: Changes, condition: Condition): Promise<Pick<Row, 'id' | 'device' | 'delivery'>[]> {
    const { build, rows } = this.database;
    return rows(build.updateTable(TABLE).set(changes).where(condition).returning(['id', 'device', 'delivery']));
  }

  #fromNow(milliseconds: number): RawBuilder<number> {
    return sql`${this.database.now} + ${milliseconds}`;
  }
}
