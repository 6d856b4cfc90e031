// V8 scans a bundle's object literals twice before it builds them, which is most of the start of a gateway with many
// tools. As compressed JSON, the same data is a short string, and a value that tools share is parsed once.
import { runInNewContext } from 'node:vm';
import { remember } from '../../helpers.js';
import { embedded } from './own-code.js';
import { packOf } from './validator-packs.js';

/** In characters, which is about 30 tools. */
const WORTH_PACKING = 40_000;
// As templates/registry-tool.hbs writes them. Users' text never starts a line, since `literal` escapes line breaks.
const TOOL_DATA =
  /(?<=^const \w+: RegistryTool = \{\n)(?: {2}.*\n)+?(?= {2}provider: \{\n {4}kind: 'handler',\n| {2}validators: )/gm;
const MEMBER = /^ {2}(\w+): (.*(?:\n {2}\W.*)*),$/gm;

/** The generated registry with the same values, and each line where it was. */
export function packedRegistry(registry: string): string {
  if (registry.length < WORTH_PACKING) return registry;
  const literals = new Map<string, number>();
  const tools: Record<string, number>[] = [];
  const code = registry.replace(TOOL_DATA, (data) => {
    const members = Array.from(data.matchAll(MEMBER), ([, key, literal]) => [
      key,
      remember(literals, literal as string, () => literals.size),
    ]);
    return `...$packed[${tools.push(Object.fromEntries(members)) - 1}],${data.replace(/[^\n]+/g, '')}`;
  });
  const pack = packOf([runInNewContext(`[${[...literals.keys()].join()}]`), tools]);
  return `import { unpackTools } from ${JSON.stringify(embedded('unpack'))}; const $packed = unpackTools('${pack}'); ${code}`;
}
