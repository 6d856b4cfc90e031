// What the MCP transports do alike, with or without the SDK.
import type { HttpRequest } from '../core/http.js';
import { RpcError } from '../core/mcp.js';
import { isDeeperThan, isObject } from '../shared/json.js';
import { INVALID_REQUEST } from '../shared/protocol.js';
import type { Registry } from '../shared/registry.js';

/** Progress and log messages are dropped while a client has this much left to read. */
export const MAX_UNREAD_BYTES = 1024 * 1024;

const MAX_MESSAGE_DEPTH = 256;

/** MCP requires a version, even of a project that has none. */
export function serverInfo({ name, version = '1.0.0' }: Registry): { name: string; version: string } {
  return { name, version };
}

export function isRequestId(id: unknown): id is string | number {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

/** The id to answer a message with, which may not be a valid one. */
export function idOf(message: unknown): string | number | null {
  return isObject(message) && isRequestId(message.id) ? message.id : null;
}

export function acceptsStream(request: HttpRequest): boolean {
  return /text\/event-stream|\*\/\*/.test(request.header('accept') ?? '*/*');
}

/** Some clients write absent arguments as `null`, which the SDK refuses. */
export function dropNullArguments(message: unknown): void {
  if (isObject(message) && isObject(message.params) && message.params.arguments === null)
    delete message.params.arguments;
}

/** The SDK's parser has no limit of its own. It does not look into arguments, which `maxArgumentDepth` is for. */
export function depthRefusal(message: unknown): RpcError | undefined {
  const rest =
    isObject(message) && isObject(message.params)
      ? { ...message, params: { ...message.params, arguments: null } }
      : message;
  if (!isDeeperThan(rest, MAX_MESSAGE_DEPTH)) return undefined;
  return new RpcError(INVALID_REQUEST, `The message nests deeper than the limit of ${MAX_MESSAGE_DEPTH} levels.`);
}
