// ts-morph's copy of TypeScript and of its standard library. Loading the package in the usual way takes four times as long.
import { requireWithBytecode } from '../../own-cache.js';

// Copied, because each of the original's members is a getter.
export const ts: object = { ...requireWithBytecode('@ts-morph/common/dist/typescript.js') };

// Neither of these functions needs the package's globbing libraries.
export const { getLibFiles, matchFiles } = requireWithBytecode('@ts-morph/common', {
  './typescript': ts,
  minimatch: {},
  tinyglobby: {},
});
