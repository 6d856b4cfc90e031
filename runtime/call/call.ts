import type { ElicitRequest, ElicitResult, Progress } from '../authoring/client-gateway.js';
import { ToolError } from '../authoring/results.js';
import type { Caller } from '../identity/caller.js';
import { withLazySignal } from '../providers/lazy-signal.js';
import type { ToolCall, ToolResult } from '../providers/provider.js';
import { getOwn, isObject, type Json, type JsonObject } from '../shared/json.js';
import type { RegistryTool } from '../shared/registry.js';
import { validateFlatInput } from '../validation/validate.js';

/** A call as any transport hands it to the pipeline. */
export interface CallRequest {
  readonly via: 'mcp' | 'http';
  readonly arguments: unknown;
  /** A function, because most calls never need a signal and making one is not free. */
  readonly signal: () => AbortSignal;
  readonly progress?: (update: Progress) => Promise<void>;
  /** The user's answers so far, by key, or why this client cannot be asked. */
  readonly answers: JsonObject | string;
  readonly idempotencyKey?: unknown;
  readonly ttlSeconds?: unknown;
}

export type CallOutcome =
  | { readonly result: ToolResult; readonly isQueued?: boolean }
  | { readonly questions: ReadonlyMap<string, ElicitRequest>; readonly answered: JsonObject };

const FIELD_TYPES: readonly unknown[] = ['string', 'number', 'integer', 'boolean', 'array'];

/** What a provider sees of a call. An overrun or a question ends the call without waiting for the provider. */
export class RunningCall {
  /** Set for a device call, as soon as it may be in the store. */
  operationId: string | undefined;
  #controller: AbortController | undefined;
  #stopListening: (() => void) | undefined;
  #isOver = false;
  #abortReason: unknown;
  #questions: Map<string, ElicitRequest> | undefined;
  #answered: Map<string, Json> | undefined;
  #resolve!: (outcome: CallOutcome) => void;
  #reject!: (error: unknown) => void;

  constructor(readonly request: CallRequest) {}

  run(
    tool: RegistryTool,
    input: JsonObject,
    caller: Caller,
    provide: (call: ToolCall) => Promise<CallOutcome>,
  ): Promise<CallOutcome> {
    const fields: Omit<ToolCall, 'signal'> = {
      tool,
      input,
      caller,
      progress: (update) => this.#progress(update),
      elicit: (key, request) => this.#elicit(key, request) as Promise<never>,
    };
    const call = withLazySignal(fields, () => this.#signal());
    return new Promise<CallOutcome>((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
      provide(call).then(resolve, reject);
    }).finally(() => {
      this.#isOver = true;
      this.#stopListening?.();
    });
  }

  interrupt(error: unknown): void {
    this.#reject(error);
    this.#abort(error);
  }

  #abort(reason: unknown): void {
    this.#abortReason ??= reason;
    this.#controller?.abort(reason);
  }

  #signal(): AbortSignal {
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

  async #progress({ progress, total, message }: Progress): Promise<void> {
    // Progress is a courtesy, so a client that has gone away must not fail the handler.
    if (!this.#isOver) await this.request.progress?.({ progress, total, message }).catch(() => {});
  }

  async #elicit(key: string, question: ElicitRequest): Promise<ElicitResult> {
    assertIsForm(key, question.requestedSchema);
    const { answers } = this.request;
    if (typeof answers === 'string') throw new ToolError(answers);
    const answer = getOwn(answers, key);
    if (isObject(answer) && ['accept', 'decline', 'cancel'].includes(answer.action as string)) {
      try {
        const result = readAnswer(key, answer, question);
        this.#answered = (this.#answered ?? new Map()).set(key, answer);
        return result;
      } catch (error) {
        this.interrupt(error);
      }
    } else {
      this.#ask(key, question);
    }
    // Not a rejection: a handler that caught it would carry on, and then do its work again with the answer.
    return new Promise(() => {});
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

/** Clients refuse anything else with "invalid params", and the log would show nothing wrong. */
function assertIsForm(key: string, { type, properties }: ElicitRequest['requestedSchema']): void {
  const lead = `The requestedSchema of the question "${key}"`;
  if (type !== 'object' || !isObject(properties))
    throw new Error(`${lead} needs \`type: 'object'\` and \`properties\`.`);
  for (const [name, field] of Object.entries(properties)) {
    if (!isObject(field) || !FIELD_TYPES.includes(field.type)) {
      throw new Error(`${lead} must give \`${name}\` one of the types ${FIELD_TYPES.join(', ')}.`);
    }
  }
}

function readAnswer(key: string, { action, content }: JsonObject, { requestedSchema }: ElicitRequest): ElicitResult {
  if (action !== 'accept') return { action: action as 'decline' | 'cancel' };
  const asked = isObject(requestedSchema.properties) ? requestedSchema.properties : {};
  const fields = Object.entries(isObject(content) ? content : {}).filter(([name]) => Object.hasOwn(asked, name));
  const lead = `The answer to "${key}" does not fit the question.`;
  return { action, content: validateFlatInput(requestedSchema, Object.fromEntries(fields), lead) as never };
}
