import type { Json, JsonObject } from '../../../../runtime/shared/json.js';
import { mergeMembers } from '../../../model/places.js';

const isBare = (schema: JsonObject, ...keywords: string[]): boolean =>
  typeof schema.type === 'string' && Object.keys(schema).every((key) => key === 'type' || keywords.includes(key));

/** The union of schemas in its plainest form: models and their APIs do best with `enum` and an inline `type`. */
export function unionOf(members: readonly JsonObject[]): JsonObject {
  const branches: JsonObject[] = [];
  const literals = new Map<Json, Json[]>();
  for (const member of new Map(members.map((schema) => [JSON.stringify(schema), schema])).values()) {
    if (!isBare(member, 'enum') || !member.enum) branches.push(member);
    else if (!literals.get(member.type as string)?.push(...(member.enum as Json[]))) {
      const values = [...(member.enum as Json[])];
      literals.set(member.type as string, values);
      branches.push({ type: member.type as string, enum: values });
    }
  }
  for (const branch of branches) {
    if (branch.type === 'boolean' && (branch.enum as Json[] | undefined)?.length === 2) delete branch.enum;
  }
  const [first, ...rest] = branches;
  if (!first || rest.length === 0) return first ?? { not: {} };
  const types = [...new Set(branches.map((branch) => branch.type as Json))];
  if (branches.every((branch) => isBare(branch))) return { type: types };
  const [only, ...others] = branches.filter((branch) => branch.type !== 'null');
  if (only && others.length === 0 && typeof only.type === 'string') {
    const nullable = Object.assign(mergeMembers(only), { type: [only.type, 'null'] });
    return Array.isArray(only.enum) ? Object.assign(nullable, { enum: [...only.enum, null] }) : nullable;
  }
  return types.length === 1 && first.type === 'object' ? { type: 'object', anyOf: branches } : { anyOf: branches };
}

/** Closes a tuple by its length, because OpenAI needs `items` and the older SDK client misreads `items: false`. */
export function closeTuple(tuple: JsonObject): JsonObject {
  const elements = tuple.prefixItems as JsonObject[];
  if (elements.length === 0) delete tuple.prefixItems;
  const copies = structuredClone(elements);
  return Object.assign(tuple, { items: copies.length > 0 ? unionOf(copies) : {}, maxItems: elements.length });
}
