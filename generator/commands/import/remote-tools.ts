import type { Listed } from '../../../runtime/providers/remote/listing.js';
import type { Secrets } from '../../../runtime/providers/remote/secrets.js';
import { isDeeperThan, isObject, type Json, type JsonObject, valueAt } from '../../../runtime/shared/json.js';
import { isIconAddress } from '../../lower/icons.js';
import { MAX_NESTING } from '../../model/limits.js';
import { mendEmptyMaps } from '../../schema/empty-maps.js';
import { ANNOTATION_KEYWORDS, mapSubschemas } from '../../schema/walk.js';
import { compareText } from '../../source/workspace.js';
import type { Outcome } from './outcome.js';
import { mendPatterns } from './patterns.js';

/** A tool of the live server, in a manifest's words. */
export interface RemoteTool {
  readonly kind: 'tool';
  readonly name: string;
  readonly label?: string;
  readonly description: string;
  readonly readOnly: boolean;
  readonly destructive: boolean;
  readonly idempotent: boolean;
  readonly openWorld: boolean;
  readonly inputSchema: JsonObject;
  readonly outputSchema?: JsonObject;
  readonly icons?: JsonObject[];
  readonly _meta?: JsonObject;
  /** What could not be taken over. */
  readonly note?: string;
}

export interface Listing<Item> {
  /** Sorted by name, so that the server's order decides nothing. */
  readonly items: readonly Item[];
  readonly skipped: readonly Outcome[];
}

export function readTools({ tools, secrets }: Listed): Listing<RemoteTool> {
  return readListing(tools, (name, entry) => readTool(name, entry, secrets));
}

export function readListing<Item extends { readonly name: string }>(
  entries: readonly JsonObject[],
  read: (name: string, entry: JsonObject) => Item,
): Listing<Item> {
  const items = new Map<string, Item>();
  const skipped: Outcome[] = [];
  for (const entry of entries) {
    const name = typeof entry.name === 'string' ? entry.name : '';
    const skip = (note: string): void => void skipped.push({ name, status: 'skipped', note });
    if (name === '') skip('it has no name');
    else if (items.has(name)) skip('the upstream lists this name twice, and the first is used');
    else if (isDeeperThan(entry, MAX_NESTING * 2)) skip(`it is past the limit of ${MAX_NESTING} levels of nesting`);
    else items.set(name, read(name, entry));
  }
  return { items: [...items.values()].sort((left, right) => compareText(left.name, right.name)), skipped };
}

export function textIn(entry: JsonObject, secrets: Secrets, ...keys: string[]): string | undefined {
  const value = valueAt(entry, keys);
  return typeof value === 'string' && value.trim() !== '' ? secrets.redactDistinctive(value) : undefined;
}

function readTool(name: string, entry: JsonObject, secrets: Secrets): RemoteTool {
  const text = (...keys: string[]): string | undefined => textIn(entry, secrets, ...keys);
  const hint = (key: string, fallback: boolean): boolean => {
    const value = valueAt(entry, ['annotations', key]);
    return typeof value === 'boolean' ? value : fallback;
  };
  const notes = new Set<string>();
  const onDropped = (): void =>
    void notes.add('a pattern that JavaScript cannot read is left for the upstream to check');
  const schema = (value: Json | undefined): JsonObject | undefined =>
    isObject(value) ? (cleanSchema(value, secrets, onDropped) as JsonObject) : undefined;
  const isObjectResult = [valueAt(entry, ['outputSchema', 'type']) ?? 'object'].flat().includes('object');
  if (!isObjectResult) notes.add('its output schema is left out, since its result is not an object');
  const label = text('title') ?? text('annotations', 'title');
  const readOnly = hint('readOnlyHint', false);
  return {
    kind: 'tool',
    name,
    label,
    // MCP makes it optional, and some model APIs do not.
    description: text('description') ?? label ?? `Calls ${JSON.stringify(name)}.`,
    readOnly,
    destructive: hint('destructiveHint', !readOnly),
    idempotent: hint('idempotentHint', false),
    openWorld: hint('openWorldHint', true),
    inputSchema: schema(entry.inputSchema) ?? { type: 'object' },
    outputSchema: isObjectResult ? schema(entry.outputSchema) : undefined,
    icons: readIcons(entry.icons, secrets),
    _meta: readMeta(entry._meta, secrets),
    note: [...notes].join('; ') || undefined,
  };
}

/** Those that a client could load, without a credential. */
export function readIcons(listed: Json | undefined, secrets: Secrets): JsonObject[] | undefined {
  const icons = (Array.isArray(listed) ? listed : []).filter(isObject).flatMap(({ src, mimeType, sizes, theme }) => {
    if (typeof src !== 'string' || !isIconAddress(src) || secrets.redactDistinctive(src) !== src) return [];
    const texts = [sizes].flat().filter((size) => typeof size === 'string');
    return {
      src,
      ...(typeof mimeType === 'string' && { mimeType }),
      ...(texts.length > 0 && { sizes: texts }),
      ...((theme === 'light' || theme === 'dark') && { theme }),
    };
  });
  return icons.length > 0 ? icons : undefined;
}

export function readMeta(meta: Json | undefined, secrets: Secrets): JsonObject | undefined {
  if (!isObject(meta) || Object.keys(meta).length === 0) return undefined;
  return JSON.parse(
    JSON.stringify(meta, (_, value) => (typeof value === 'string' ? secrets.redactDistinctive(value) : value)),
  );
}

/** Mends PHP's `[]` for `{}` and other languages' patterns, and takes out credentials, since manifests get committed. */
function cleanSchema(schema: Json, secrets: Secrets, onDropped: () => void): Json {
  const clean = (subschema: Json): Json => cleanSchema(subschema, secrets, onDropped);
  if (Array.isArray(schema)) return schema.length === 0 ? {} : schema.map(clean);
  if (!isObject(schema)) return schema;
  const members = Object.entries(mapSubschemas(schema, clean)).flatMap(([keyword, value]): [string, Json][] => {
    if (!ANNOTATION_KEYWORDS.has(keyword)) return [[keyword, value]];
    if (typeof value === 'string' && keyword !== 'default') return [[keyword, secrets.redactDistinctive(value)]];
    // Without its `default`, the upstream still fills in its own.
    const json = JSON.stringify(value);
    return secrets.redactDistinctive(json) === json ? [[keyword, value]] : [];
  });
  return mendPatterns(mendEmptyMaps(Object.fromEntries(members)), onDropped);
}
