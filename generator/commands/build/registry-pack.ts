// V8 scans a bundle's object literals twice before it builds them, which is most of the start of a gateway with
// megabytes of schemas. As compressed JSON, the same data is a short string, and what tools share is parsed once.
import { runInNewContext } from 'node:vm';
import { remember } from '../../helpers.js';
import { embedded } from './own-code.js';
import { packOf } from './validator-packs.js';

const WORTH_PACKING = 500_000;
// As templates/registry-tool.hbs writes them. Users' text never starts a line, since `literal` escapes line breaks.
const TOOL = /^const \w+: RegistryTool = \{\n(?: {2}.*\n)+\};$/gm;
const DATA =
  /^( {2}(?:description: |\w+Schema: |annotations: |provider: (?=\{\s+kind: 'http')))(\{\n(?: {4}.*\n)+ {2}\}|\S.*),$/gm;

/** The generated registry with the same values, and each line where it was. Undefined for a small one. */
export function packedRegistry(registry: string): string | undefined {
  if (registry.length < WORTH_PACKING) return undefined;
  const literals = new Map<string, number>();
  const packLiteral = (_whole: string, key: string, literal: string): string =>
    `${key}$packed[${remember(literals, literal, () => literals.size)}]${literal.replace(/[^\n]+/g, '')},`;
  const code = registry.replace(TOOL, (tool) => tool.replace(DATA, packLiteral));
  const pack = packOf(runInNewContext(`[${[...literals.keys()].join()}]`));
  return `import { unpackJson } from ${JSON.stringify(embedded('unpack'))}; const $packed = unpackJson('${pack}'); ${code}`;
}
