import { GatewayError } from '../errors.js';
import type { HttpProvider } from '../registry.js';
import type { ToolCall, ToolResult } from './provider.js';

export interface HttpCallOptions {
  /** The environment as it was when the gateway started. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly maxResponseBytes: number;
}

export async function callHttp(
  _call: ToolCall,
  _provider: HttpProvider,
  _options: HttpCallOptions,
): Promise<ToolResult> {
  throw new GatewayError('unavailable', 'The http provider is not implemented yet.');
}
