import { canonicalJson, type Json, type JsonObject } from '../../runtime/shared/json.js';
import type { RegistryArgument } from '../../runtime/shared/registry-kinds.js';
import { change, type EntryChange } from '../compare/change.js';
import { type CatalogEntry, permissionChanges, textChanges } from '../compare/entry-changes.js';
import { schemaChanges } from '../compare/schema-changes.js';
import type { Kind } from '../model/definition.js';

export type CommonCatalogEntry = CatalogEntry & {
  readonly arguments: readonly RegistryArgument[];
  readonly inputSchema?: JsonObject;
  readonly icons?: Json;
  readonly _meta?: Json;
};

const text = { type: 'string' };
const texts = { type: 'array', items: text };

export const COMMON_ENTRY = {
  type: 'object',
  required: ['path', 'wireName', 'description', 'arguments', 'permissions'],
  properties: {
    path: text,
    wireName: text,
    title: text,
    description: text,
    arguments: {
      type: 'array',
      items: {
        type: 'object',
        required: ['name', 'required'],
        properties: {
          name: text,
          title: text,
          description: text,
          required: { type: 'boolean' },
          choices: texts,
          default: text,
        },
      },
    },
    inputSchema: { type: 'object', $ref: 'https://json-schema.org/draft/2020-12/schema' },
    permissions: texts,
  },
};

export function commonChanges(kind: Kind, before: CommonCatalogEntry, after: CommonCatalogEntry): EntryChange[] {
  return [
    ...textChanges(kind, before, after),
    ...permissionChanges(before.permissions, after.permissions),
    ...harmlessChanges(before, after, ['icons', '_meta']),
  ];
}

export function argumentChanges(before: CommonCatalogEntry, after: CommonCatalogEntry): EntryChange[] {
  return schemaChanges(schemaOf(before), schemaOf(after), 'input');
}

export function harmlessChanges<Item>(
  before: Item,
  after: Item,
  fields: readonly (keyof Item & string)[],
): EntryChange[] {
  return fields.flatMap((field) => {
    const [old, now] = [before[field] ?? null, after[field] ?? null] as [Json, Json];
    if (canonicalJson(old) === canonicalJson(now)) return [];
    return change('compatible', 'meta-changed', field, `\`${field}\` changed.`, old, now);
  });
}

/** Where the catalog has a schema, it may leave out some of a URI's variables. */
function schemaOf({ arguments: all, inputSchema }: CommonCatalogEntry): JsonObject {
  const listed = all.map(({ name, required, choices, ...notes }) => [
    name,
    { type: 'string', ...(choices && { enum: choices }), ...notes },
  ]);
  return {
    type: 'object',
    ...inputSchema,
    additionalProperties: false,
    properties: { ...Object.fromEntries(listed), ...(inputSchema?.properties as JsonObject) },
    required: all.flatMap(({ name, required }) => (required ? name : [])),
  };
}
