import type { Store, StoreSettings } from './store.js';

/** Opens, creates or migrates the store at a file path, at `:memory:` or at a `postgres://` URL. */
export async function openStore(location: string, settings?: StoreSettings): Promise<Store> {
  return (await import('./open.js')).openStore(location, settings);
}
