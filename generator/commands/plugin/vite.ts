import type { Plugin } from 'vite';
import type { PluginOptions } from './options.js';
import { plugin } from './plugin.js';

/** Runs `toolwright generate` before Vite resolves anything, and again when an input changes. */
export default function toolwright(options?: PluginOptions): Plugin {
  return plugin.vite(options);
}
