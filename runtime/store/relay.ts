// Carries short-lived messages and the state of sessions between the processes that share a store.

import { createHash, randomUUID } from 'node:crypto';
import type { Json } from '../shared/json.js';
import { memoise } from '../shared/lazy.js';
import type { RelayTable } from './relay-table.js';

const MESSAGE_LIFE_MS = 60_000;
/** For messages and for state, each. */
const MAX_ROWS_PER_OWNER = 10_000;
const WRITES_PER_SWEEP = 100;
const SWEEP_MS = 10_000;
/** A wake-up may be lost. */
const POLL_MS = 1000;
/** A row may be committed this long after the time that it carries. */
const COMMIT_MS = 5000;

/** `ageMs` is how long ago the message was published, by the store's clock. */
type RelayListener = (message: Json, ageMs: number) => void;

interface Subscriber {
  readonly hear: RelayListener;
  /** By `performance.now()`: nothing older is still to be heard. */
  since: number;
  heard: ReadonlySet<string>;
}

interface Channel {
  readonly subscribers: Set<Subscriber>;
  readonly closing: AbortController;
  readonly isSoleReader: boolean;
  wake?: () => void;
}

/** Everything in it expires. An `owner` is the caller that a row counts against, so that none can push out another's. */
export class Relay {
  readonly #channels = new Map<string, Channel>();
  readonly #id = randomUUID();
  readonly #unswept = new Set<string>();
  #writes = 0;
  #sweptAt = -SWEEP_MS;
  #lastSweep: NodeJS.Timeout | undefined;

  /** The table is looked up for each use, since a gateway may find its store after it has started. */
  constructor(
    private readonly table: () => Promise<RelayTable>,
    readonly onError: (error: unknown) => void,
  ) {}

  /** Of the messages that share a topic and a `name`, each subscriber hears one. */
  async publish(topic: string, message: Json, { owner, name }: { owner: string; name?: string }): Promise<void> {
    // Messages of one millisecond are read in the order of their names.
    const key = name === undefined ? `${this.#id}${String(this.#writes).padStart(16, '0')}` : hash(name);
    const table = await this.#write(topic, key, message, `messages ${owner}`, MESSAGE_LIFE_MS);
    table.wakeups.publish(hash(topic));
    // No later write may come to sweep this message away. The store may have been closed by then.
    clearTimeout(this.#lastSweep);
    this.#lastSweep = setTimeout(
      () => table.sweep([], MAX_ROWS_PER_OWNER).catch(() => {}),
      MESSAGE_LIFE_MS + POLL_MS,
    ).unref();
  }

  /**
   * Hears what any process publishes from now on, or from `sinceMs` ago, until the returned function is called. A topic's
   * sole reader deletes what it has heard.
   */
  subscribe(topic: string, hear: RelayListener, { sinceMs = 0, isSoleReader = false } = {}): () => void {
    const key = hash(topic);
    const known = this.#channels.get(key);
    const channel: Channel = known ?? { subscribers: new Set(), closing: new AbortController(), isSoleReader };
    const subscriber = { hear, since: performance.now() - sinceMs, heard: new Set<string>() };
    channel.subscribers.add(subscriber);
    this.#channels.set(key, channel);
    if (known) known.wake?.();
    else this.#follow(key, channel).catch(this.onError);
    return () => {
      if (!channel.subscribers.delete(subscriber) || channel.subscribers.size > 0) return;
      this.#channels.delete(key);
      channel.closing.abort();
    };
  }

  async set(topic: string, name: string, value: Json, keep: { owner: string; lifeMs: number }): Promise<void> {
    await this.#write(topic, hash(name), value, `state ${keep.owner}`, keep.lifeMs);
  }

  async get(topic: string, name: string): Promise<Json | undefined> {
    const [row] = await (await this.table()).read(hash(topic), { name: hash(name) });
    return row && JSON.parse(row.value);
  }

  async values(topic: string): Promise<Json[]> {
    return (await (await this.table()).read(hash(topic), {})).map(({ value }) => JSON.parse(value));
  }

  async delete(topic: string, name: string): Promise<void> {
    await (await this.table()).delete(hash(topic), hash(name));
  }

  async #write(topic: string, name: string, value: Json, owner: string, lifeMs: number): Promise<RelayTable> {
    const isSweepDue = ++this.#writes % WRITES_PER_SWEEP === 0 || performance.now() - this.#sweptAt >= SWEEP_MS;
    const row = { topic: hash(topic), name, owner: hash(owner), value: JSON.stringify(value) };
    const table = await this.table();
    await table.write(row, Math.ceil(lifeMs));
    this.#unswept.add(row.owner);
    if (isSweepDue) {
      const owners = [...this.#unswept];
      this.#unswept.clear();
      this.#sweptAt = performance.now();
      await table.sweep(owners, MAX_ROWS_PER_OWNER).catch(this.onError);
    }
    return table;
  }

  async #follow(topic: string, channel: Channel): Promise<void> {
    const { signal } = channel.closing;
    let isFailing = false;
    while (!signal.aborted) {
      const table = await this.table();
      const watch = table.wakeups.watch(topic, signal);
      channel.wake = () => table.wakeups.wakeHere(topic);
      try {
        await this.#deliver(table, topic, channel);
        isFailing = false;
      } catch (error) {
        if (!isFailing && !signal.aborted) this.onError(error);
        isFailing = true;
      }
      if (!signal.aborted) await watch.next(POLL_MS);
      watch.stop();
    }
  }

  async #deliver(table: RelayTable, topic: string, { subscribers, isSoleReader }: Channel): Promise<void> {
    const present = [...subscribers];
    const start = performance.now();
    const oldest = present.reduce((time, { since }) => Math.min(time, since), start);
    const rows = await table.read(topic, { maxAgeMs: Math.ceil(start - oldest) + COMMIT_MS });
    const end = performance.now();
    const names = new Set(rows.map(({ name }) => name));
    // Nearly all subscribers share what they have heard, so thousands of them cost one pass over the rows.
    const unheardBy = memoise((heard: ReadonlySet<string>) => rows.filter(({ name }) => !heard.has(name)));
    for (const subscriber of present) {
      const { hear, since, heard } = subscriber;
      subscriber.heard = names;
      subscriber.since = Math.max(since, start - COMMIT_MS);
      for (const { value, ageMs } of unheardBy(heard)) {
        // The store's clock counts whole milliseconds.
        if (ageMs > end - since + 1 || !subscribers.has(subscriber)) continue;
        try {
          hear(JSON.parse(value), ageMs);
        } catch (error) {
          this.onError(error);
        }
      }
    }
    if (isSoleReader) for (const name of names) await table.delete(topic, name);
  }
}

/** Topics and names hold what users chose, at any length. */
function hash(text: string): string {
  return createHash('sha256').update(JSON.stringify(text)).digest('base64url');
}
