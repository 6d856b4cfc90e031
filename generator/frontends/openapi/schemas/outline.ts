// The outline of a response: its types and the names of its properties. Real responses stray from anything stricter,
// and the whole schema would make the tool list many times longer.

import type { JsonObject } from '../../../../runtime/shared/json.js';
import { setMember } from '../../../model/places.js';
import { mayBeLong } from './keywords.js';
import type { SchemaNode, Schemas } from './schemas.js';

const MAX_LEVELS = 5;
/** The first level may be this many times over the limit, since an outline without it says nothing. */
const FIRST_LEVEL_SLACK = 3;
const MAX_NAME_LENGTH = 200;
/** Lists and unions that lead to no property. */
const MAX_WRAPPERS = 3;

/** As many levels of objects as fit in `maxNodes`. */
export function outlineOf(schemas: Schemas, root: SchemaNode, maxNodes: number): JsonObject {
  let outline = typeOf(root);
  for (let levels = 1; levels <= MAX_LEVELS; levels++) {
    const attempt = new Outliner(schemas, levels === 1 ? maxNodes * FIRST_LEVEL_SLACK : maxNodes);
    const deeper = attempt.write(root, levels, MAX_WRAPPERS);
    if (attempt.room < 0) break;
    outline = deeper;
    if (!attempt.isCut) break;
  }
  return outline;
}

class Outliner {
  isCut = false;

  constructor(
    private readonly schemas: Schemas,
    public room: number,
  ) {}

  write(node: SchemaNode, levels: number, wrappers: number): JsonObject {
    const outline = typeOf(node);
    if (--this.room < 0) return outline;
    const wrapped = (all: SchemaNode['leadingItems']): JsonObject =>
      this.write(this.schemas.nodeOf(all), levels, wrappers - 1);
    const [branches] = node.unions;
    if (node.types?.includes('array') && node.items && node.leadingItems.length === 0 && wrappers > 0) {
      outline.items = wrapped(node.items);
    } else if (node.types?.includes('object') && node.properties.size > 0) {
      if (levels === 0) this.isCut = true;
      // An open object keeps the gateway from pruning what the outline does not name.
      else Object.assign(outline, { properties: this.#properties(node, levels - 1), additionalProperties: {} });
    } else if (branches && wrappers > 0) {
      const all = [...branches.map(wrapped), ...(node.isNullable ? [{ type: 'null' }] : [])];
      const distinct = [...new Map(all.map((it) => [JSON.stringify(it), it])).values()];
      if (distinct.every((it) => it.type ?? it.anyOf))
        return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
    }
    return outline;
  }

  #properties(node: SchemaNode, levels: number): JsonObject {
    const properties: JsonObject = {};
    for (const { name, schemas, place } of node.properties.values()) {
      if (this.room < 0) break;
      const inner = this.schemas.nodeOf(schemas);
      if (name.length > MAX_NAME_LENGTH || inner.parts.some(({ writeOnly }) => writeOnly === true)) continue;
      setMember(properties, name, this.write(inner, levels, MAX_WRAPPERS), place);
    }
    return properties;
  }
}

function typeOf(node: SchemaNode): JsonObject {
  const { types } = node;
  if (!types) return {};
  // The gateway gives an integer that JavaScript would round as a string.
  const all = mayBeLong(node) ? [...new Set([...types, 'string'])] : types;
  return { type: all.length === 1 ? (all[0] as string) : all };
}
