import { resolve } from 'node:path';
import type { OnResolveResult, PluginBuild } from 'esbuild';
import { hasErrors } from '../diagnostics/diagnostic.js';
import type { PluginOptions } from './options.js';
import { describe, Session } from './session.js';

export function setUpEsbuild(bundler: PluginBuild, { root = '.' }: PluginOptions): void {
  const { initialOptions } = bundler;
  // Without a `target`, esbuild would leave `@Tool` as it is, and no Node can run that.
  initialOptions.supported = { decorators: false, ...initialOptions.supported };
  const session = new Session({ root: resolve(initialOptions.absWorkingDir ?? '.', root) });
  let watched: OnResolveResult | undefined;

  bundler.onStart(async () => {
    const verdict = await session.generate();
    const asked = session.workspace.questions((path) => !/[\\/]node_modules[\\/]/.test(path));
    const paths = (wanted: string): string[] =>
      asked.flatMap(([question, path]) => (question === wanted ? [path] : []));
    watched = { watchFiles: paths('read'), watchDirs: paths('list') };
    if (verdict.diagnostics.length === 0) return undefined;
    return { [hasErrors(verdict) ? 'errors' : 'warnings']: [{ text: describe(verdict) }] };
  });

  // `onStart` cannot name files to watch, so the first import of each build carries them. It is resolved as usual.
  bundler.onResolve({ filter: /^/ }, () => {
    const once = watched;
    watched = undefined;
    return once;
  });
}
