// undici is half a megabyte, and is loaded only behind a proxy. A package that is downloaded for each user keeps it compressed.
import { brotliCompressSync, constants } from 'node:zlib';
import { build, type Plugin } from 'esbuild';
import { requireDependency } from '../../package-files.js';

export const packedUndici: Plugin = {
  name: 'toolwright-packed-undici',
  setup(bundler) {
    bundler.onResolve({ filter: /^undici$/ }, ({ path }) => ({ path, namespace: 'packed' }));
    bundler.onLoad({ filter: /./, namespace: 'packed' }, async ({ path }) => {
      const { outputFiles } = await build({
        ...bundler.initialOptions,
        entryPoints: [requireDependency.resolve(path)],
        plugins: [],
        write: false,
      });
      const pack = brotliCompressSync(outputFiles[0]?.contents ?? '', {
        params: { [constants.BROTLI_PARAM_QUALITY]: 6 },
      });
      return {
        contents: `const code = require('node:zlib').brotliDecompressSync(Buffer.from('${pack.toString('base64')}', 'base64'));
require('node:vm').compileFunction(String(code), ['module', 'exports', 'require'], { filename: 'undici' })(module, exports, require);`,
      };
    });
  },
};
