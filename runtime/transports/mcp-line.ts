// Speaks to a client on HTTP before 2026-07-28. A question goes out on the stream of the request that caused it, and the
// answer comes in a new request, to any replica. So a question's id is its return address, signed for the session.

import type { LogLevel } from '../authoring/client-gateway.js';
import { isWanted } from '../call/log-messages.js';
import type { View } from '../catalog/view.js';
import type { Core } from '../core/core.js';
import type { HttpRequest } from '../core/http.js';
import type { InputRequired, McpMethod, McpRequest } from '../core/mcp.js';
import { type Ask, finishRounds } from '../core/mcp-rounds.js';
import { inboxOf, relayOf } from '../core/relay.js';
import { isDeeperThan, type Json, type JsonObject, valueAt } from '../shared/json.js';
import { lazy } from '../shared/lazy.js';
import type { LogMessage } from '../shared/recipient.js';
import { acceptsStream, MAX_UNREAD_BYTES } from './mcp-messages.js';
import type { Outlet } from './mcp-outlet.js';
import { contentOf, levelTopic, type Session, sessionOf, signedToken } from './mcp-session.js';

const LEVEL_LIFE_MS = 24 * 60 * 60 * 1000;

export async function openLine(
  core: Core,
  view: View,
  request: HttpRequest,
  outlet: Outlet,
): Promise<Line | undefined> {
  const session = await sessionOf(core, view, request);
  return session && new Line(core, view, request, session, outlet);
}

/** Passes a response on to the request that waits for it. One that answers no question of this session is ignored. */
export async function takeAnswer(core: Core, view: View, request: HttpRequest, response: JsonObject): Promise<void> {
  const { id, result, error } = response;
  const session = await sessionOf(core, view, request);
  const address = session && typeof id === 'string' && (await contentOf(core, ['question', session.key], id));
  if (!address) return;
  let answer: JsonObject = { result: result ?? null };
  if (result === undefined) {
    const message = valueAt(error, ['message']);
    answer = { error: typeof message === 'string' ? message : 'it sent no result.' };
  } else if (isDeeperThan(result, core.limits.maxArgumentDepth)) answer = { error: 'its result is nested too deep.' };
  await inboxOf(core).send(address, view.caller.identity.id, answer, { isOnly: true });
}

export class Line {
  /** Read once for each request, and only if it logs. */
  readonly #level = lazy(() => relayOf(this.core).get(levelTopic(this.session), 'level'));

  constructor(
    private readonly core: Core,
    private readonly view: View,
    private readonly request: HttpRequest,
    readonly session: Session,
    private readonly outlet: Outlet,
  ) {}

  /** Undefined for a request that takes no stream, on which nothing can be asked. */
  get capabilities(): JsonObject | undefined {
    return acceptsStream(this.request) ? this.session.capabilities : undefined;
  }

  setLogLevel(level: LogLevel): Promise<void> {
    const keep = { owner: this.view.caller.identity.id, lifeMs: LEVEL_LIFE_MS };
    return relayOf(this.core).set(levelTopic(this.session), 'level', level, keep);
  }

  async log(params: LogMessage): Promise<void> {
    if (!acceptsStream(this.request) || !isWanted(params.level, await this.#level())) return;
    if (this.outlet.unreadBytes < MAX_UNREAD_BYTES) this.outlet.send({ method: 'notifications/message', params });
  }

  /** Asks the questions of `first` and of any later round, and gives the result that follows. */
  finish(method: McpMethod, request: McpRequest, first: InputRequired): Promise<object> {
    return finishRounds(this.core, this.view, first, {
      method,
      signal: request.signal(),
      ask: this.#ask,
      again: (view, round) => method.answer(view, { ...request, ...round }),
    });
  }

  readonly #ask: Ask = async (question, { signal }) => {
    let settle: (answer: Json | undefined) => void;
    const answered = new Promise<Json | undefined>((resolve) => {
      settle = resolve;
    });
    const address = inboxOf(this.core).open(this.view.caller.identity.id, (answer) => settle(answer));
    try {
      const id = await signedToken(this.core, ['question', this.session.key], address.id);
      signal.throwIfAborted();
      signal.addEventListener('abort', () => settle(undefined));
      this.outlet.send({ id, ...question });
      const answer = (await answered) as { result: Json; error?: string } | undefined;
      if (answer && answer.error === undefined) return answer.result;
      if (answer) throw new Error(answer.error);
      this.outlet.send({ method: 'notifications/cancelled', params: { requestId: id } });
      throw signal.reason;
    } finally {
      address.close();
    }
  };
}
