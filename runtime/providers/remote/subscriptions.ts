import { isObject, type Json, type JsonObject } from '../../shared/json.js';
import { Deadline } from './deadline.js';
import type { Failure } from './failure.js';

/** One stream of the gateway's that wants to hear of changes. */
export interface Follower {
  /** The id of the caller's identity. */
  readonly caller: string;
  onUpdate(uri: string): void;
}

type Request = (method: string, params: JsonObject, deadline: Deadline, caller: string) => Promise<JsonObject>;

interface Subscription {
  readonly followers: Set<Follower>;
  readonly end: AbortController;
}

const UNSUBSCRIBE_MS = 10_000;

/** One session's subscriptions. The upstream is asked once for each URI, however many follow it. */
export class Subscriptions {
  readonly #byUri = new Map<string, Subscription>();

  constructor(
    private readonly request: Request,
    private readonly isModern: () => boolean,
  ) {}

  /** Adds what is missing, so a repeated call mends a subscription that has failed or ended. */
  async follow(follower: Follower, uris: ReadonlySet<string>, deadline: Deadline): Promise<void> {
    this.release(follower, uris);
    for (const uri of uris) {
      const known = this.#byUri.get(uri);
      if (known) known.followers.add(follower);
      else await this.#subscribe(uri, follower, deadline);
    }
  }

  release(follower: Follower, kept?: ReadonlySet<string>): void {
    for (const [uri, { followers, end }] of this.#byUri) {
      if (kept?.has(uri) || !followers.delete(follower) || followers.size > 0) continue;
      this.#byUri.delete(uri);
      end.abort();
      if (!this.isModern())
        this.#send('resources/unsubscribe', { uri }, new Deadline(UNSUBSCRIBE_MS), follower).catch(() => {});
    }
  }

  hear(params: Json | undefined): void {
    const uri = isObject(params) && params.uri;
    if (typeof uri === 'string') for (const follower of this.#byUri.get(uri)?.followers ?? []) follower.onUpdate(uri);
  }

  async #subscribe(uri: string, follower: Follower, deadline: Deadline): Promise<void> {
    const subscription = { followers: new Set([follower]), end: new AbortController() };
    const forget = (): void => void (this.#byUri.get(uri) === subscription && this.#byUri.delete(uri));
    this.#byUri.set(uri, subscription);
    if (this.isModern()) {
      // From 2026-07-28 on, a subscription is a request that stays open.
      const params = { notifications: { resourceSubscriptions: [uri] } };
      const open = new Deadline(Number.POSITIVE_INFINITY, subscription.end.signal);
      return void this.#send('subscriptions/listen', params, open, follower).then(forget, forget);
    }
    await this.request('resources/subscribe', { uri }, deadline, follower.caller).catch((failure: Failure) => {
      forget();
      // One URI that the upstream refuses must not cost the others theirs.
      if (failure.options.rpcCode === undefined) throw failure;
    });
  }

  #send(method: string, params: JsonObject, deadline: Deadline, { caller }: Follower): Promise<JsonObject> {
    return this.request(method, params, deadline, caller).finally(() => deadline.release());
  }
}
