import type { Store } from '../store/store.js';

/** Opens, creates or migrates the store at a file path, at `:memory:` or at a `postgres://` URL. */
export async function openStore(location: string): Promise<Store> {
  // The one way to the store's code, so that a bundle can leave it out.
  return (await import('../store/open.js')).openStore(location);
}
