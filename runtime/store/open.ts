import { UsageError } from '../shared/errors.js';
import { connectionProblem } from '../shared/network.js';
import { readSecret } from '../shared/variables.js';
import type { Driver } from './database.js';
import type { Store, StoreSettings } from './store.js';
import { parseStoreKeys } from './store-key.js';

/** A URL behind stray text or without its scheme, or libpq's `key=value` form. */
const MANGLED_ADDRESS = /:\/\/|^\W*postgres(ql)?(:|\/\/)|:[^/\\]*@|\b(host|dbname|password)=/i;

/** Opens, creates or migrates the store at a file path, at `:memory:` or at a `postgres://` URL. */
export async function openStore(location: string, settings: StoreSettings = {}): Promise<Store> {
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
  const secrets = key === undefined ? undefined : parseStoreKeys(key);
  let driver: Driver | undefined;
  try {
    const [{ createSqlStore }, { sealerFor }] = await Promise.all([
      import('./sql-store.js'),
      import('./encryption.js'),
    ]);
    driver = isPostgres
      ? await (await import('./postgres.js')).openPostgres(location)
      : await (await import('./sqlite.js')).openSqlite(location);
    return createSqlStore({ ...driver, sealer: await sealerFor(driver, secrets) });
  } catch (error) {
    await driver?.close();
    throw new UsageError(`Cannot open the store ${name}: ${connectionProblem(error)}.`);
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
