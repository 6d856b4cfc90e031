// One round of a call whose provider passes on another server's questions and logs. See `held-call.ts`.

import type { Call } from '../call/call.js';
import { declaredBy } from '../call/needs.js';
import { PROVIDER_STATE } from '../call/request-state.js';
import { GatewayError } from '../shared/errors.js';
import { getOwn, type Json, type JsonObject } from '../shared/json.js';
import type { Recipient } from '../shared/recipient.js';
import { timerDelay } from '../shared/timers.js';
import type { Core } from './core.js';
import { type Command, HeldCall, type Report } from './held-call.js';
import { inboxOf } from './relay.js';

/** How long another replica has to show that it holds the call, and to report after the call's own time is up. */
const REPLICA_MS = 10_000;
const LOST =
  'The call no longer waits for this answer: it has ended, or so has the process that held it. ' +
  'The call may have run: check before you repeat it.';

/** Begins `work`, or goes on with the work that an earlier round began. A question ends the round through `call`. */
export async function forwarding<Result>(
  core: Core,
  call: Call,
  work: (recipient: Recipient) => Promise<Result>,
): Promise<Result> {
  const { answers } = call.request;
  const holder = typeof answers === 'string' ? undefined : getOwn(answers, PROVIDER_STATE);
  const round = new Round<Result>(core, call);
  if (typeof holder === 'string' && typeof answers !== 'string') round.resume(holder, answers);
  else round.begin(await declaredBy(call.request), work);
  return round.outcome;
}

class Round<Result> {
  readonly outcome: Promise<Result>;
  readonly #caller: string;
  readonly #cleanUps: (() => void)[] = [];
  #isOver = false;
  #resolve!: (result: Result) => void;
  #reject!: (error: unknown) => void;
  /** A log message may have to wait for the client's level, and the result must not overtake it. */
  #heard: Promise<void> = Promise.resolve();

  constructor(
    private readonly core: Core,
    private readonly call: Call,
  ) {
    this.#caller = call.caller.identity.id;
    this.outcome = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  begin(declared: JsonObject | string, work: (recipient: Recipient) => Promise<Result>): void {
    const held = new HeldCall(this.core, this.#caller, declared, (report) => this.#hear(report));
    this.#onCancel(held.cancel);
    held.run(work);
  }

  resume(holder: string, answers: JsonObject): void {
    const giveUp = (): void => this.#hear({ error: new GatewayError('result_unknown', LOST) });
    let timer = setTimeout(giveUp, REPLICA_MS);
    const address = inboxOf(this.core).open(this.#caller, (message) => {
      const report = message as Report;
      if (!('isResumed' in report)) return this.#hear(report);
      clearTimeout(timer);
      timer = setTimeout(giveUp, timerDelay(this.call.entry.timeoutMs + REPLICA_MS));
    });
    this.#cleanUps.push(address.close, () => clearTimeout(timer));
    void this.#send(holder, { answers, replyTo: address.id }).then((isSent) => {
      if (!isSent) giveUp();
      else this.#onCancel(() => void this.#send(holder, { isCancelled: true }));
    });
  }

  #send(holder: string, command: Command): Promise<boolean> {
    return inboxOf(this.core)
      .send(holder, this.#caller, command as Json)
      .catch(() => false);
  }

  #onCancel(cancel: () => void): void {
    if (this.#isOver) return;
    const { signal } = this.call;
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    this.#cleanUps.push(() => signal.removeEventListener('abort', cancel));
  }

  #hear(report: Report): void {
    this.#heard = this.#heard.then(() => this.#act(report));
  }

  async #act(report: Report): Promise<void> {
    const { call } = this;
    if (this.#isOver) return;
    if ('progress' in report) return call.progress(report.progress);
    if ('log' in report) return call.log(report.log.level, report.log.data, report.log.logger);
    this.#isOver = true;
    for (const cleanUp of this.#cleanUps) cleanUp();
    if ('result' in report) this.#resolve(report.result as Result);
    if ('error' in report) {
      const { error } = report;
      this.#reject(error instanceof GatewayError ? error : new GatewayError(error.code, error.message));
    }
    if ('questions' in report) {
      const abandon = (): void => void this.#send(report.address, { isCancelled: true });
      call.keep(PROVIDER_STATE, report.address);
      for (const [key, question] of Object.entries(report.questions)) call.ask(key, question, abandon);
    }
  }
}
