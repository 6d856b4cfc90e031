import { resolve } from 'node:path';
import { transform } from 'esbuild';
import type { Plugin, ViteDevServer } from 'vite';
import { messageOf } from '../../../runtime/shared/errors.js';
import { hasErrors, type Verdict } from '../../diagnostics/diagnostic.js';
import { type Watcher, watch } from '../watch/watch.js';
import type { PluginOptions } from './options.js';
import { describe, Session } from './session.js';
import { Trigger } from './trigger.js';

/** Runs `toolwright generate` before Vite resolves anything, and again when an input changes. */
export default function toolwright(options: PluginOptions = {}): Plugin {
  let root = '.';
  let session: Session | undefined;
  let trigger: Trigger | undefined;
  // By configuration, because on a restart the new server starts before the old one closes.
  const watchers = new WeakMap<object, Watcher>();
  return {
    name: 'toolwright',

    // Vite bundles a package that is installed as a link, which would part the store from its native binding.
    config: ({ ssr }) =>
      ssr?.noExternal === true || ssr?.external === true ? undefined : { ssr: { external: ['toolwright'] } },

    configResolved(config) {
      root = resolve(config.root, options.root ?? '.');
      if (config.command !== 'build') return;
      session ??= new Session({ root });
      if (config.build.watch) trigger ??= new Trigger(root, session, (error) => config.logger.error(messageOf(error)));
    },

    async buildStart() {
      if (!session) return;
      if (trigger) this.addWatchFile(trigger.file);
      const verdict = await session.generate().finally(() => trigger?.follow());
      if (hasErrors(verdict)) throw failure(verdict);
      if (verdict.diagnostics.length > 0) this.warn(describe(verdict));
    },

    closeWatcher: () => trigger?.close(),

    // A dev server has no builds to hook into.
    async configureServer(server) {
      watchers.set(server.config, await watchFor(server, root));
    },

    async closeBundle() {
      await watchers.get(this.environment.getTopLevelConfig())?.close();
    },

    // Vite leaves standard decorators as they are, and no Node can run them.
    transform: {
      filter: {
        id: /\.[cm]?[jt]sx?$/,
        code: [/^(?=[\s\S]*['"]toolwright['"])[\s\S]*@[\w$.]+\(/, /@([\w$]+\.)?Tool\(/],
      },
      async handler(source, id) {
        const { code, map } = await transform(source, {
          sourcefile: id,
          sourcemap: true,
          supported: { decorators: false },
        });
        return { code, map };
      },
    },
  };
}

/** Errors at the start stop the server. Later ones are shown, while the last good output stays. */
async function watchFor({ config: { logger }, hot }: ViteDevServer, root: string): Promise<Watcher> {
  let isFirst = true;
  let wasBroken = false;
  return watch({
    root,
    onBuild(generation) {
      const isBroken = hasErrors(generation);
      if (isBroken && isFirst) throw failure(generation);
      if (generation.diagnostics.length > 0) logger[isBroken ? 'error' : 'warn'](describe(generation));
      if (isBroken)
        hot.send({ type: 'error', err: { message: describe(generation), stack: '', plugin: 'toolwright' } });
      else if (wasBroken) hot.send({ type: 'full-reload' });
      [isFirst, wasBroken] = [false, isBroken];
    },
    onError: (error) => logger.error(messageOf(error)),
  });
}

/** Vite prints an error's stack, which here would say nothing about the user's mistake. */
function failure(verdict: Verdict): Error {
  return Object.assign(new Error(describe(verdict)), { stack: '' });
}
