import type { Entry } from '../model/entry.js';
import { shortHash } from '../model/names.js';

/** Every name that generated code has for one entry. */
export interface Names {
  /** Goes in front of `Input`, `Output` and `Arguments`, so no type can shadow a global. */
  readonly stem: string;
  readonly identifier: string;
  readonly validatorFile: string;
  readonly assetFile: string;
}

/** The one allocator of identifiers. */
export function allocateNames(entries: readonly Entry[]): Names[] {
  // `ToolInput` and `ToolOutput` are the file's own helpers.
  const uses = new Map([['Tool', 1]]);
  return entries.map(({ kind, wireName }) => {
    const joined = wireName.replace(/(?:[_.-]+|^)([a-z\d]?)/gi, (_, first: string) => first.toUpperCase());
    const words = /^[A-Z]/.test(joined) ? joined : `T${joined}`;
    const count = (uses.get(words) ?? 0) + 1;
    uses.set(words, count);
    const stem = count > 1 ? `${words}_${count}` : words;
    return {
      stem,
      identifier: `${stem.charAt(0).toLowerCase()}${stem.slice(1)}${kind.charAt(0).toUpperCase()}${kind.slice(1)}`,
      validatorFile: `validators/${portableFileName(wireName)}.mjs`,
      assetFile: `assets/${portableFileName(wireName)}.mjs`,
    };
  });
}

/** Some disks ignore case, Windows keeps a few names for devices, and a dot could hide the file or end such a name. */
function portableFileName(wireName: string): string {
  if (!/[A-Z.-]|^(con|prn|aux|nul|com\d|lpt\d)$/.test(wireName)) return wireName;
  return `${wireName.replace(/[.-]/g, '_')}-${shortHash(wireName)}`;
}
