import { createClient } from './client/client.js';
import type { Client, ToolMap } from './client/types.js';
import type { GatewayOptions } from './core/options.js';
import { createGateway } from './gateway.js';
import { logToStderr } from './shared/log.js';
import type { Registry } from './shared/registry.js';

export interface TestClientOptions extends Pick<GatewayOptions, 'env' | 'store' | 'log' | 'host'> {
  /** The caller's. Default: every permission that a tool names. */
  readonly permissions?: readonly string[];
}

type AnyTools = Record<string, { input: object; output: unknown; delivery: never }>;

/** For an author's unit tests: calls go through access, validation and result checks, with no socket and no key. */
export function createTestClient<Tools extends ToolMap<Tools> = AnyTools>(
  registry: Registry,
  { permissions = registry.tools.flatMap((tool) => tool.permissions), ...options }: TestClientOptions = {},
): Client<Tools> & { close(): Promise<void> } {
  const gateway = createGateway({
    registry,
    localAccount: { permissions },
    // A caller sees only `internal`, so the cause of a throw is shown to the author.
    log: (entry) => entry.level === 'error' && logToStderr(entry),
    ...options,
  });
  const client = createClient<Tools>({ url: 'http://localhost', fetch: gateway.fetch });
  // A caller is not told why the host module failed to start, but its author should be.
  const call = (...given: unknown[]) => gateway.ready().then(() => Reflect.apply(client.call, client, given));
  return { ...client, call, close: gateway.close };
}
