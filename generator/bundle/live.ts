// `serve` and `device` run TypeScript on a Node that may not. They load a bundle and not the sources, so that what is
// being served is a snapshot which a broken edit cannot reach.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Loader, type Plugin, transform } from 'esbuild';
import { isAbandoned } from '../output/atomic.js';
import { stateDirectory } from '../output/cache.js';
import { OWN_ENTRY_POINTS, packageRoot } from '../package-files.js';
import { explainFailure } from './errors.js';

const directories = new Set<string>();

/** Imports a generated file. Each handler is a chunk of its own, which loads on first use. */
export async function importGenerated<Module>(root: string, file: string, tsconfig?: string): Promise<Module> {
  const { metafile } = await build({
    entryPoints: [file],
    absWorkingDir: root,
    tsconfig,
    outdir: bundleDirectory(root),
    // Named by content, so that after an edit only the modules that changed are loaded afresh.
    entryNames: 'entry-[hash]',
    chunkNames: '[hash]',
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    packages: 'external',
    keepNames: true,
    sourcemap: 'inline',
    sourcesContent: false,
    metafile: true,
    logLevel: 'silent',
    plugins: [asInPlace],
  }).catch(explainFailure);
  const entry = Object.keys(metafile.outputs).find((output) => /\/entry-\w+\.mjs$/.test(output)) as string;
  process.setSourceMapsEnabled(true);
  return import(pathToFileURL(join(root, entry)).href);
}

/** Inside the project, so that the bundle finds the project's packages. */
function bundleDirectory(root: string): string {
  const state = stateDirectory(root);
  const directory = join(state, `serve.toolwright-${process.pid}`);
  if (directories.has(directory)) return directory;
  const remove = (path: string): void => rmSync(path, { recursive: true, force: true });
  for (const name of readdirSync(state).filter(isAbandoned)) remove(join(state, name));
  process.once('exit', () => remove(directory));
  directories.add(directory);
  return directory;
}

/** Makes the bundled code behave as if it ran where it was written, against the Toolwright that is running. */
const asInPlace: Plugin = {
  name: 'toolwright-in-place',
  setup(bundler) {
    bundler.onResolve({ filter: /^toolwright(\/|$)/ }, ({ path }) => {
      const own = OWN_ENTRY_POINTS.get(path);
      return own ? { path: pathToFileURL(join(packageRoot, `${own}.js`)).href, external: true } : undefined;
    });
    bundler.onLoad({ filter: /\.([cm]?ts|tsx|js)$/ }, async ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes('import.meta.')) return undefined;
      const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
      const { code } = await transform(source, {
        loader: extname(path).replace(/^\.[cm]?/, '') as Loader,
        sourcefile: path,
        sourcemap: 'inline',
        define: Object.fromEntries(
          Object.entries(meta).map(([key, value]) => [`import.meta.${key}`, JSON.stringify(value)]),
        ),
      });
      return { contents: code, loader: 'js' };
    });
  },
};
