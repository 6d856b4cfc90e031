// An update, a subscription and a stream may each reach a different replica. So updates go through the relay, and a
// session's subscriptions are kept there.

import type { View } from '../../../catalog/view.js';
import type { Core } from '../../../core/core.js';
import {
  MAX_SUBSCRIBED_URI_LENGTH,
  MAX_SUBSCRIPTIONS,
  type McpRequest,
  RpcError,
  type Subscriber,
  type UpdateWatch,
} from '../../../core/mcp.js';
import { relayOf } from '../../../core/relay.js';
import { memoise } from '../../../shared/lazy.js';
import { INVALID_PARAMS, INVALID_REQUEST } from '../../../shared/protocol.js';
import type { Registry } from '../../../shared/registry.js';
import { FileChanges } from './file-changes.js';
import { findResource } from './find.js';
import type { Following } from './following.js';

const UPDATES = 'resource updates';
const LIFE_MS = 24 * 60 * 60 * 1000;
/** An open stream renews its session's subscriptions this often. */
const RENEW_MS = 60 * 60 * 1000;
/** For a stream that cannot be told anything for a while. */
const MAX_WAITING = 10_000;

const hasUpstream = memoise(({ resources = [] }: Registry) =>
  resources.some(({ provider }) => provider.kind === 'upstream'),
);

const topicOf = (session: string): string => `subscriptions ${session}`;

/** A notice is a courtesy, so a failure is logged and never fails the handler. */
export async function announceUpdate(core: Core, uri: string, owner: string): Promise<void> {
  if (String(uri).length > MAX_SUBSCRIBED_URI_LENGTH) return;
  const relay = relayOf(core);
  await relay.publish(UPDATES, { uri: String(uri) }, { owner }).catch(relay.onError);
}

export async function setSubscribed(core: Core, view: View, request: McpRequest, isWanted: boolean): Promise<object> {
  const uri = String(request.params.uri);
  if (core.limits.maxStreams === 0) throw new RpcError(INVALID_REQUEST, 'This gateway offers no subscriptions.');
  const subscriber = await request.subscriber?.();
  if (!subscriber) {
    throw new RpcError(INVALID_REQUEST, 'A subscription needs the Mcp-Session-Id that `initialize` gave this client.');
  }
  const relay = relayOf(core);
  const uris = typeof subscriber === 'string' ? new Set(await relay.values(topicOf(subscriber))) : subscriber;
  if (isWanted && !uris.has(uri) && (uris.size >= MAX_SUBSCRIPTIONS || uri.length > MAX_SUBSCRIBED_URI_LENGTH)) {
    const limit = `${MAX_SUBSCRIPTIONS} URIs of ${MAX_SUBSCRIBED_URI_LENGTH} characters`;
    throw new RpcError(INVALID_PARAMS, `A session can follow at most ${limit}.`);
  }
  if (typeof subscriber !== 'string') {
    subscriber[isWanted ? 'add' : 'delete'](uri);
  } else if (isWanted || uris.has(uri)) {
    const owner = view.caller.identity.id;
    if (isWanted) await relay.set(topicOf(subscriber), uri, uri, { owner, lifeMs: LIFE_MS });
    else await relay.delete(topicOf(subscriber), uri);
    // On the topic of the updates, so that the session's stream hears of this before any later update.
    await relay.publish(UPDATES, { session: subscriber }, { owner });
  }
  return {};
}

export function watchUpdates(core: Core, view: View, subscriber: Subscriber, onUpdate: () => void): UpdateWatch {
  const relay = relayOf(core);
  const session = typeof subscriber === 'string' ? subscriber : undefined;
  /** Undefined until a session's subscriptions have been read, and again when they change. */
  let wanted = typeof subscriber === 'string' ? undefined : subscriber;
  let changes = 0;
  let renewedAt = performance.now();
  let waiting = new Set<string>();
  let following: Following | undefined;
  let hasStopped = false;
  const hear = (uri: string): void => {
    if (hasStopped || wanted?.has(uri) === false || waiting.size >= MAX_WAITING) return;
    waiting.add(uri);
    onUpdate();
  };
  const files = new FileChanges(core, hear);
  const follow = async (present: View, uris: Exclude<Subscriber, string>): Promise<void> => {
    const { Following } = await import('./following.js');
    if (hasStopped) return;
    following ??= new Following(core, present, hear);
    following.keep(present, [...uris.values()]);
  };
  const stop = relay.subscribe(UPDATES, (message) => {
    const { uri, session: changed } = message as { uri?: string; session?: string };
    if (session !== undefined && changed === session) {
      wanted = undefined;
      changes++;
      if (following) onUpdate();
    }
    if (uri !== undefined) hear(uri);
  });
  const subscriptions = async (): Promise<Exclude<Subscriber, string>> => {
    const isRenewalDue = performance.now() - renewedAt >= RENEW_MS;
    if (wanted && (session === undefined || !isRenewalDue)) return wanted;
    const topic = topicOf(session as string);
    const seen = changes;
    const uris = new Set((await relay.values(topic)).map(String));
    if (isRenewalDue) {
      for (const uri of uris)
        await relay.set(topic, String(uri), uri, { owner: view.caller.identity.id, lifeMs: LIFE_MS });
      renewedAt = performance.now();
    }
    if (seen !== changes) return subscriptions();
    wanted = uris;
    return uris;
  };
  return {
    async take(present) {
      const uris = await subscriptions();
      if (following || hasUpstream(present.catalog.registry)) await follow(present, uris);
      // Not awaited, so that a slow disk delays no other notice.
      void files.look(present, [...uris.values()]);
      const taken = [...waiting].filter((uri) => uris.has(uri));
      waiting = new Set();
      return taken;
    },
    putBack(uris) {
      waiting = new Set([...uris, ...waiting]);
    },
    isVisible: async (present, uri) => (await findResource(present, uri, 'callable')) !== undefined,
    stop() {
      hasStopped = true;
      following?.stop();
      stop();
    },
  };
}
