import { isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { mergeMembers, placeOf, setMember } from '../model/places.js';

export type Dialect = 'draft-04' | 'draft-07' | '2020-12';

/** Undefined for a `$schema` that names no known draft. Draft 6 and 2019-09 need no lifting that draft 7 does not. */
export function dialectOf(declared: Json | undefined): Dialect | undefined {
  if (typeof declared !== 'string') return '2020-12';
  const draft = /^https?:\/\/json-schema\.org\/(?:(draft-0[467]|draft\/2019-09|draft\/2020-12)\/)?schema#?$/.exec(
    declared,
  );
  if (!draft) return undefined;
  return draft[1] === 'draft-04' ? 'draft-04' : draft[1] === 'draft/2020-12' ? '2020-12' : 'draft-07';
}

/** One node of an older draft, in 2020-12's words. Its subschemas are left as they are. */
export function lift(node: JsonObject, dialect: Dialect): JsonObject {
  if (dialect === '2020-12') return node;
  const lifted = mergeMembers(node);
  const rename = (from: string, to: string): void => {
    const value = lifted[from];
    if (value !== undefined) setMember(lifted, to, value, placeOf(node, from));
    delete lifted[from];
  };
  if (Array.isArray(node.items)) {
    rename('items', 'prefixItems');
    rename('additionalItems', 'items');
    if (node.items.length === 0) delete lifted.prefixItems;
  }
  delete lifted.additionalItems;
  if (isObject(node.dependencies)) {
    for (const [name, value] of Object.entries(node.dependencies)) {
      const keyword = Array.isArray(value) ? 'dependentRequired' : 'dependentSchemas';
      const group = isObject(lifted[keyword]) ? mergeMembers(lifted[keyword]) : {};
      setMember(group, name, value, placeOf(node.dependencies, name));
      setMember(lifted, keyword, group, placeOf(node, 'dependencies'));
    }
    delete lifted.dependencies;
  }
  if (dialect === 'draft-04') {
    delete lifted.id;
    for (const [flag, bound] of [
      ['exclusiveMinimum', 'minimum'],
      ['exclusiveMaximum', 'maximum'],
    ] as const) {
      if (typeof node[flag] !== 'boolean') continue;
      delete lifted[flag];
      if (node[flag]) rename(bound, flag);
    }
  }
  return lifted;
}
