import { isObject, type Json, type JsonObject } from '../../shared/json.js';
import { Deadline } from './deadline.js';
import { Failure } from './failure.js';

/** One stream of the gateway's that wants to hear of changes. */
export interface Follower {
  /** The id of the caller's identity. */
  readonly caller: string;
  onUpdate(uri: string): void;
}

type Request = (method: string, params: JsonObject, deadline: Deadline, caller: string) => Promise<JsonObject>;

/** URIs that were asked for together. */
interface Batch {
  /** The caller whose limit they count against. */
  readonly caller: string;
  /** Aborted when none of them is left. */
  readonly ending: AbortController;
  size: number;
}

const UNSUBSCRIBE_MS = 10_000;
/** Each of a caller's streams could otherwise ask for as many. */
const MAX_PER_CALLER = 1000;

/** One session's subscriptions. The upstream is asked once for each URI, however many follow it. */
export class Subscriptions {
  readonly #byUri = new Map<string, { readonly followers: Set<Follower>; readonly batch: Batch }>();

  constructor(
    private readonly request: Request,
    private readonly isModern: () => boolean,
  ) {}

  /** Adds what is missing, so a repeated call mends a subscription that has failed or ended. */
  async follow(follower: Follower, uris: ReadonlySet<string>, deadline: Deadline): Promise<void> {
    this.release(follower, uris);
    for (const uri of uris) this.#byUri.get(uri)?.followers.add(follower);
    const missing = [...uris].filter((uri) => !this.#byUri.has(uri));
    if (missing.length === 0) return;

    const { caller } = follower;
    const room = MAX_PER_CALLER - [...this.#byUri.values()].filter(({ batch }) => batch.caller === caller).length;
    const added = missing.slice(0, room);
    const batch = { caller, ending: new AbortController(), size: added.length };
    for (const uri of added) this.#byUri.set(uri, { followers: new Set([follower]), batch });
    if (!this.isModern()) await this.#subscribe(added, batch, deadline);
    else if (added.length > 0) this.#listen(added, batch);
    if (missing.length > room)
      throw new Failure('unavailable', `is asked for at most ${MAX_PER_CALLER} subscriptions for one caller`);
  }

  release(follower: Follower, kept?: ReadonlySet<string>): void {
    const unfollowed: string[] = [];
    for (const [uri, { followers, batch }] of this.#byUri) {
      if (kept?.has(uri) || !followers.delete(follower) || followers.size > 0) continue;
      this.#byUri.delete(uri);
      unfollowed.push(uri);
      if (--batch.size === 0) batch.ending.abort();
    }
    if (!this.isModern()) this.#unsubscribe(unfollowed, follower).catch(() => {});
  }

  hear(params: Json | undefined): void {
    const uri = isObject(params) && params.uri;
    if (typeof uri === 'string') for (const follower of this.#byUri.get(uri)?.followers ?? []) follower.onUpdate(uri);
  }

  /** From 2026-07-28 on, a subscription is a request that stays open. */
  #listen(uris: string[], batch: Batch): void {
    const params = { notifications: { resourceSubscriptions: uris } };
    const forget = (): void => this.#forget(uris, batch);
    const open = new Deadline(Number.POSITIVE_INFINITY, batch.ending.signal);
    this.#send('subscriptions/listen', params, open, batch.caller).then(forget, forget);
  }

  async #subscribe(uris: readonly string[], batch: Batch, deadline: Deadline): Promise<void> {
    for (const [at, uri] of uris.entries()) {
      await this.request('resources/subscribe', { uri }, deadline, batch.caller).catch((failure: Failure) => {
        // One URI that the upstream refuses must not cost the others theirs.
        if (failure.options.rpcCode !== undefined) return this.#forget([uri], batch);
        this.#forget(uris.slice(at), batch);
        throw failure;
      });
    }
  }

  /** One at a time, since each request may need a connection of its own. */
  async #unsubscribe(uris: readonly string[], { caller }: Follower): Promise<void> {
    for (const uri of uris) {
      if (!this.#byUri.has(uri))
        await this.#send('resources/unsubscribe', { uri }, new Deadline(UNSUBSCRIBE_MS), caller);
    }
  }

  #forget(uris: readonly string[], batch: Batch): void {
    for (const uri of uris) if (this.#byUri.get(uri)?.batch === batch) this.#byUri.delete(uri);
  }

  #send(method: string, params: JsonObject, deadline: Deadline, caller: string): Promise<JsonObject> {
    return this.request(method, params, deadline, caller).finally(() => deadline.release());
  }
}
