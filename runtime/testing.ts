import { createClient } from './client/client.js';
import type { Answerers } from './client/rounds.js';
import type { Client, InputMap, ToolMap } from './client/types.js';
import type { GatewayOptions } from './core/options.js';
import { createGateway } from './gateway.js';
import { logToStderr } from './shared/log.js';
import type { Registry } from './shared/registry.js';

export interface TestClientOptions extends Pick<GatewayOptions, 'env' | 'store' | 'log' | 'host'>, Answerers {
  /** The caller's. Default: every permission that an entry names. */
  readonly permissions?: readonly string[];
}

type AnyTools = Record<string, { input: object; output: unknown; delivery: never }>;
type AnyEntries = Record<string, { input: object }>;

/** For an author's unit tests: calls go through access, validation and result checks, with no socket and no key. */
export function createTestClient<
  Tools extends ToolMap<Tools> = AnyTools,
  Resources extends InputMap<Resources> = AnyEntries,
  Prompts extends InputMap<Prompts> = AnyEntries,
>(
  registry: Registry,
  { permissions = permissionsIn(registry), onElicit, onSample, onRoots, onLog, ...options }: TestClientOptions = {},
): Client<Tools, Resources, Prompts> & { close(): Promise<void> } {
  const gateway = createGateway({
    registry,
    localAccount: { permissions },
    // A caller sees only `internal`, so the cause of a throw is shown to the author.
    log: (entry) => entry.level === 'error' && logToStderr(entry),
    ...options,
  });
  const client = createClient<Tools, Resources, Prompts>({
    url: 'http://localhost',
    fetch: gateway.fetch,
    onElicit,
    onSample,
    onRoots,
    onLog,
  });
  // A caller is not told why the host module failed to start, but its author should be.
  const whenReady =
    (name: keyof typeof client) =>
    (...given: unknown[]) =>
      gateway.ready().then(() => Reflect.apply(client[name], client, given));
  return {
    ...client,
    call: whenReady('call'),
    read: whenReady('read'),
    readUri: whenReady('readUri'),
    getPrompt: whenReady('getPrompt'),
    close: gateway.close,
  };
}

function permissionsIn({ tools, resources = [], prompts = [] }: Registry): string[] {
  return [...tools, ...resources, ...prompts].flatMap(({ permissions }) => permissions);
}
