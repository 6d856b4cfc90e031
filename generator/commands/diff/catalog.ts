import { readFile } from 'node:fs/promises';
import { Ajv2020, type ValidateFunction } from 'ajv/dist/2020.js';
import { messageOf, UsageError } from '../../../runtime/shared/errors.js';
import { isDeeperThan, isObject, type JsonObject } from '../../../runtime/shared/json.js';
import type { CatalogEntry, Comparison } from '../../compare/entry-changes.js';
import { makeVisible } from '../../diagnostics/invisible.js';
import { promptComparison } from '../../kinds/prompt/diff.js';
import { resourceComparison } from '../../kinds/resource/diff.js';
import { toolComparison } from '../../kinds/tool/diff.js';
import type { Kind } from '../../model/definition.js';
import { MAX_NESTING } from '../../model/limits.js';

const FORMAT = 1;
// A schema level takes two levels of data, and data under `default` may nest as deeply again.
const MAX_DEPTH = MAX_NESTING * 4;

export const COMPARISONS: Readonly<Record<Kind, Comparison>> = {
  tool: toolComparison,
  resource: resourceComparison,
  prompt: promptComparison,
};

let validate: ValidateFunction | undefined;

export async function readCatalog(file: string): Promise<unknown> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new UsageError(`Cannot read the catalog ${file}: ${messageOf(error)}.`);
  });
  const text = new TextDecoder().decode(bytes);
  if (text.trim() === '') throw notACatalog(file, 'it is empty');
  // Windows PowerShell writes UTF-16 for `git show … > old.json`.
  if (text.includes('\0')) throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw notACatalog(file, `it is not JSON (${messageOf(error)})`);
  }
  return asCatalog(value, file);
}

/** Refuses anything but a catalog of a format that this release knows. `name` says which one it is. */
export function asCatalog(value: unknown, name: string): JsonObject {
  if (!isObject(value) || !Number.isInteger(value.format) || (value.format as number) < 1) {
    throw notACatalog(name, 'it has no `format` number');
  }
  if ((value.format as number) > FORMAT) {
    throw new UsageError(
      `${name} has format ${value.format}, and this release reads catalogs up to format ${FORMAT}. Upgrade Toolwright.`,
    );
  }
  if (isDeeperThan(value, MAX_DEPTH))
    throw notACatalog(name, `it is past the limit of ${MAX_NESTING} levels of nesting`);
  const kinds = Object.values(COMPARISONS);
  const lists = kinds.map(({ list, schema }) => [list, { type: 'array', items: schema }]);
  validate ??= new Ajv2020({ validateFormats: false }).compile({
    type: 'object',
    required: ['tools'],
    properties: { deliveryKey: { type: 'string' }, ...Object.fromEntries(lists) },
  });
  if (!validate(value)) {
    const [error] = validate.errors ?? [];
    throw notACatalog(name, `${error?.instancePath || 'it'} ${error?.message}`);
  }
  const paths = new Set<string>();
  for (const { path } of kinds.flatMap((kind) => entriesIn(value, kind))) {
    if (paths.has(path)) throw notACatalog(name, `it lists \`${path}\` twice`);
    paths.add(path);
  }
  return value;
}

export function entriesIn(catalog: JsonObject, { list }: Comparison): CatalogEntry[] {
  return (catalog[list] ?? []) as CatalogEntry[];
}

function notACatalog(name: string, reason: string): UsageError {
  const advice = 'Give the catalog.json that `toolwright generate` writes.';
  return new UsageError(`${name} is not a catalog: ${makeVisible(reason)}. ${advice}`);
}
