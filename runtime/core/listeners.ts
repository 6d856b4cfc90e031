// Tells clients with an open stream what has changed for them. A process finds that out by itself, by reading each
// listener's access again, so it does not matter which process or command made the change.

import type { View } from '../catalog/view.js';
import type { Credentials } from '../identity/authenticator.js';
import type { Caller } from '../identity/caller.js';
import { asGatewayError, GatewayError } from '../shared/errors.js';
import { memoise } from '../shared/lazy.js';
import { describeCause } from '../shared/log.js';
import type { LogMessage } from '../shared/recipient.js';
import type { Core } from './core.js';
import type { Subscriber, UpdateWatch } from './mcp.js';
import { hasOwnLogs, type LogWatch, watchLogs } from './upstream-logs.js';

/** How often keys, mounts and the registry are looked at. */
const LOOK_MS = 500;
/** How often the project's own `authenticate` and `checkAccess` are asked, which may be costly. */
const ASK_MS = 10_000;

export type Notice = { readonly list: string } | { readonly uri: string };

/** For each list, by its capability's name, a text that changes with it. An empty list has none. */
export type Versions = Readonly<Record<string, string>>;

interface ListenerOptions {
  readonly view: View;
  /** Absent on stdio. */
  readonly credentials?: Credentials & { isClosing?(): boolean };
  readonly subscriber: Subscriber;
  notify(notice: Notice): void;
  /** Set where the stream can carry what an upstream logs between calls, which only those before 2026-07-28 can. */
  log?(message: LogMessage): Promise<void>;
  /** Called once, however the listener ends. */
  onEnd(): void;
}

export function notificationOf(notice: Notice): { method: string; params?: { uri: string } } {
  return 'uri' in notice
    ? { method: 'notifications/resources/updated', params: notice }
    : { method: `notifications/${notice.list}/list_changed` };
}

export const listenersOf = memoise((core: Core) => new Listeners(core));

class Listeners {
  readonly #byCaller = new Map<string, Set<Listener>>();
  #count = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly core: Core) {
    core.stopping.addEventListener('abort', () => {
      for (const listener of this.#all()) listener.end();
    });
  }

