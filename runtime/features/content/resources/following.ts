// The replica that holds a client's stream subscribes at the upstream, in the session that this caller's reads use. So
// an update goes straight to that stream, and one caller's session tells no other caller anything.
import type { View } from '../../../catalog/view.js';
import type { Core } from '../../../core/core.js';
import type { Follower } from '../../../providers/remote/subscriptions.js';
import { messageOf } from '../../../shared/errors.js';
import { upstreamsOf } from '../../tools/upstreams.js';
import { isPassable } from '../upstream.js';
import { findResource } from './find.js';

/** Renewing keeps the session open, and subscribes again in one that has been replaced. */
const RENEW_MS = 10_000;

export class Following {
  readonly #follower: Follower;
  /** By upstream, what ends this stream's subscriptions in its present session. */
  readonly #releases = new Map<string | undefined, (follower: Follower) => void>();
  readonly #failing = new Set<string | undefined>();
  #wanted = '[]';
  #renewedAt = 0;
  #isBusy = false;
  #hasStopped = false;

  constructor(
    private readonly core: Core,
    view: View,
    onUpdate: (uri: string) => void,
  ) {
    this.#follower = { caller: view.caller.identity.id, onUpdate };
  }

  /** Costs little while nothing has changed. It does not wait, so a slow upstream delays no other notice. */
  keep(view: View, uris: readonly string[]): void {
    const wanted = JSON.stringify(uris);
    if (this.#isBusy || (wanted === this.#wanted && performance.now() - this.#renewedAt < RENEW_MS)) return;
    this.#wanted = wanted;
    this.#isBusy = true;
    void this.#renew(view, uris).finally(() => {
      this.#isBusy = false;
      this.#renewedAt = performance.now();
      if (this.#hasStopped) this.stop();
    });
  }

  stop(): void {
    this.#hasStopped = true;
    // A renewal that is under way would subscribe again, so it stops them when it ends.
    if (this.#isBusy) return;
    for (const name of this.#releases.keys()) this.#replace(name, undefined);
  }

  async #renew(view: View, uris: readonly string[]): Promise<void> {
    const byUpstream = new Map<string | undefined, Set<string>>();
    for (const uri of uris) {
      const entry = (await findResource(view, uri, 'callable'))?.entry;
      if (entry?.provider.kind !== 'upstream' || !isPassable(view.catalog, entry, uri)) continue;
      byUpstream.set(entry.provider.upstream, (byUpstream.get(entry.provider.upstream) ?? new Set<string>()).add(uri));
    }
    for (const name of this.#releases.keys()) if (!byUpstream.has(name)) this.#replace(name, undefined);
    await Promise.all(Array.from(byUpstream, ([name, own]) => this.#follow(view, name, own)));
  }

  async #follow(view: View, upstream: string | undefined, uris: ReadonlySet<string>): Promise<void> {
    if (this.#hasStopped) return;
    try {
      await upstreamsOf(this.core).use(view, upstream, (pool, credentials) =>
        pool.follow({ caller: view.caller, credentials }, upstream, (session, deadline) => {
          this.#replace(upstream, session.unfollow);
          return session.follow(this.#follower, uris, deadline);
        }),
      );
      this.#failing.delete(upstream);
    } catch (error) {
      if (!this.#failing.has(upstream) && !this.core.stopping.aborted)
        view.log({ level: 'warn', event: 'upstream_subscription_failed', upstream, cause: messageOf(error) });
      this.#failing.add(upstream);
    }
  }

  #replace(upstream: string | undefined, release: ((follower: Follower) => void) | undefined): void {
    const previous = this.#releases.get(upstream);
    if (previous !== release) previous?.(this.#follower);
    if (release) this.#releases.set(upstream, release);
    else this.#releases.delete(upstream);
  }
}
