import type { Plugin } from 'esbuild';
import type { PluginOptions } from './options.js';
import { plugin } from './plugin.js';

/** Runs `toolwright generate` before esbuild resolves anything, and again when an input changes. */
export default function toolwright(options?: PluginOptions): Plugin {
  return plugin.esbuild(options);
}
