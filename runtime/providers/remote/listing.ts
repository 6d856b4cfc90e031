import type { JsonObject } from '../../shared/json.js';
import type { LogEntry } from '../../shared/log.js';
import type { Upstream } from '../../shared/registry.js';
import { Connections } from './connections.js';
import { Deadline } from './deadline.js';
import { Failure } from './failure.js';
import type { LinkOptions } from './link.js';
import type { Secrets } from './secrets.js';

export type ListingOptions = Pick<LinkOptions, 'env' | 'cwd' | 'maxResponseBytes'> & { readonly timeoutMs: number };

const NO_CALLER =
  "wants a caller's credentials (HTTP 401), and this command has no caller. While you run it, give the upstream " +
  '`headers` or `clientCredentials` instead';

/** Connects only to read the list. A failure comes back as lines, with what a child wrote to stderr. */
export async function listOnce(
  upstream: Upstream,
  { timeoutMs, ...options }: ListingOptions,
): Promise<
  | { readonly tools: readonly JsonObject[]; readonly secrets: Secrets }
  | { readonly failure: string[]; readonly isUnauthorized?: boolean }
> {
  const keyring = upstream.auth && new (await import('../credentials/keyring.js')).Keyring(options.env);
  const credentials = keyring?.forListing(upstream);
  const logged: LogEntry[] = [];
  const connections = new Connections(upstream, { ...options, log: (entry) => void logged.push(entry) });
  const deadline = new Deadline(timeoutMs);
  try {
    return await connections.use({ credentials }, deadline, async (connection) => ({
      tools: await connection.use(deadline, (session) => session.listTools(deadline)),
      secrets: connection.secrets,
    }));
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
