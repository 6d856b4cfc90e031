// Passes an upstream's questions and logs to the caller who caused them. Where that caller is in doubt, nobody gets them.

import { messageOf } from '../../shared/errors.js';
import { isDeeperThan, isObject, type Json, type JsonObject, valueAt } from '../../shared/json.js';
import type { LogMessage, Recipient } from '../../shared/recipient.js';
import type { Forwarded, Upstream } from '../../shared/registry.js';
import { Failure } from './failure.js';
import type { LinkOptions } from './link.js';

const KINDS = new Map<Json | undefined, Forwarded>([
  ['elicitation/create', 'elicitation'],
  ['sampling/createMessage', 'sampling'],
  ['roots/list', 'roots'],
]);
/** The gateway's own requests, which no caller causes. */
const HOUSEKEEPING = /^(?:initialize|ping|server\/discover|logging\/setLevel|tasks\/cancel|.*\/list)$/;
const MAX_DEPTH = 64;
const RELATED_TASK = 'io.modelcontextprotocol/related-task';

export class Forwarder {
  /** The one caller that this session has served, or null once there has been another. */
  #onlyCaller: string | null | undefined;
  #hasWarned = false;

  /** `running` gives the recipients of the requests that await their answers. */
  constructor(
    private readonly upstream: Upstream,
    private readonly options: LinkOptions,
    private readonly running: () => Iterable<Recipient | undefined>,
  ) {}

  forwards(kind: Forwarded): boolean {
    return this.upstream.forward?.includes(kind) ?? false;
  }

  /** For a session, which must declare them before it knows its callers. */
  get sessionCapabilities(): JsonObject {
    return {
      ...(this.forwards('elicitation') && { elicitation: { form: {}, url: {} } }),
      ...(this.forwards('sampling') && { sampling: {} }),
      // A server keeps the roots for the session, and would use them for whoever calls next.
      ...(this.forwards('roots') && this.upstream.perCaller && { roots: {} }),
    };
  }

  /** What the `_meta` of a 2026-07-28 request says of its caller. */
  envelopeFor(recipient: Recipient | undefined): JsonObject {
    const declared = Object.entries(recipient?.capabilities ?? this.sessionCapabilities);
    const forwarded = declared.filter(([name]) => this.forwards(name as Forwarded));
    return {
      'io.modelcontextprotocol/clientCapabilities': Object.fromEntries(forwarded),
      // The caller's own level is applied on the way out.
      ...(recipient && this.forwards('logging') && { 'io.modelcontextprotocol/logLevel': 'debug' }),
    };
  }

  noteRequest(method: string, caller: string | undefined): void {
    if (caller === undefined && HOUSEKEEPING.test(method)) return;
    const isSame = caller !== undefined && (this.#onlyCaller === undefined || this.#onlyCaller === caller);
    this.#onlyCaller = isSame ? caller : null;
  }

  /** `origin` is the recipient of the request on whose stream the message came, if it came on one. */
  log(params: Json | undefined, origin: Recipient | undefined): void {
    if (!this.forwards('logging') || !isObject(params) || isDeeperThan(params, MAX_DEPTH)) return;
    const { level, data = null, logger } = this.#redacted(params);
    const message = { level, data, ...(typeof logger === 'string' && { logger }) } as LogMessage;
    const { owner, onOwnLog } = this.options;
    const isBetweenCalls = !origin && ![...this.running()].some(Boolean);
    if (owner && isBetweenCalls && this.#onlyCaller !== null) onOwnLog?.(owner, this.upstream.name, message);
    else (origin ?? this.#soleRecipient())?.log(message);
  }

  /** Rejects with what to tell the upstream. `origin` is null for a request that is known to have no recipient. */
  async ask({ method, params }: JsonObject, origin: Recipient | null | undefined): Promise<JsonObject> {
    const kind = KINDS.get(method);
    if (!kind) throw new Error('Method not found');
    if (!this.forwards(kind) || (kind === 'roots' && !this.upstream.perCaller))
      throw new Error(`The gateway passes on no ${kind} request, since the upstream's \`forward\` does not list it.`);
    const recipient = origin === undefined ? this.#soleRecipient() : origin;
    if (isDeeperThan(params, MAX_DEPTH)) throw new Error(`The request nests deeper than ${MAX_DEPTH} levels.`);
    if (!recipient)
      throw new Error('The gateway cannot tell which call this request belongs to, so it has asked nobody.');
    // These belong to one hop alone.
    const { _meta, task: _task, elicitationId: _id, ...rest } = this.#redacted(isObject(params) ? params : {});
    const answer = await recipient.ask({ method: String(method), params: rest });
    const task = valueAt(_meta, [RELATED_TASK]);
    return task ? { ...answer, _meta: { [RELATED_TASK]: task } } : answer;
  }

  /** For the questions in a request's own result or error. Rejects with a `Failure`. */
  async askAll(questions: JsonObject, recipient: Recipient | undefined): Promise<JsonObject> {
    try {
      const answers = Object.entries(questions).map(async ([key, question]) => [
        key,
        await this.ask(isObject(question) ? question : {}, recipient ?? null),
      ]);
      return Object.fromEntries(await Promise.all(answers));
    } catch (error) {
      throw new Failure('tool_error', `needs an answer from the user or the client. ${messageOf(error)}`);
    }
  }

  /** One running call is not proof enough, since the message may come of what another caller began earlier. */
  #soleRecipient(): Recipient | undefined {
    const [recipient, another] = [...new Set(this.running())].filter(Boolean);
    if (!recipient || (!another && this.#onlyCaller)) return recipient;
    if (!this.#hasWarned) {
      const message = another
        ? 'It sent a question or a log message while several calls were running, so none of them got it.'
        : 'It sent a question or a log message in a session that callers share, so none of them got it.';
      const fix = this.upstream.perCaller ? '' : ' Give the upstream `perCaller: true`.';
      this.options.log({
        level: 'warn',
        event: 'upstream_unattributed',
        upstream: this.upstream.name,
        message: message + fix,
      });
    }
    this.#hasWarned = true;
    return undefined;
  }

  #redacted(params: JsonObject): JsonObject {
    const { secrets } = this.options;
    return JSON.parse(
      JSON.stringify(params, (_key, value) => (typeof value === 'string' ? secrets.redactDistinctive(value) : value)),
    );
  }
}
