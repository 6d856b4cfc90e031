import { compileFunction } from 'node:vm';
import { brotliDecompressSync } from 'node:zlib';
import type { ValidatorsLoader } from '../../../../runtime/shared/registry.js';

/** A pack's text is ASCII. */
function unpackJson(pack: string): unknown {
  return JSON.parse(brotliDecompressSync(Buffer.from(pack, 'base64')).toString('latin1'));
}

/** The data of each tool. In the pack, a tool's member is an index into a list of values. */
export function unpackTools(pack: string): Record<string, unknown>[] {
  const [values, tools] = unpackJson(pack) as [unknown[], Record<string, unknown>[]];
  for (const tool of tools) for (const key of Object.keys(tool)) tool[key] = values[tool[key] as number];
  return tools;
}

/** Loads one of the validators in a pack. Not as a `data:` module, whose length Bun limits. */
export function unpack(pack: string, index: number): ValidatorsLoader {
  return async () => {
    const body = (unpackJson(pack) as string[])[index] as string;
    return { default: compileFunction(body, [], { filename: 'validator' })() };
  };
}
