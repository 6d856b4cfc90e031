import type { JsonObject } from '../../shared/json.js';
import type { LogEntry } from '../../shared/log.js';
import type { Upstream } from '../../shared/registry.js';
import { Connections } from './connections.js';
import { Deadline } from './deadline.js';
import { Failure } from './failure.js';
import type { LinkOptions } from './link.js';
import type { ListName } from './lists.js';
import type { Secrets } from './secrets.js';

export type ListingOptions = Pick<LinkOptions, 'env' | 'cwd' | 'maxResponseBytes'> & { readonly timeoutMs: number };

const NO_CALLER =
  "wants a caller's credentials (HTTP 401), and this command has no caller. While you run it, give the upstream " +
  '`headers` or `clientCredentials` instead';

/** A list that was not asked for is empty. */
export type Lists = Readonly<Record<ListName, readonly JsonObject[]>>;

export interface Listed extends Lists {
  /** Which of `resources` and `prompts` the server declares. */
  readonly offered: readonly string[];
  readonly secrets: Secrets;
}

/** Connects only to read the lists. A failure comes back as lines, with what a child wrote to stderr. */
export async function listOnce(
  upstream: Upstream,
  names: readonly ListName[],
  { timeoutMs, ...options }: ListingOptions,
): Promise<Listed | { readonly failure: string[]; readonly isUnauthorized?: boolean }> {
  const keyring = upstream.auth && new (await import('../credentials/keyring.js')).Keyring(options.env);
  const credentials = keyring?.forListing(upstream);
  const logged: LogEntry[] = [];
  const connections = new Connections(upstream, { ...options, log: (entry) => void logged.push(entry) });
  const deadline = new Deadline(timeoutMs);
  try {
    return await connections.use({ credentials }, deadline, (connection) =>
      connection.use(deadline, async (session) => {
        const lists: Record<ListName, JsonObject[]> = { tools: [], resources: [], resourceTemplates: [], prompts: [] };
        for (const name of names) lists[name] = await session.list(name, deadline);
        const offered = ['resources', 'prompts'].filter((capability) => session.offers(capability));
        return { ...lists, offered, secrets: connection.secrets };
      }),
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const stderr = logged.flatMap((entry) => String(entry.stderr ?? '').match(/.+/g) ?? []);
    const { isUnauthorized } = error.options;
    const reason = isUnauthorized && upstream.auth && !credentials ? new Failure('unavailable', NO_CALLER) : error;
    return {
      failure: [reason.describe(`The upstream "${upstream.name}"`), ...stderr.map((line) => `  | ${line}`)],
      isUnauthorized,
    };
  } finally {
    deadline.release();
    await connections.close();
  }
}
