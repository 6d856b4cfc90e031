// The build step after `tsc`. Node takes a millisecond to load a module and a build needs 300, so the bin gets a copy
// of the compiler in a few files. They still load on first use. The runtime stays shared with the code that imports it.
import { readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';
import { packageRoot } from '../package-files.js';
import { isInside, portablePath } from '../source/paths.js';

const folder = join(packageRoot, 'lib/generator/cli');
const CHUNK = 'part';

const sharedRuntime: Plugin = {
  name: 'shared-runtime',
  setup(bundler) {
    bundler.onResolve({ filter: /^#/ }, () => ({ external: true }));
    bundler.onResolve({ filter: /\/runtime\// }, ({ path, resolveDir }) => {
      const file = resolve(resolveDir, path);
      const isOurs = path.startsWith('.') && isInside(join(packageRoot, 'lib/runtime'), file);
      return isOurs ? { path: portablePath(folder, file), external: true } : undefined;
    });
  },
};

for (const name of readdirSync(folder)) if (name.startsWith(`${CHUNK}-`)) rmSync(join(folder, name));
await build({
  entryPoints: [join(folder, 'main.js')],
  absWorkingDir: packageRoot,
  outdir: folder,
  allowOverwrite: true,
  chunkNames: `${CHUNK}-[hash]`,
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  tsconfigRaw: {},
  plugins: [sharedRuntime],
});
