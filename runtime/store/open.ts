import { UsageError } from '../shared/errors.js';
import { connectionCode, connectionProblem } from '../shared/network.js';
import { readSecret } from '../shared/variables.js';
import type { Driver } from './database.js';
import { StoreKeys } from './sealer.js';
import type { Store, StoreSettings } from './store.js';
import { parseStoreKeys } from './store-key.js';

/** A URL behind stray text or without its scheme, or libpq's `key=value` form. */
const MANGLED_ADDRESS = /:\/\/|^\W*postgres(ql)?(:|\/\/)|:[^/\\]*@|\b(host|dbname|password)=/i;
const INSUFFICIENT_PRIVILEGE = '42501';
const NEEDS_OWNER =
  'Run `migrate` as the role that owns the tables, and let this one select, insert, update and delete in each.';

/** Opens, creates or migrates the store at a file path, at `:memory:` or at a `postgres://` URL. */
export function openStore(location: string, settings: StoreSettings = {}): Promise<Store> {
  return connect(location, settings, (driver, keys, steps) => steps.upgrade(driver, keys, 'always'));
}

/** For a command. Encrypting a store, or changing its key, would shut out the gateways that are using it. */
export function openStoreUnderItsKey(location: string): Promise<Store> {
  return connect(location, {}, (driver, keys, steps) => steps.upgrade(driver, keys, 'if new'));
}

/** What `openStore` would change, in words. It throws if the store cannot be used, and changes nothing. */
export function inspectStore(location: string): Promise<string[]> {
  return connect(location, {}, async (driver, keys, steps) => {
    const changes = await steps.inspect(driver, keys);
    await driver.close();
    return changes;
  });
}

async function connect<Result>(
  location: string,
  settings: StoreSettings,
  use: (driver: Driver, keys: StoreKeys | undefined, steps: typeof import('./upgrade.js')) => Promise<Result>,
): Promise<Result> {
  const scheme = /^\s*([a-z][\w+.:-]+):\/\//i.exec(location)?.[1];
  const isPostgres = /^postgres(ql)?:\/\//i.test(location);
  if (!isPostgres && (scheme || location.trim() === '')) {
    throw new UsageError(
      `The store must be a file path or a postgres:// URL, not ${scheme ? `a ${scheme}:// URL` : 'an empty string'}.`,
    );
  }
  // As a path, it would make an empty store whose name holds the password.
  if (!isPostgres && MANGLED_ADDRESS.test(location)) {
    throw new UsageError(
      'Write a PostgreSQL store as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with no quotes or other text around it.',
    );
  }
  const name = isPostgres ? withoutCredentials(location) : location;
  const key = settings.key ?? readSecret(process.env, 'TOOLWRIGHT_STORE_KEY');
  const keys = key === undefined ? undefined : new StoreKeys(parseStoreKeys(key));
  let driver: Driver | undefined;
  try {
    driver = isPostgres
      ? await (await import('./postgres.js')).openPostgres(location)
      : await (await import('./sqlite.js')).openSqlite(location);
    return await use(driver, keys, await import('./upgrade.js'));
  } catch (error) {
    await driver?.close();
    const fix = connectionCode(error) === INSUFFICIENT_PRIVILEGE ? ` ${NEEDS_OWNER}` : '';
    throw new UsageError(`Cannot open the store ${name}: ${connectionProblem(error)}.${fix}`);
  }
}

function withoutCredentials(location: string): string {
  // A password with a raw `/`, `?` or `#` is either refused by the parser or taken for part of the host and path.
  const [, authority = '', rest = ''] = /\/\/([^/?#]*)(.*)/s.exec(location) ?? [];
  const host = authority.slice(authority.lastIndexOf('@') + 1);
  const isAmbiguous = rest.includes('@') && !authority.includes('@') && authority.includes(':');
  if (isAmbiguous || /^[^?]*@/.test(rest) || !/^(\[.*\]|[^:]*)(:\d+)?$/.test(host)) {
    throw new UsageError(
      'The store is not a valid postgres:// URL. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, and ' +
        'percent-encode any of / ? # @ in the password.',
    );
  }
  return rest.includes('@') ? 'at the postgres:// URL' : `postgres://${host}${rest.replace(/[?#].*/s, '')}`;
}
