// What the MCP transports do alike, with or without the SDK.
import { isObject } from '../shared/json.js';
import type { Registry } from '../shared/registry.js';

/** Every list depends on who asks, and access is read afresh for each request. */
export const PRIVATE = { ttlMs: 0, cacheScope: 'private' } as const;

export function serverInfo({ name }: Registry): { name: string; version: string } {
  // MCP requires a version, and a registry has none.
  return { name, version: '1.0.0' };
}

/** Some clients write absent arguments as `null`, which the SDK refuses. */
export function dropNullArguments(message: unknown): void {
  if (isObject(message) && isObject(message.params) && message.params.arguments === null)
    delete message.params.arguments;
}