  /** Throws `GatewayError` if there is no room. The listener hears nothing until `start` is called. */
  add(options: ListenerOptions): Listener {
    const { core } = this;
    if (core.stopping.aborted || options.credentials?.isClosing?.())
      throw new GatewayError('unavailable', 'The gateway is stopping.');
    const id = options.view.caller.key;
    const own = this.#byCaller.get(id) ?? new Set();
    if (own.size >= core.limits.maxConcurrentCalls)
      throw new GatewayError('rate_limited', `This key is at its limit of ${own.size} open streams.`);
    if (this.#count >= core.limits.maxStreams)
      throw new GatewayError('rate_limited', `The gateway is at its limit of ${this.#count} open streams.`);
    const onEnd = (): void => {
      own.delete(listener);
      if (own.size === 0) this.#byCaller.delete(id);
      if (--this.#count === 0) clearInterval(this.#timer);
      options.onEnd();
    };
    const listener = new Listener(core, { ...options, onEnd });
    this.#byCaller.set(id, own.add(listener));
    // In one turn, so that the listeners of one key share a read of the store.
    const lookAtAll = (): void => this.#all().forEach((each) => void each.look());
    if (this.#count++ === 0) this.#timer = setInterval(lookAtAll, LOOK_MS).unref();
    return listener;
  }

  #all(): Listener[] {
    return [...this.#byCaller.values()].flatMap((listeners) => [...listeners]);
  }
}

export class Listener {
  versions: Versions = {};
  #view: View;
  #askedAt = performance.now();
  #watch: UpdateWatch | undefined;
  #logs: LogWatch | undefined;
  #state: 'new' | 'idle' | 'looking' | 'ended' = 'new';
  #hasUpdates = false;
  #isFailing = false;

  constructor(
    private readonly core: Core,
    private readonly options: ListenerOptions,
  ) {
    this.#view = options.view;
  }

  /** `known` is what the client had when its last stream ended. */
  async start(known?: Versions): Promise<void> {
    try {
      const versions = await this.#versionsIn(this.#view);
      if (this.#state === 'ended') return;
      this.#state = 'idle';
      this.versions = known ?? versions;
      this.#announce(versions);
    } catch (error) {
      this.end();
      throw error;
    }
  }

  end(): void {
    if (this.#state === 'ended') return;
    this.#state = 'ended';
    this.#watch?.stop();
    this.#logs?.stop();
    this.options.onEnd();
  }

  /** While access cannot be read, the stream stays open and is told nothing. */
  async look(): Promise<void> {
    if (hasExpired(this.#view.caller) || this.options.credentials?.isClosing?.()) return this.end();
    if (this.#state !== 'idle') return;
    this.#state = 'looking';
    try {
      await this.#catchUp();
      this.#isFailing = false;
    } catch (thrown) {
      const error = asGatewayError(thrown);
      if (error.code === 'unauthenticated') this.end();
      else if (!this.#isFailing && !this.core.stopping.aborted)
        this.#view.log({ level: 'warn', event: 'stream_paused', cause: describeCause(error.cause ?? error) });
      this.#isFailing = true;
    }
    if (this.#state === 'looking') this.#state = 'idle';
    if (this.#hasUpdates && !this.#isFailing) void this.look();
  }

  async #catchUp(): Promise<void> {
    const before = this.#view;
    const isDue = this.#isFailing || performance.now() - this.#askedAt >= ASK_MS;
    this.#hasUpdates = false;
    // Access is read after the updates are taken, so that none is sent on the strength of an earlier read.
    const updates = await this.#watch?.take(before);
    const logsFor = this.#logs?.take();
    try {
      const asksHost = isDue || !!updates?.length || !!logsFor;
      const caller = await this.core.authenticator.again(
        before.caller,
        this.options.credentials,
        asksHost ? Infinity : 0,
      );
      const view = this.core.viewOf(caller, before.request);
      if (isDue || view.catalog !== before.catalog || accessOf(view.caller) !== accessOf(before.caller))
        this.#announce(await this.#versionsIn(view));
      if (isDue) this.#askedAt = performance.now();
      this.#view = view;
      for (const uri of updates ?? []) if (await this.#watch?.isVisible(view, uri)) this.#notify({ uri });
      for (const message of (await logsFor?.(view)) ?? [])
        if (this.#state !== 'ended') await this.options.log?.(message);
    } catch (error) {
      this.#watch?.putBack(updates ?? []);
      throw error;
    }
  }

  async #versionsIn(view: View): Promise<Versions> {
    const versions: Record<string, string> = {};
    const capabilities = await this.core.mcpCapabilities();
    const watch = capabilities.find((capability) => capability.watch)?.watch;
    if (this.#state !== 'ended') this.#watch ??= watch?.(view, this.options.subscriber, this.#onUpdate);
    if (this.#state !== 'ended' && this.options.log && hasOwnLogs(view.catalog.registry))
      this.#logs ??= watchLogs(this.core, view.caller, this.#onUpdate);
    for (const capability of capabilities) {
      const version = await capability.versionOf?.(view);
      if (version) versions[capability.name] = version;
    }
    return versions;
  }

  readonly #onUpdate = (): void => {
    this.#hasUpdates = true;
    if (!this.#isFailing) void this.look();
  };

  #announce(versions: Versions): void {
    for (const list of new Set([...Object.keys(this.versions), ...Object.keys(versions)])) {
      if (this.versions[list] === versions[list]) continue;
      // One at a time, so that a stream that is cut between two notices resumes with the second.
      const { [list]: _old, ...others } = this.versions;
      this.versions = versions[list] ? { ...others, [list]: versions[list] } : others;
      this.#notify({ list });
    }
  }

  #notify(notice: Notice): void {
    if (this.#state !== 'ended') this.options.notify(notice);
  }
}

function accessOf({ identity, unmounted, token }: Caller): string {
  return JSON.stringify([token?.access.key, identity.scopes, identity.permissions, unmounted]);
}

/** The store judges a stored key's expiry, by its own clock, and an operator may extend it. */
function hasExpired({ identity, isStoredKey }: Caller): boolean {
  return !isStoredKey && Date.now() >= (identity.expiresAt ?? Number.POSITIVE_INFINITY);
}
