// `serve` and `device` run TypeScript on a Node that may not. They load a bundle and not the sources, so that what is
// being served is a snapshot which a broken edit cannot reach.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build, type Plugin } from 'esbuild';
import { isAbandoned } from '../../output/atomic.js';
import { stateDirectory } from '../../output/cache.js';
import { OWN_ENTRY_POINTS, packageRoot } from '../../package-files.js';
import { isInside } from '../../source/paths.js';
import { digest, Workspace } from '../../source/workspace.js';
import { explainFailure } from './errors.js';
import { packagesInPlace } from './live-packages.js';
import { REQUIRE_PRELUDE } from './require-prelude.js';

/** Makes the `import.meta` of a source, for code that uses it as a whole or calls its `resolve`. */
const META_PRELUDE = `
var __toolwrightMetaOf = (place) => ({
  ...place,
  resolve: (name) => import.meta.resolve(name.startsWith('.') ? new URL(name, place.url).href : name),
});`;

const directories = new Set<string>();

/** Imports a generated file. Each handler is a chunk of its own, which loads on first use. */
export async function importGenerated<Module>(
  root: string,
  file: string,
  tsconfig?: string,
  onInputs?: (files: readonly string[]) => void,
): Promise<Module> {
  // Node remembers that a module failed to load, so after `npm install` it needs a new name.
  const packages = digest(new Workspace().read(join(root, 'package.json')) ?? '').slice(0, 8);
  const outdir = bundleDirectory(root);
  const { metafile } = await build({
    entryPoints: [file],
    absWorkingDir: root,
    tsconfig,
    outdir,
    // Named by content, so that after an edit only the modules that changed are loaded afresh.
    entryNames: 'entry-[hash]',
    chunkNames: `[hash]-${packages}`,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    conditions: [],
    banner: { js: REQUIRE_PRELUDE + META_PRELUDE },
    keepNames: true,
    sourcemap: 'inline',
    sourcesContent: false,
    metafile: true,
    logLevel: 'silent',
    plugins: [asInPlace, packagesInPlace(outdir)],
  }).catch(explainFailure);
  if (onInputs) {
    // The compiler does not read all of these: JavaScript that has a .d.ts, for one.
    const inputs = Object.keys(metafile.inputs).map((input) => resolve(root, input));
    onInputs(inputs.filter((input) => !isInside(dirname(file), input)));
  }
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
    bundler.onLoad({ filter: /\.([cm]?[jt]s|tsx)$/ }, async ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!/import\.meta|__dirname|__filename|module\.parent/.test(source)) return undefined;
      // No bundled module is the main script.
      const meta = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path), main: false };
      const place = {
        ...Object.fromEntries(Object.entries(meta).map(([name, value]) => [`import.meta.${name}`, value])),
        'module.parent': true,
        __filename: path,
        __dirname: dirname(path),
      };
      // Unlike `transform`, this reads the tsconfig, which says what decorators and JSX mean.
      const { outputFiles } = await build({
        entryPoints: [path],
        outfile: `${path}.js`,
        tsconfig: bundler.initialOptions.tsconfig,
        absWorkingDir: bundler.initialOptions.absWorkingDir,
        sourcemap: 'inline',
        write: false,
        logLevel: 'silent',
        banner: { js: `var __toolwrightMeta = /* @__PURE__ */ __toolwrightMetaOf(${JSON.stringify(meta)});` },
        define: {
          ...Object.fromEntries(Object.entries(place).map(([name, value]) => [name, JSON.stringify(value)])),
          'import.meta': '__toolwrightMeta',
        },
      });
      return { contents: outputFiles[0]?.text, loader: 'js' };
    });
  },
};
