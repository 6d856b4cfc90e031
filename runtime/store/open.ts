import { UsageError } from '../errors.js';
import type { Store } from './store.js';

/** Opens, creates or migrates the store at a file path, at `:memory:` or at a `postgres://` URL. */
export async function openStore(_location: string): Promise<Store> {
  throw new UsageError('The store is not implemented yet.');
}
