// Validators are most of a large registry's code, and much alike. As compressed text they take a small part of the
// room, and cost neither the bundler nor a starting gateway any parsing.
import { brotliCompressSync, constants } from 'node:zlib';
import { unicodeEscapes } from '../../emit/quoting.js';
import { readOutput } from '../../output/plan.js';
import { embedded } from './own-code.js';
import type { BundlePlan } from './plan.js';

/** A tool's first call unpacks this many. */
const PACK_SIZE = 25;

/** A module with the same exports as the generated validators.mjs. */
export function packedValidators({ out, validators }: BundlePlan): string {
  const lines = [`import { unpack } from ${JSON.stringify(embedded('unpack'))};`];
  for (let start = 0; start < validators.length; start += PACK_SIZE) {
    const members = validators.slice(start, start + PACK_SIZE);
    // As templates/validator.hbs writes it, a module has one export and no imports.
    const bodies = members.map(({ validatorFile }) =>
      readOutput(out, validatorFile).replace('\nexport default ', "\n'use strict'; return "),
    );
    lines.push(
      `const pack${start} = '${packOf(bodies)}';`,
      ...members.map(
        ({ identifier }, index) => `export const ${identifier} = /* @__PURE__ */ unpack(pack${start}, ${index});`,
      ),
    );
  }
  return lines.join('\n');
}

export function packOf(value: unknown): string {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5 };
  // One character outside ASCII would make the whole text slower to decode and to parse.
  const json = JSON.stringify(value).replace(/[\u0080-\uffff]/g, unicodeEscapes);
  return brotliCompressSync(json, { params }).toString('base64');
}
