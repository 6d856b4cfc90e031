import type { Progress } from '../authoring/client-gateway.js';
import { GatewayError } from '../shared/errors.js';
import type { JsonObject } from '../shared/json.js';
import type { Log } from '../shared/log.js';
import type { Recipient } from '../shared/recipient.js';
import type { RegistryTool, Upstream, UpstreamProvider } from '../shared/registry.js';
import type { ToolResult } from '../shared/results.js';
import type { Environment } from '../shared/variables.js';
import { checkArguments } from '../validation/index.js';
import type { CredentialSource } from './credentials/lease.js';
import type { ToolCall } from './provider.js';
import { readAnswer } from './remote/answer.js';
import { Connections, type User } from './remote/connections.js';
import { Deadline, pausing } from './remote/deadline.js';
import { Failure } from './remote/failure.js';
import type { LinkOptions } from './remote/link.js';
import type { ListName } from './remote/lists.js';
import { passableMeta } from './remote/protocol.js';
import type { Secrets } from './remote/secrets.js';
import type { Session } from './remote/session.js';

const MAX_META_DEPTH = 64;

const FOLLOW_TIMEOUT_MS = 30_000;

/** What a call of any kind can do in its upstream's session. Each rejects with a `Failure`. */
export interface Visit {
  ask(method: string, params: JsonObject): Promise<JsonObject>;
  list(name: ListName): Promise<JsonObject[]>;
  readonly secrets: Secrets;
}

type Visitor = Pick<ToolCall, 'caller' | 'request' | 'signal' | 'progress' | 'trace'> & {
  readonly entry: Pick<RegistryTool, 'path' | 'timeoutMs' | 'headerArguments'>;
};

interface VisitOptions {
  readonly credentials?: CredentialSource;
  readonly recipient?: Recipient;
}

export interface UpstreamPool {
  /** A `recipient` takes over the call's signal and progress, since it may outlast the call's request. */
  call(
    call: ToolCall,
    provider: UpstreamProvider,
    credentials?: CredentialSource,
    recipient?: Recipient,
  ): Promise<ToolResult>;
  visit<Result>(
    call: Visitor,
    upstream: string | undefined,
    options: VisitOptions,
    work: (visit: Visit) => Promise<Result>,
  ): Promise<Result>;
  /** For subscriptions, which belong to no call. */
  follow(
    user: User,
    upstream: string | undefined,
    work: (session: Session, deadline: Deadline) => Promise<void>,
  ): Promise<void>;
  close(): Promise<void>;
}

interface UpstreamPoolOptions extends Pick<LinkOptions, 'onOwnLog'> {
  /** The environment as it was when the gateway started. */
  readonly env: Environment;
  /** Where `command` upstreams start. */
  readonly cwd: string;
  readonly maxResponseBytes: number;
  readonly log: Log;
}

export function createUpstreamPool(upstreams: readonly Upstream[], options: UpstreamPoolOptions): UpstreamPool {
  const connections = new Map<string | undefined, Connections>(
    upstreams.map((upstream) => [upstream.name, new Connections(upstream, options)]),
  );
  const visit: UpstreamPool['visit'] = async (call, upstream, visitOptions, work) => {
    const own = connections.get(upstream);
    if (own) return visitUpstream(own, call, visitOptions, work).catch((error) => rethrow(error, upstream));
    const fix = 'Add the server under `upstreams` in the configuration, and name it as `upstream` on the source.';
    throw new GatewayError('unavailable', `No upstream is configured for "${call.entry.path}". ${fix}`);
  };
  return {
    visit,
    call: (call, { upstream, remoteName }, credentials, recipient) =>
      visit(call, upstream, { credentials, recipient }, async ({ ask, secrets }) =>
        readAnswer(await ask('tools/call', { name: remoteName, arguments: call.input }), secrets),
      ),
    async follow(user, upstream, work): Promise<void> {
      const deadline = new Deadline(FOLLOW_TIMEOUT_MS);
      try {
        const own = connections.get(upstream);
        await own?.use(user, deadline, (connection) => connection.use(deadline, (session) => work(session, deadline)));
      } catch (error) {
        rethrow(error, upstream);
      } finally {
        deadline.release();
      }
    },
    async close(): Promise<void> {
      await Promise.all([...connections.values()].map((connection) => connection.close()));
    },
  };
}

function rethrow(error: unknown, upstream: string | undefined): never {
  throw error instanceof Failure ? error.toGatewayError(`The upstream "${upstream}"`) : error;
}

async function visitUpstream<Result>(
  connections: Connections,
  call: Visitor,
  { credentials, recipient }: VisitOptions,
  work: (visit: Visit) => Promise<Result>,
): Promise<Result> {
  const meta = passableMeta(call.request?.meta);
  // It travels as the arguments do, so it must not be too deep or hold a number that parsing has changed.
  if (meta) checkArguments({ _meta: meta }, MAX_META_DEPTH);
  const deadline = new Deadline(call.entry.timeoutMs, (recipient ?? call).signal);
  // A caller that has gone away cannot be told, and that is no reason to fail the call.
  const onProgress = (update: Progress): void => void (recipient ?? call).progress(update).catch(() => {});
  const remoteCall = {
    meta: call.trace ? { ...meta, ...call.trace } : meta,
    headerArguments: call.entry.headerArguments,
    onProgress,
    recipient: recipient && pausing(deadline, recipient),
  };
  try {
    return await connections.use({ caller: call.caller, credentials }, deadline, (connection) =>
      work({
        ask: (method, params) =>
          connection.use(deadline, (session) => session.call({ ...remoteCall, method, params }, deadline)),
        list: (name) => connection.use(deadline, (session) => session.list(name, deadline, remoteCall.recipient)),
        secrets: connection.secrets,
      }),
    );
  } finally {
    deadline.release();
  }
}
