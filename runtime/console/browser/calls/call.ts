import { isObject, type Json, type JsonObject, valueAt } from '../../../shared/json.js';
import type { Operation } from '../../../shared/operation.js';
import type { Api } from '../gateway/api.js';
import { askMcp, errorOfLine } from '../gateway/mcp.js';
import { type Order, requestOf } from './request.js';

export interface Question {
  readonly id: number;
  readonly method: string;
  readonly params: JsonObject;
  answer(response: JsonObject): void;
}

export interface LogLine {
  readonly id: number;
  readonly level: string;
  readonly data: Json;
}

const MAX_LOG_LINES = 500;
/** Between rounds that ask nothing, which would otherwise follow each other as fast as they can. */
const EMPTY_ROUND_MS = 250;

let lastId = 0;

/** One use of a tool, a resource or a prompt, from the press of the button to its outcome. */
export class Call {
  readonly id = ++lastId;
  readonly startedAt = Date.now();
  state: 'running' | 'done' | 'failed' | 'cancelled' = 'running';
  durationMs: number | undefined;
  progress: { progress: number; total?: number; message?: string } | undefined;
  readonly logs: LogLine[] = [];
  droppedLogs = 0;
  /** What the call is waiting for the user to answer. */
  question: Question | undefined;
  /** As MCP gives it. */
  result: JsonObject | undefined;
  error: unknown;
  /** It never rejects. */
  readonly ended: Promise<void>;
  readonly #cancelling = new AbortController();

  constructor(
    private readonly api: Api,
    readonly order: Order,
    readonly idempotencyKey: string,
    readonly isFromApp: boolean,
    private readonly onChange: () => void,
  ) {
    this.ended = this.#run();
  }

  /** Set if the call was put in a device's queue. */
  get queued(): Operation | undefined {
    const { delivery, operation } = (this.order.delivery && (this.result?.structuredContent as JsonObject)) || {};
    return delivery === 'mailbox' ? (operation as unknown as Operation) : undefined;
  }

  cancel(): void {
    this.#cancelling.abort();
  }

  async #run(): Promise<void> {
    const start = performance.now();
    try {
      const result = await this.#rounds();
      const blocks = Array.isArray(result.content) ? result.content : [];
      this.result = result;
      this.state = result.isError ? 'failed' : 'done';
      if (result.isError && blocks.length === 1) this.error = errorOfLine(String(valueAt(blocks, [0, 'text'])));
    } catch (error) {
      this.state = this.#cancelling.signal.aborted ? 'cancelled' : 'failed';
      if (this.state === 'failed') this.error = error;
    }
    this.durationMs = Math.round(performance.now() - start);
    this.question = undefined;
    this.onChange();
  }

  /** A handler that has questions answers with them, and is called again with the answers. */
  async #rounds(): Promise<JsonObject> {
    const request = requestOf(this.order, this.idempotencyKey);
    for (let round: JsonObject = {}; ; ) {
      const result = await askMcp(this.api, {
        ...request,
        params: { ...request.params, ...round },
        signal: this.#cancelling.signal,
        onNotice: (method, params) => this.#hear(method, params),
      });
      const { resultType, inputRequests, requestState } = result;
      if (resultType !== 'input_required') return result;
      const answers: [string, JsonObject][] = [];
      for (const [key, asked] of Object.entries(inputRequests ?? {})) answers.push([key, await this.#ask(asked)]);
      if (answers.length === 0) await new Promise((resolve) => setTimeout(resolve, EMPTY_ROUND_MS));
      round = { inputResponses: Object.fromEntries(answers), ...(requestState !== undefined && { requestState }) };
    }
  }

  async #ask({ method, params }: JsonObject): Promise<JsonObject> {
    const { signal } = this.#cancelling;
    signal.throwIfAborted();
    const response = await new Promise<JsonObject>((answer, reject) => {
      signal.onabort = reject;
      this.question = { id: ++lastId, method: String(method), params: isObject(params) ? params : {}, answer };
      this.onChange();
    });
    this.question = undefined;
    this.onChange();
    return response;
  }

  #hear(method: string, params: JsonObject): void {
    if (method === 'notifications/progress') this.progress = params as Call['progress'];
    if (method === 'notifications/message') {
      this.logs.push({ id: ++lastId, level: String(params.level), data: params.data ?? null });
      if (this.logs.length > MAX_LOG_LINES && this.logs.shift()) this.droppedLogs++;
    }
    this.onChange();
  }
}
