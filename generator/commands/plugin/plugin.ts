import { createUnplugin, type UnpluginInstance } from 'unplugin';
import { setUpEsbuild } from './esbuild-hooks.js';
import type { PluginOptions } from './options.js';
import { viteHooks } from './vite-hooks.js';

export const plugin: UnpluginInstance<PluginOptions | undefined, false> = createUnplugin((options = {}) => ({
  name: 'toolwright',
  vite: viteHooks(options),
  esbuild: { setup: (bundler) => setUpEsbuild(bundler, options) },
}));
