// The libraries that a gateway loads late or never. Compressed, they take a third of the room, and cost a start no parsing.
import { brotliCompressSync, constants } from 'node:zlib';
import { build, type Metafile, type Plugin } from 'esbuild';
import { packageRoot } from '../../package-files.js';

const NAME = 'toolwright-packed-libraries';
const SDK = '@modelcontextprotocol/server';

/** The files that went into the packs are added to `inputs`. */
export function packedLibraries(inputs: Metafile['inputs'][]): Plugin {
  return {
    name: NAME,
    setup(bundler) {
      const filter = /^(undici|pg|prom-client|@modelcontextprotocol\/server(\/stdio)?)$/;
      // The SDK's two entry points share their classes, so they share a pack.
      bundler.onResolve({ filter }, ({ path }) => ({ path: path.replace('/stdio', ''), namespace: 'packed' }));
      bundler.onLoad({ filter: /./, namespace: 'packed' }, async ({ path }) => {
        const contents =
          path === SDK
            ? `export * from '${SDK}'; export * from '${SDK}/stdio';`
            : `module.exports = require('${path}');`;
        const { outputFiles, metafile } = await build({
          ...bundler.initialOptions,
          entryPoints: undefined,
          stdin: { contents, resolveDir: packageRoot },
          plugins: bundler.initialOptions.plugins?.filter(({ name }) => name !== NAME),
          metafile: true,
          write: false,
        });
        inputs.push(metafile.inputs);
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
}
