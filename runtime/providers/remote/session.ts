import { setTimeout as sleep } from 'node:timers/promises';
import { LATEST_PROTOCOL_VERSION, SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import type { Progress } from '../../authoring/client-gateway.js';
import { isObject, type Json, type JsonObject, textIn, valueAt } from '../../shared/json.js';
import { METHOD_NOT_FOUND, MODERN_VERSION, UNSUPPORTED_VERSION, URL_REQUIRED } from '../../shared/protocol.js';
import type { Recipient } from '../../shared/recipient.js';
import type { RegistryTool, Upstream } from '../../shared/registry.js';
import { timerDelay } from '../../shared/timers.js';
import { briefly, Deadline } from './deadline.js';
import { Failure, requireVariables } from './failure.js';
import type { LinkOptions } from './link.js';
import { LISTS, type ListName, listAll } from './lists.js';
import { Peer, type RequestOptions } from './peer.js';
import { CLIENT_INFO, callHeaders, ENVELOPE } from './protocol.js';
import { type Follower, Subscriptions } from './subscriptions.js';

interface RemoteCall extends Pick<RegistryTool, 'headerArguments'> {
  readonly method: string;
  readonly params: JsonObject;
  readonly meta: JsonObject | undefined;
  readonly onProgress: (update: Progress) => void;
  readonly recipient?: Recipient;
}

// Longer than most calls wait, so that a slow starter is ready for the next one.
const CONNECT_TIMEOUT_MS = 60_000;
const DISCOVER_TIMEOUT_MS = 10_000;
const PING_TIMEOUT_MS = 2000;
const ROUND_PAUSE_MS = 250;

/** One MCP session with an upstream. Every rejection is a `Failure`. */
export class Session {
  /** Settles once the handshake is over, and again once a child that overran a call has been judged. */
  ready: Promise<unknown>;
  readonly #peer: Peer;
  readonly #subscriptions = new Subscriptions(
    (method, params, deadline, caller) => this.#request(method, params, deadline, { caller }),
    () => this.#isModern,
  );
  #capabilities: Json | undefined;
  #nextProgressToken = 1;
  #taskTools = new Set<unknown>();
  #hasFailed = false;
  #isSilent = false;

  constructor(
    private readonly upstream: Upstream,
    private readonly options: LinkOptions,
  ) {
    requireVariables(upstream, options.env);
    this.#peer = new Peer(upstream, options, (params) => this.#subscriptions.hear(params));
    this.ready = this.#connect();
  }

  get isUsable(): boolean {
    return !this.#hasFailed && !this.#isSilent && !this.#peer.link.loss;
  }

  get #isModern(): boolean {
    return this.#peer.link.protocolVersion === MODERN_VERSION;
  }

  offers(...capability: string[]): boolean {
    return Boolean(valueAt(this.#capabilities, capability));
  }

  /** Empty where the server has no such list. Some serve tools without declaring them, so those are always asked for. */
  async list(name: ListName, deadline: Deadline, recipient?: Recipient): Promise<JsonObject[]> {
    const isOffered = this.offers(LISTS[name].capability);
    if (!isOffered && name !== 'tools') return [];
    const ask = (method: string, params: JsonObject) => this.#request(method, params, deadline, { recipient });
    return listAll(name, ask).catch((failure: Failure) => {
      const { rpcCode } = failure.options;
      const hasOthers = this.offers('resources') || this.offers('prompts');
      const isAbsent =
        name === 'tools' ? !isOffered && hasOthers && rpcCode !== undefined : rpcCode === METHOD_NOT_FOUND;
      if (isAbsent) return [];
      throw failure;
    });
  }

  /** Makes these the URIs whose updates the follower hears. */
  async follow(follower: Follower, uris: ReadonlySet<string>, deadline: Deadline): Promise<void> {
    if (!this.offers('resources', 'subscribe')) return;
    if (!this.#isModern && this.#peer.link.listen) {
      // Only a request shows that the server has forgotten the session, and its subscriptions with it.
      await this.#request('ping', {}, deadline).catch((failure: Failure) => {
        if (failure.options.rpcCode === undefined) throw failure;
      });
      await this.#peer.link.listen();
    }
    await this.#subscriptions.follow(follower, uris, deadline);
  }

  readonly unfollow = (follower: Follower): void => this.#subscriptions.release(follower);

  async call(call: RemoteCall, deadline: Deadline): Promise<JsonObject> {
    if (this.#isSilent) throw new Failure('unavailable', 'has stopped answering', { isSessionExpired: true });
    const { method, meta, recipient } = call;
    const options = { recipient, isExact: true };
    const progressToken = this.#nextProgressToken++;
    const params = { ...call.params, _meta: { ...meta, progressToken } };
    const { name, uri, arguments: input } = call.params;
    this.#peer.progressListeners.set(progressToken, call.onProgress);
    try {
      if (this.#isModern) {
        const subject = name ?? uri;
        const headers =
          typeof subject === 'string' ? callHeaders(subject, input as JsonObject, call.headerArguments) : {};
        return await this.#runRounds(method, params, { ...options, headers }, deadline);
      }
      if (method === 'tools/call' && this.#taskTools.has(name)) return await this.#runTask(params, options, deadline);
      return await this.#runAfterVisits(method, params, options, deadline);
    } finally {
      this.#peer.progressListeners.delete(progressToken);
      if (deadline.signal.aborted && 'command' in this.upstream) this.#checkChild(deadline);
    }
  }

  close(): Promise<void> {
    return this.#peer.close();
  }

  async #connect(): Promise<void> {
    const deadline = new Deadline(CONNECT_TIMEOUT_MS);
    try {
      // The older handshake goes first, because some older servers exit on any other first message.
      await this.#initialize(deadline).catch((refusal: Failure) => this.#discover(refusal));
    } catch (error) {
      this.#hasFailed = true;
      // However the handshake failed, no tool was called.
      const failure = error as Failure;
      throw failure.isRetryable ? failure : new Failure('unavailable', failure.message);
    } finally {
      deadline.release();
    }
  }

  async #initialize(deadline: Deadline): Promise<void> {
    const { forwarder, link } = this.#peer;
    const params = {
      protocolVersion: LATEST_PROTOCOL_VERSION,
      capabilities: forwarder.sessionCapabilities,
      clientInfo: CLIENT_INFO,
    };
    const { protocolVersion, capabilities } = await this.#peer.request('initialize', params, deadline);
    this.#capabilities = capabilities;
    const version = SUPPORTED_PROTOCOL_VERSIONS.find((each) => each === protocolVersion);
    if (!version) throw this.#noCommonVersion([protocolVersion]);
    link.protocolVersion = version;
    await deadline.beforeDispatch(link.send({ jsonrpc: '2.0', method: 'notifications/initialized' }));
    if (this.upstream.forward?.length) await link.listen?.();
    // Each caller's own level is applied on the way out.
    if (forwarder.forwards('logging') && valueAt(capabilities, ['logging']))
      await briefly(this.#request('logging/setLevel', { level: 'debug' }));
    if (!valueAt(capabilities, ['tasks', 'requests', 'tools', 'call'])) return;
    const tools = await this.list('tools', deadline);
    const required = tools.filter((tool) => valueAt(tool, ['execution', 'taskSupport']) === 'required');
    this.#taskTools = new Set(required.map((tool) => tool.name));
  }

  /** A server that refuses `initialize` may speak only the protocol that has none. */
  async #discover(refusal: Failure): Promise<void> {
    const { rpcCode, status, supportedVersions } = refusal.options;
    const { link } = this.#peer;
    if (link.protocolVersion || (rpcCode === undefined && status !== 400 && status !== 404)) throw refusal;
    link.protocolVersion = MODERN_VERSION;
    const deadline = new Deadline(DISCOVER_TIMEOUT_MS);
    const found = await this.#request('server/discover', {}, deadline).catch(() => undefined);
    deadline.release();
    this.#capabilities = found?.capabilities;
    const versions = found?.supportedVersions ?? supportedVersions;
    if (!Array.isArray(versions)) throw refusal;
    if (!versions.includes(MODERN_VERSION)) throw this.#noCommonVersion(versions);
  }

  #noCommonVersion(versions: readonly unknown[]): Failure {
    const theirs = this.options.secrets.quote(versions.map(textIn).join(', ')) || 'no version that it names';
    return new Failure('unavailable', `speaks no version of MCP that the gateway does, but ${theirs}`);
  }

  /** A server may put a call off with questions or a `requestState`, and expects it again with the answers and that state. */
  async #runRounds(
    method: string,
    params: JsonObject,
    options: RequestOptions,
    deadline: Deadline,
  ): Promise<JsonObject> {
    let answer = await this.#request(method, params, deadline, options);
    while ((answer.resultType ?? 'complete') !== 'complete') {
      const { resultType, inputRequests, requestState } = answer;
      if (resultType !== 'input_required') throw new Failure('result_unknown', 'sent a result of an unknown type');
      const round: JsonObject = typeof requestState === 'string' ? { requestState } : {};
      if (isObject(inputRequests) && Object.keys(inputRequests).length > 0)
        round.inputResponses = await this.#peer.forwarder.askAll(inputRequests, options.recipient);
      else if (typeof requestState === 'string')
        await sleep(Math.min(ROUND_PAUSE_MS, Math.max(0, deadline.remainingMs)));
      else throw new Failure('tool_error', 'needs an answer, but sent no question');
      answer = await this.#request(method, { ...params, ...round }, deadline, options).catch((error: Failure) => {
        throw error.afterDispatch();
      });
    }
    return answer;
  }

  /** Before 2026-07-28, a server may refuse a call until the user has visited some pages. */
  async #runAfterVisits(
    method: string,
    params: JsonObject,
    options: RequestOptions,
    deadline: Deadline,
  ): Promise<JsonObject> {
    const { forwarder } = this.#peer;
    for (;;) {
      try {
        return await this.#request(method, params, deadline, options);
      } catch (error) {
        const { rpcCode, elicitations: pages } = (error as Failure).options;
        if (
          rpcCode !== URL_REQUIRED ||
          !forwarder.forwards('elicitation') ||
          !Array.isArray(pages) ||
          pages.length === 0
        )
          throw error;
        const questions = pages.map((page, at) => [at, { method: 'elicitation/create', params: page }]);
        const answers = await forwarder.askAll(Object.fromEntries(questions), options.recipient);
        if (Object.values(answers).some((answer) => valueAt(answer, ['action']) !== 'accept')) throw error;
      }
    }
  }

  /** For a tool that runs only as an MCP task. `tasks/result` answers when the task ends. */
  async #runTask(params: JsonObject, options: RequestOptions, deadline: Deadline): Promise<JsonObject> {
    const started = await this.#request('tools/call', { ...params, task: {} }, deadline, options);
    const taskId = valueAt(started, ['task', 'taskId']);
    if (taskId === undefined) return started;
    try {
      return await this.#request('tasks/result', { taskId }, deadline, options);
    } catch (error) {
      this.#request('tasks/cancel', { taskId }).catch(() => {});
      throw (error as Failure).afterDispatch();
    }
  }

  /**
   * A child that left a call unanswered is slow or stuck, and any reply to a ping, even an error, shows which. It has
   * the rest of a cancelled call's time too, since it may do one thing at a time.
   */
  #checkChild({ remainingMs, isOverrun }: Deadline): void {
    const verdict = new Promise<void>((resolve) => {
      const giveUp = (): void => {
        if (this.isUsable) this.options.log({ level: 'warn', event: 'upstream_silent', upstream: this.upstream.name });
        this.#isSilent = true;
        resolve();
      };
      const timer = setTimeout(giveUp, timerDelay(Math.max(0, remainingMs) + PING_TIMEOUT_MS)).unref();
      const forgive = (): void => {
        clearTimeout(timer);
        this.#isSilent = false;
        resolve();
      };
      this.#request(this.#isModern ? 'server/discover' : 'ping', {}).then(forgive, forgive);
    });
    if (isOverrun) this.ready = verdict;
  }

  async #request(
    method: string,
    params: JsonObject,
    deadline?: Deadline,
    options?: RequestOptions,
  ): Promise<JsonObject> {
    const own = isObject(params._meta) ? params._meta : {};
    const { forwarder } = this.#peer;
    const sent = this.#isModern
      ? { ...params, _meta: { ...own, ...ENVELOPE, ...forwarder.envelopeFor(options?.recipient) } }
      : params;
    try {
      return await this.#peer.request(method, sent, deadline, options);
    } catch (error) {
      const { message, options: refusal } = error as Failure;
      const isOutdated = refusal.supportedVersions?.includes(this.#peer.link.protocolVersion ?? '') === false;
      if (refusal.rpcCode !== UNSUPPORTED_VERSION || !isOutdated) throw error;
      // The server has been replaced by one of another era, which left the request unread.
      this.#hasFailed = true;
      throw new Failure('unavailable', message, { isSessionExpired: true });
    }
  }
}
