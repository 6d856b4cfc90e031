import type { Account, HandlerGateway, LogLevel, Progress } from '../authoring/client-gateway.js';
import type { Entry } from '../catalog/catalog.js';
import type { View } from '../catalog/view.js';
import type { Caller } from '../identity/caller.js';
import { GatewayError, notFound } from '../shared/errors.js';
import type { Json, JsonObject } from '../shared/json.js';
import { lazy } from '../shared/lazy.js';
import type { LogMessage, Question } from '../shared/recipient.js';
import { timerDelay } from '../shared/timers.js';
import type { TraceContext } from '../shared/tracing.js';

/** A call as any transport hands it to the chain. */
export interface CallRequest {
  readonly via: 'mcp' | 'http';
  readonly arguments: unknown;
  /** Set where the entry is asked what it stands for, or for an argument's values, and is not itself run. */
  readonly action?: 'list' | 'complete';
  /** The `_meta` of an MCP request. */
  readonly meta?: unknown;
  /** A function, because most calls never need a signal and making one is not free. */
  readonly signal: () => AbortSignal;
  readonly progress?: (update: Progress) => Promise<void>;
  /** The user's answers so far, by key, or why this client cannot be asked. */
  readonly answers: JsonObject | string;
  /** What the client has declared, or why it cannot be asked. A function, because few calls need to know. */
  readonly capabilities?: () => Promise<JsonObject | string>;
  /** Drops a message below the level that the client wants. */
  readonly log?: (message: LogMessage<unknown>) => Promise<void>;
  readonly idempotencyKey?: unknown;
  readonly ttlSeconds?: unknown;
}

/** Each kind of entry has its own result, and the chain reads only this much of it. */
export interface CallResult {
  readonly isError?: boolean;
}

export interface Questions {
  readonly questions: ReadonlyMap<string, Question>;
  readonly answered: JsonObject;
  /** Lets go of whatever waits for the answers, once it is known that none will come. */
  readonly abandon?: () => void;
}

export type CallOutcome<Result = CallResult> = { readonly result: Result; readonly isQueued?: boolean } | Questions;

/** How a plain HTTP route ends a call that has questions. */
export class Unanswered extends GatewayError {
  constructor(readonly questions: Questions) {
    super('tool_error', 'The call has questions for its caller.');
  }
}

const loadAsking = lazy(() => import('./asking.js'));

/** One call on its way through the chain. An overrun or a question ends it without waiting for the provider. */
export class Call<Kind extends Entry = Entry> {
  /** The arguments. Each step hands on what it has made of them. */
  input: JsonObject = {};
  /** Set for a call that outlives its request, as soon as it may be in the store. */
  operationId: string | undefined;
  /** Set while tracing, for the provider to send along. */
  trace: TraceContext | undefined;
  /** Called when the call has its outcome, even if a step is still waiting for the provider. */
  onOver: (() => void) | undefined;
  readonly #entry: Kind | undefined;
  #controller: AbortController | undefined;
  #stopListening: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isOver = false;
  #abortReason: unknown;
  #questions: Map<string, Question> | undefined;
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

  readonly elicit: HandlerGateway['elicit'] = async (key, form) =>
    (await loadAsking()).elicit(this, key, form) as never;
  readonly sample: HandlerGateway['sample'] = async (key, request) => (await loadAsking()).sample(this, key, request);
  readonly roots: HandlerGateway['roots'] = async (key) => (await loadAsking()).roots(this, key);

  /** Like progress, a log message is a courtesy, and never fails the handler. */
  async log(level: LogLevel, data: unknown, logger?: string): Promise<void> {
    if (!this.#isOver) await this.request.log?.({ level, data, logger }).catch(() => {});
  }

  async resourceUpdated(uri: string): Promise<void> {
    await this.view.resourceUpdated?.(uri, this.caller.identity.id);
  }

  /** Hands an answer on to the call's next round, if it has one. */
  keep(key: string, answer: Json): void {
    this.#answered = (this.#answered ?? new Map()).set(key, answer);
  }

  /** Ends this round with a question. */
  ask(key: string, question: Question, abandon?: () => void): void {
    if (!this.#questions) {
      const questions = new Map<string, Question>();
      this.#questions = questions;
      // Waits a turn, so that questions asked together go out in one round.
      setImmediate(() => {
        this.#resolve({ questions, answered: Object.fromEntries(this.#answered ?? []), abandon });
        this.#abort(new DOMException('The call will run again with the answer.', 'AbortError'));
      });
    }
    this.#questions.set(key, question);
  }

  #abort(reason: unknown): void {
    this.#abortReason ??= reason;
    this.#controller?.abort(reason);
  }
}
