// What an upstream logs between calls, in a session that is one caller's own. It goes to that caller's open streams,
// which another replica may hold.
import { sendable } from '../call/log-messages.js';
import type { View } from '../catalog/view.js';
import type { Caller } from '../identity/caller.js';
import { valueAt } from '../shared/json.js';
import { memoise } from '../shared/lazy.js';
import type { LogMessage } from '../shared/recipient.js';
import type { Registry } from '../shared/registry.js';
import type { Core } from './core.js';
import { relayOf } from './relay.js';

const TOPIC = 'upstream logs';
/** Past this, a stream drops messages. */
const MAX_WAITING = 100;
/** The relay keeps a message for a minute, so this bounds what one caller's upstreams hold there. */
const MAX_LENGTH_PER_MINUTE = 256 * 1024;
/** What a message counts for beside its text, since each is a row and a write. */
const ROW_LENGTH = 256;

type Logged = { readonly caller: string; readonly upstream: string; readonly message: LogMessage };

export interface LogWatch {
  /** Empties the queue. The function that it gives keeps the messages that a later view may still read. */
  take(): ((view: View) => Promise<LogMessage[]>) | undefined;
  stop(): void;
}

const minuteOf = memoise((_core: Core) => ({ endsAt: 0, lengths: new Map<string, number>() }));

export const hasOwnLogs = memoise(({ upstreams }: Registry) =>
  upstreams.some(({ perCaller, forward }) => perCaller && forward?.includes('logging')),
);

export async function publishLog(core: Core, caller: Caller, upstream: string, given: LogMessage): Promise<void> {
  const minute = minuteOf(core);
  if (performance.now() >= minute.endsAt) {
    minute.endsAt = performance.now() + 60_000;
    minute.lengths.clear();
  }
  const message = sendable(given, core.redact);
  const length = (minute.lengths.get(caller.key) ?? 0) + ROW_LENGTH + JSON.stringify(message).length;
  if (core.stopping.aborted || length > MAX_LENGTH_PER_MINUTE) return;
  minute.lengths.set(caller.key, length);
  // Under an owner of their own, so that a talkative upstream cannot use up the rows that the caller's answers need.
  await relayOf(core)
    .publish(TOPIC, { caller: caller.key, upstream, message }, { owner: `${TOPIC} ${caller.key}` })
    .catch(() => {});
}

export function watchLogs(core: Core, { key }: Caller, onLog: () => void): LogWatch {
  const waiting: Logged[] = [];
  const stop = relayOf(core).subscribe(TOPIC, (heard) => {
    if ((heard as Logged).caller !== key || waiting.length >= MAX_WAITING) return;
    waiting.push(heard as Logged);
    onLog();
  });
  return {
    take() {
      const taken = waiting.splice(0);
      if (taken.length === 0) return undefined;
      return async (view) => {
        const callable = await view.visible('callable');
        const upstreams = new Set<unknown>(callable.map((entry) => valueAt(entry, ['provider', 'upstream'])));
        return taken.filter(({ upstream }) => upstreams.has(upstream)).map(({ message }) => message);
      };
    },
    stop,
  };
}
