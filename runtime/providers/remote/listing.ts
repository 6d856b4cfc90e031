import type { JsonObject } from '../../shared/json.js';
import type { LogEntry } from '../../shared/log.js';
import type { Upstream } from '../../shared/registry.js';
import { Connections } from './connections.js';
import { Deadline } from './deadline.js';
import { Failure } from './failure.js';
import type { LinkOptions } from './link.js';
import type { Secrets } from './secrets.js';

export type ListingOptions = Pick<LinkOptions, 'env' | 'cwd' | 'maxResponseBytes'> & { readonly timeoutMs: number };

/** Connects only to read the list. A failure comes back as lines, with what a child wrote to stderr. */
export async function listOnce(
  upstream: Upstream,
  { timeoutMs, ...options }: ListingOptions,
): Promise<
  | { readonly tools: readonly JsonObject[]; readonly secrets: Secrets }
  | { readonly failure: string[]; readonly isUnauthorized?: boolean }
> {
  const logged: LogEntry[] = [];
  const connections = new Connections(upstream, { ...options, log: (entry) => void logged.push(entry) });
  const deadline = new Deadline(timeoutMs);
  try {
    const keyring = upstream.auth && new (await import('../credentials/keyring.js')).Keyring(options.env);
    return await connections.use({ credentials: keyring?.forListing(upstream) }, deadline, async (connection) => ({
      tools: await connection.use(deadline, (session) => session.listTools(deadline)),
      secrets: connection.secrets,
    }));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const stderr = logged.flatMap((entry) => String(entry.stderr ?? '').match(/.+/g) ?? []);
    return {
      failure: [error.describe(`The upstream "${upstream.name}"`), ...stderr.map((line) => `  | ${line}`)],
      isUnauthorized: error.options.isUnauthorized,
    };
  } finally {
    deadline.release();
    await connections.close();
  }
}
