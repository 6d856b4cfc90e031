// What the MCP transports do alike, with or without the SDK.
import type { HttpRequest } from '../core/http.js';
import { isObject } from '../shared/json.js';
import type { Registry } from '../shared/registry.js';

/** Progress and log messages are dropped while a client has this much left to read. */
export const MAX_UNREAD_BYTES = 1024 * 1024;

/** MCP requires a version, even of a project that has none. */
export function serverInfo({ name, version = '1.0.0' }: Registry): { name: string; version: string } {
  return { name, version };
}

export function isRequestId(id: unknown): id is string | number {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

export function acceptsStream(request: HttpRequest): boolean {
  return /text\/event-stream|\*\/\*/.test(request.header('accept') ?? '*/*');
}

/** Some clients write absent arguments as `null`, which the SDK refuses. */
export function dropNullArguments(message: unknown): void {
  if (isObject(message) && isObject(message.params) && message.params.arguments === null)
    delete message.params.arguments;
}
