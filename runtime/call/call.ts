import type { Account, ElicitRequest, ElicitResult, Progress } from '../authoring/client-gateway.js';
import { ToolError } from '../authoring/results.js';
import type { Entry } from '../catalog/catalog.js';
import type { View } from '../catalog/view.js';
import type { Caller } from '../identity/caller.js';
import { GatewayError, notFound } from '../shared/errors.js';
import { getOwn, type Json, type JsonObject } from '../shared/json.js';
import { lazy } from '../shared/lazy.js';
import { timerDelay } from '../shared/timers.js';

/** A call as any transport hands it to the chain. */
export interface CallRequest {
  readonly via: 'mcp' | 'http';
  readonly arguments: unknown;
  /** The `_meta` of an MCP request. */
  readonly meta?: unknown;
  /** A function, because most calls never need a signal and making one is not free. */
  readonly signal: () => AbortSignal;
  readonly progress?: (update: Progress) => Promise<void>;
  /** The user's answers so far, by key, or why this client cannot be asked. */
  readonly answers: JsonObject | string;
  readonly idempotencyKey?: unknown;
  readonly ttlSeconds?: unknown;
}

/** Each kind of entry has its own result, and the chain reads only this much of it. */
export interface CallResult {
  readonly isError?: boolean;
}

export interface Questions {
  readonly questions: ReadonlyMap<string, ElicitRequest>;
  readonly answered: JsonObject;
}

export type CallOutcome<Result = CallResult> = { readonly result: Result; readonly isQueued?: boolean } | Questions;

const loadForms = lazy(() => import('./forms.js'));

/** One call on its way through the chain. An overrun or a question ends it without waiting for the provider. */
export class Call<Kind extends Entry = Entry> {
  /** The arguments. Each step hands on what it has made of them. */
  input: JsonObject = {};
  /** Set for a call that outlives its request, as soon as it may be in the store. */
  operationId: string | undefined;
  /** Called when the call has its outcome, even if a step is still waiting for the provider. */
  onOver: (() => void) | undefined;
  readonly #entry: Kind | undefined;
  #controller: AbortController | undefined;
  #stopListening: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isOver = false;
  #abortReason: unknown;
  #questions: Map<string, ElicitRequest> | undefined;
  #answered: Map<string, Json> | undefined;
  #resolve!: (outcome: CallOutcome) => void;
  #reject!: (error: unknown) => void;

  constructor(
    readonly view: View,
    readonly path: string,
    readonly request: CallRequest,
    entry?: Kind,
  ) {
    this.#entry = entry;
  }

  get entry(): Kind {
    if (!this.#entry) throw notFound(this.path);
    return this.#entry;
  }

  get caller(): Caller {
    return this.view.caller;
  }

  get account(): Account {
    return this.caller.account;
  }

  get requestId(): string {
    return this.view.request.id;
  }

  get context(): unknown {
    return this.view.catalog.context;
  }

  /** Aborted when the caller cancels, and when the call is interrupted. */
  get signal(): AbortSignal {
    if (this.#controller) return this.#controller.signal;
    const controller = new AbortController();
    this.#controller = controller;
    const outer = this.request.signal();
    const cancel = (): void => controller.abort(new DOMException('The caller cancelled the call.', 'AbortError'));
    if (this.#abortReason !== undefined) controller.abort(this.#abortReason);
    else if (outer.aborted) cancel();
    else if (!this.#isOver) {
      outer.addEventListener('abort', cancel);
      this.#stopListening = () => outer.removeEventListener('abort', cancel);
    }
    return controller.signal;
  }

  /** Settles as `work` does, unless the call is interrupted or asks a question first. */
  run(work: () => Promise<CallOutcome>): Promise<CallOutcome> {
    return new Promise<CallOutcome>((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
      work().then(resolve, reject);
    }).finally(() => {
      this.#isOver = true;
      this.#stopListening?.();
      clearTimeout(this.#timer);
      this.onOver?.();
    });
  }

  /** For a provider that cannot keep to the entry's `timeoutMs` by itself. */
  interruptOnOverrun(): void {
    if (this.#isOver) return;
    const { kind, timeoutMs } = this.entry;
    this.#timer ??= setTimeout(() => {
      this.interrupt(new GatewayError('timeout', `The ${kind} did not finish within its limit of ${timeoutMs} ms.`));
    }, timerDelay(timeoutMs));
  }

  interrupt(error: unknown): void {
    this.#reject(error);
    this.#abort(error);
  }

  readonly progress = async ({ progress, total, message }: Progress): Promise<void> => {
    // Progress is a courtesy, so a client that has gone away must not fail the handler.
    if (!this.#isOver) await this.request.progress?.({ progress, total, message }).catch(() => {});
  };

  readonly elicit = async <Answer>(key: string, question: ElicitRequest): Promise<ElicitResult<Answer>> => {
    const { assertIsForm, isAnswer, readAnswer } = await loadForms();
    assertIsForm(key, question.requestedSchema);
    const { answers } = this.request;
    if (typeof answers === 'string') throw new ToolError(answers);
    const answer = getOwn(answers, key);
    if (isAnswer(answer)) {
      try {
        const result = readAnswer(key, answer, question);
        this.#answered = (this.#answered ?? new Map()).set(key, answer);
        return result as ElicitResult<Answer>;
      } catch (error) {
        this.interrupt(error);
      }
    } else {
      this.#ask(key, question);
    }
    // Not a rejection: a handler that caught it would carry on, and then do its work again with the answer.
    return new Promise(() => {});
  };

  #abort(reason: unknown): void {
    this.#abortReason ??= reason;
    this.#controller?.abort(reason);
  }

  #ask(key: string, { message, requestedSchema }: ElicitRequest): void {
    const question = JSON.parse(JSON.stringify({ message, requestedSchema }));
    if (!this.#questions) {
      const questions = new Map<string, ElicitRequest>();
      this.#questions = questions;
      // Waits a turn, so that questions asked together go out in one round.
      setImmediate(() => {
        this.#resolve({ questions, answered: Object.fromEntries(this.#answered ?? []) });
        this.#abort(new DOMException('The call will run again with the answer.', 'AbortError'));
      });
    }
    this.#questions.set(key, question);
  }
}
