import { brotliDecompressSync } from 'node:zlib';
import type { ValidatorsLoader } from '../../../../runtime/shared/registry.js';

function unpackJson(pack: string): unknown {
  return JSON.parse(brotliDecompressSync(Buffer.from(pack, 'base64')).toString());
}

/** The data of each tool. In the pack, a tool's member is an index into a list of values. */
export function unpackTools(pack: string): Record<string, unknown>[] {
  const [values, tools] = unpackJson(pack) as [unknown[], Record<string, unknown>[]];
  for (const tool of tools) for (const key of Object.keys(tool)) tool[key] = values[tool[key] as number];
  return tools;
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
