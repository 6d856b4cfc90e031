// Most gateways never load these two: undici is for proxies, and pg for PostgreSQL. Compressed, they take a third of
// the room, and cost a start no parsing.
import { brotliCompressSync, constants } from 'node:zlib';
import { build, type Plugin } from 'esbuild';
import { requireDependency } from '../../package-files.js';

export const packedLibraries: Plugin = {
  name: 'toolwright-packed-libraries',
  setup(bundler) {
    bundler.onResolve({ filter: /^(undici|pg)$/ }, ({ path }) => ({ path, namespace: 'packed' }));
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
require('node:vm').compileFunction(String(code), ['module', 'exports', 'require'], { filename: '${path}' })(module, exports, require);`,
      };
    });
  },
};
