import { join } from 'node:path';
import { openStore } from '../../runtime/index.js';
import { afterFile } from '../support/clean-up.js';
import { keyWith, listen } from '../support/gateway.js';
import { serveProject } from '../support/serve.js';
import { launchChromium, openConsole } from './browser.js';

/** A project on a gateway in this process, with a store and a browser. `open` signs in with a key that may do anything. */
export async function serveConsole(project) {
  const [browser, store] = await Promise.all([launchChromium(), openStore(join(project.root, 'store.db'))]);
  afterFile(() => store.close());
  const { gateway, http } = await serveProject(project, { store });
  const base = `${await listen(gateway.listener)}/`;
  const { key } = await keyWith(store, ['**'], { name: 'author' });
  const open = (path, options) => openConsole(browser, base, { key, at: `~ui#${path}`, ...options });
  return { browser, store, base, key, http, open };
}
