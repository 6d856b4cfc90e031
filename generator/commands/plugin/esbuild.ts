import { resolve } from 'node:path';
import type { OnLoadResult, Plugin, PluginBuild } from 'esbuild';
import { hasErrors } from '../../diagnostics/diagnostic.js';
import type { PluginOptions } from './options.js';
import { describe, Session } from './session.js';

/** Runs `toolwright generate` before esbuild resolves anything, and again when an input changes. */
export default function toolwright(options: PluginOptions = {}): Plugin {
  return { name: 'toolwright', setup: (bundler) => setUp(bundler, options) };
}

function setUp(bundler: PluginBuild, { root = '.' }: PluginOptions): void {
  const { initialOptions } = bundler;
  // Without a `target`, esbuild would leave `@Tool` as it is, and no Node can run that.
  initialOptions.supported = { decorators: false, ...initialOptions.supported };
  const session = new Session({ root: resolve(initialOptions.absWorkingDir ?? '.', root) });
  let watched: Pick<OnLoadResult, 'watchFiles' | 'watchDirs'> | undefined;
  let isBroken = false;

  bundler.onStart(async () => {
    const verdict = await session.generate();
    const asked = session.workspace.questions((path) => !/[\\/]node_modules[\\/]/.test(path));
    const paths = (wanted: string): string[] =>
      asked.flatMap(([question, path]) => (question === wanted ? [path] : []));
    watched = { watchFiles: [...paths('read'), ...paths('bytes')], watchDirs: paths('list') };
    isBroken = hasErrors(verdict);
    if (verdict.diagnostics.length === 0) return undefined;
    return { [isBroken ? 'errors' : 'warnings']: [{ text: describe(verdict) }] };
  });

  // `onStart` cannot name files to watch, so the first file of each build carries them. It is loaded as usual.
  const once = (): typeof watched => {
    const result = watched;
    watched = undefined;
    return result;
  };
  bundler.onLoad({ filter: /^/ }, once);
  // A failed build from `stdin` may load no file. Here esbuild watches them too, but warns that it does not.
  if (!initialOptions.entryPoints) bundler.onResolve({ filter: /^/ }, () => (isBroken ? once() : undefined));
}
