// What an upstream logs between calls, in a session that is one caller's own. It goes to that caller's open streams,
// which another replica may hold.
import { sendable } from '../call/log-messages.js';
import type { View } from '../catalog/view.js';
import type { Caller } from '../identity/caller.js';
import { valueAt } from '../shared/json.js';
import { memoise } from '../shared/lazy.js';
import type { LogMessage } from '../shared/listener.js';
import type { Registry } from '../shared/registry.js';
import type { Core } from './core.js';
import { relayOf } from './relay.js';

const TOPIC = 'upstream logs';
/** Past these, a message is dropped. */
const MAX_WAITING = 100;
const MAX_LENGTH = 65_536;

type Logged = { readonly caller: string; readonly upstream: string; readonly message: LogMessage };

export interface LogWatch {
  /** Empties the queue. The function that it gives keeps the messages that a later view may still read. */
  take(): ((view: View) => Promise<LogMessage[]>) | undefined;
  stop(): void;
}

const writesOf = memoise((_core: Core) => ({ count: 0 }));

export const hasOwnLogs = memoise(({ upstreams }: Registry) =>
  upstreams.some(({ perCaller, forward }) => perCaller && forward?.includes('logging')),
);

export async function publishLog(core: Core, caller: Caller, upstream: string, given: LogMessage): Promise<void> {
  const writes = writesOf(core);
  const message = sendable(given, core.redact);
  if (core.stopping.aborted || writes.count >= MAX_WAITING || JSON.stringify(message).length > MAX_LENGTH) return;
  writes.count++;
  // Under an owner of their own, so that a talkative upstream cannot use up the rows that the caller's answers need.
  await relayOf(core)
    .publish(TOPIC, { caller: caller.key, upstream, message }, { owner: `${TOPIC} ${caller.key}` })
    .catch(() => {});
  writes.count--;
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
