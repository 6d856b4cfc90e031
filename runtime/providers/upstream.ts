import { GatewayError } from '../errors.js';
import type { Log } from '../log.js';
import type { Upstream, UpstreamProvider } from '../registry.js';
import type { ToolCall, ToolResult } from './provider.js';

export interface UpstreamPool {
  call(call: ToolCall, provider: UpstreamProvider): Promise<ToolResult>;
  close(): Promise<void>;
}

export interface UpstreamPoolOptions {
  /** The environment as it was when the gateway started. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Where `command` upstreams start. */
  readonly cwd: string;
  readonly maxResponseBytes: number;
  readonly log: Log;
}

export function createUpstreamPool(_upstreams: readonly Upstream[], _options: UpstreamPoolOptions): UpstreamPool {
  throw new GatewayError('unavailable', 'Upstreams are not implemented yet.');
}
