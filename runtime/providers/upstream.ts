import type { Progress } from '../authoring/client-gateway.js';
import { GatewayError } from '../shared/errors.js';
import type { Listener } from '../shared/listener.js';
import type { Log } from '../shared/log.js';
import type { Upstream, UpstreamProvider } from '../shared/registry.js';
import type { ToolResult } from '../shared/results.js';
import type { Environment } from '../shared/variables.js';
import { checkArguments } from '../validation/index.js';
import type { CredentialSource } from './credentials/lease.js';
import type { ToolCall } from './provider.js';
import { readAnswer } from './remote/answer.js';
import { Connections } from './remote/connections.js';
import { Deadline, pausing } from './remote/deadline.js';
import { Failure } from './remote/failure.js';
import { passableMeta } from './remote/protocol.js';

const MAX_META_DEPTH = 64;

export interface UpstreamPool {
  /** A `listener` takes over the call's signal and progress, since it may outlast the call's request. */
  call(
    call: ToolCall,
    provider: UpstreamProvider,
    credentials?: CredentialSource,
    listener?: Listener,
  ): Promise<ToolResult>;
  close(): Promise<void>;
}

interface UpstreamPoolOptions {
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
  return {
    async call(call, provider, credentials, listener): Promise<ToolResult> {
      const connection = connections.get(provider.upstream);
      if (connection) return callUpstream(connection, call, provider, credentials, listener);
      const fix = 'Add the server under `upstreams` in the configuration, and name it as `upstream` on the source.';
      throw new GatewayError('unavailable', `No upstream is configured for "${call.entry.path}". ${fix}`);
    },
    async close(): Promise<void> {
      await Promise.all([...connections.values()].map((connection) => connection.close()));
    },
  };
}

async function callUpstream(
  connections: Connections,
  call: ToolCall,
  provider: UpstreamProvider,
  credentials: CredentialSource | undefined,
  listener: Listener | undefined,
): Promise<ToolResult> {
  const meta = passableMeta(call.request?.meta);
  // It travels as the arguments do, so it must not be too deep or hold a number that parsing has changed.
  if (meta) checkArguments({ _meta: meta }, MAX_META_DEPTH);
  const deadline = new Deadline(call.entry.timeoutMs, (listener ?? call).signal);
  // A caller that has gone away cannot be told, and that is no reason to fail the call.
  const onProgress = (update: Progress): void => void (listener ?? call).progress(update).catch(() => {});
  const remoteCall = {
    name: provider.remoteName,
    input: call.input,
    meta: call.trace ? { ...meta, ...call.trace } : meta,
    headerArguments: call.entry.headerArguments,
    onProgress,
    listener: listener && pausing(deadline, listener),
  };
  try {
    return await connections.use({ caller: call.caller, credentials }, deadline, async (connection) => {
      const answer = await connection.use(deadline, (session) => session.callTool(remoteCall, deadline));
      return readAnswer(answer, connection.secrets);
    });
  } catch (error) {
    throw error instanceof Failure ? error.toGatewayError(`The upstream "${provider.upstream}"`) : error;
  } finally {
    deadline.release();
  }
}
