import { brotliDecompressSync } from 'node:zlib';
import type { ValidatorsLoader } from '../../../../runtime/shared/registry.js';

export function unpackJson(pack: string): unknown {
  return JSON.parse(brotliDecompressSync(Buffer.from(pack, 'base64')).toString());
}

/** Loads one of the validator modules in a pack. */
export function unpack(pack: string, index: number): ValidatorsLoader {
  return () => {
    const modules = unpackJson(pack) as string[];
    // Without a name, a stack trace would quote the whole module.
    const source = Buffer.from(`${modules[index]}\n//# sourceURL=validator`).toString('base64');
    return import(`data:text/javascript;base64,${source}`);
  };
}
