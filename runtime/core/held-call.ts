// A handler runs again for each round of answers, but an upstream waits in the middle of its call. So that call is held
// in the process that began it, and each later round, on any replica, sends it the answers and hears how it goes on.

import { setMaxListeners } from 'node:events';
import type { Progress } from '../authoring/client-gateway.js';
import { isAnswer, isWebUrl, readAnswer } from '../call/forms.js';
import { whyNotAsk } from '../call/needs.js';
import { asGatewayError, type ErrorBody, GatewayError } from '../shared/errors.js';
import { getOwn, isObject, type Json, type JsonObject } from '../shared/json.js';
import type { LogMessage, Question, Recipient } from '../shared/recipient.js';
import type { Address } from '../store/inbox.js';
import type { Core } from './core.js';
import { inboxOf, relayOf } from './relay.js';
import { beginWait } from './waits.js';

const MAX_OPEN_QUESTIONS = 32;
const MAX_UNSENT_NOTICES = 100;

/** What a round hears. A result, an error or questions end it. */
export type Report =
  | { readonly isResumed: true }
  | { readonly progress: Progress }
  | { readonly log: LogMessage }
  | { readonly questions: Readonly<Record<string, Question>>; readonly address: string }
  | { readonly result: unknown }
  | { readonly error: ErrorBody };

/** What a round sends to the address in a report. */
export type Command = { readonly answers: JsonObject; readonly replyTo: string } | { readonly isCancelled: true };

export class HeldCall {
  readonly #controller = new AbortController();
  readonly #open = new Map<string, { readonly question: Question; resolve(answer: JsonObject): void }>();
  /** What has happened while no round was listening. */
  #unsent: Report[] = [];
  #outcome: Report | undefined;
  #asked = 0;
  #address: Address | undefined;
  #endWait: (() => void) | undefined;

  /** `declared` is the client's capabilities, or why it cannot be asked. `round` is unset between rounds. */
  constructor(
    private readonly core: Core,
    private readonly caller: string,
    private readonly declared: JsonObject | string,
    private round: ((report: Report) => void) | undefined,
  ) {}

  run(work: (recipient: Recipient) => Promise<unknown>): void {
    const { signal } = this.#controller;
    setMaxListeners(0, signal);
    work({
      caller: this.caller,
      capabilities: typeof this.declared === 'string' ? {} : this.declared,
      signal,
      progress: async (progress) => this.#notify({ progress }),
      log: (log) => this.#notify({ log }),
      ask: (question) => this.#ask(question),
    }).then(
      (result) => this.#settle({ result }),
      (error) => this.#settle({ error: asGatewayError(error) }),
    );
  }

  async #ask(question: Question): Promise<JsonObject> {
    const refusal = whyNotAsk(question, this.declared);
    if (refusal) throw new Error(refusal);
    if (question.params.mode === 'url' && !isWebUrl(question.params.url))
      throw new Error('A user is sent only to an http or https address.');
    if (this.#open.size >= MAX_OPEN_QUESTIONS) throw new Error('Too many questions are waiting for their answers.');
    const { signal } = this.#controller;
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      this.#open.set(`upstream-${++this.#asked}`, { question, resolve });
      signal.addEventListener('abort', () => reject(signal.reason));
      // Waits a turn, so that questions asked together go out in one round.
      setImmediate(() => this.#endRound());
    });
  }

  /** The work then fails by itself, which a round that is listening hears. */
  readonly cancel = (): void => {
    this.#controller.abort(new Error('The caller gave no answer.'));
    this.#open.clear();
    this.#endWait?.();
    this.#address?.close();
  };

  #notify(report: Report): void {
    if (this.round) this.round(report);
    else if (this.#unsent.length < MAX_UNSENT_NOTICES) this.#unsent.push(report);
  }

  #settle(outcome: Report): void {
    this.#outcome ??= outcome;
    this.#endRound();
  }

  #endRound(): void {
    const { round } = this;
    if (!round || (!this.#outcome && this.#open.size === 0)) return;
    this.round = undefined;
    const report = this.#outcome ?? this.#wait();
    round(report);
    if (!('questions' in report)) this.cancel();
  }

  #wait(): Report {
    try {
      this.#endWait = beginWait(this.core, this.caller, this.cancel);
    } catch (error) {
      return { error: asGatewayError(error) };
    }
    this.#address ??= inboxOf(this.core).open(this.caller, (command) => this.#obey(command as Command));
    const questions = [...this.#open].map(([key, { question }]) => [key, question]);
    return { questions: Object.fromEntries(questions), address: this.#address.id };
  }

  #obey(command: Command): void {
    if ('isCancelled' in command) this.cancel();
    else if (!this.round) this.#resume(command.answers, this.#roundAt(command.replyTo));
    else
      this.#roundAt(command.replyTo)({ error: new GatewayError('conflict', 'This round has been answered already.') });
  }

  #resume(answers: JsonObject, round: (report: Report) => void): void {
    this.#endWait?.();
    this.round = round;
    for (const report of [{ isResumed: true } as const, ...this.#unsent.splice(0)]) round(report);
    try {
      for (const [key, { question, resolve }] of this.#open) {
        const answer = checked(key, question, getOwn(answers, key));
        if (answer && this.#open.delete(key)) resolve(answer);
      }
    } catch (error) {
      this.#outcome ??= { error: asGatewayError(error) };
    }
    this.#endRound();
  }

  /** Sends one report at a time, so that they arrive in order. */
  #roundAt(address: string): (report: Report) => void {
    const { core, caller } = this;
    let sent = Promise.resolve();
    let backlog = 0;
    return (report) => {
      if (backlog >= MAX_UNSENT_NOTICES && ('log' in report || 'progress' in report)) return;
      backlog++;
      sent = sent
        .then(() => inboxOf(core).send(address, caller, report as Json))
        .then(() => {}, relayOf(core).onError)
        .finally(() => backlog--);
    };
  }
}

/** Undefined for what is no answer at all, which is asked for again. */
function checked(key: string, { method, params }: Question, answer: Json | undefined): JsonObject | undefined {
  if (method !== 'elicitation/create') return isObject(answer) ? answer : undefined;
  if (!isAnswer(answer)) return undefined;
  const { action, content } = readAnswer(key, answer, isObject(params.requestedSchema) ? params.requestedSchema : {});
  return content && params.mode !== 'url' ? { action, content } : { action };
}
