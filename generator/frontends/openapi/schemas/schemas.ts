// Reads a document's schemas one level at a time, with references followed and `allOf` merged.

import { isObject, type Json, type JsonObject } from '../../../../runtime/shared/json.js';
import { remember } from '../../../helpers.js';
import { mergeMembers, type Place, placeOf } from '../../../model/places.js';
import { listAt, mapAt } from '../../../schema/accessors.js';
import { type Document, Unsupported } from '../document.js';
import { mergeValues, type Values } from './keywords.js';
import { Unions } from './unions.js';

/** Schemas as they were written, which all apply to one value. */
type All = readonly Json[];

export interface Property {
  readonly name: string;
  readonly schemas: All;
  readonly place?: Place;
}

export interface SchemaNode extends Values {
  /** The same for nodes that differ only in how they are described. */
  readonly identity: string;
  /** That of the first reference which leads to it. */
  readonly name?: string;
  readonly parts: readonly JsonObject[];
  readonly properties: ReadonlyMap<string, Property>;
  readonly required: ReadonlySet<string>;
  readonly others?: All | false;
  readonly patterns: ReadonlyMap<string, Property>;
  readonly items?: All;
  readonly leadingItems: All;
  /** A value meets one branch of each. */
  readonly unions: readonly (readonly All[])[];
}

const MAX_PARTS = 500;
const ANNOTATION = /^(description|title|examples?|default|deprecated|readOnly|writeOnly|\$ref|allOf|x-(?!nullable).*)$/;
/** Before 3.1, whatever stands beside a `$ref` has no effect. These are meant to, and do no harm. */
const KEPT_BESIDE_REFERENCE = /^(description|deprecated|readOnly|writeOnly|(x-)?nullable)$/;

export class Schemas {
  readonly #ids = new WeakMap<object, number>();
  readonly #nodes = new Map<string, SchemaNode>();
  readonly #siblings = new WeakMap<JsonObject, JsonObject>();
  readonly #unions: Unions;
  #count = 0;

  constructor(readonly document: Document) {
    this.#unions = new Unions(document);
  }

  nodeOf(all: All): SchemaNode {
    const written = all.filter(isObject);
    this.document.spend(1 + written.length);
    return remember(this.#nodes, this.#keyOf(written), () => this.#merge(written));
  }

  /** The properties that a request may hold. */
  writable({ properties, required }: SchemaNode): (Property & { isRequired: boolean })[] {
    return [...properties.values()].flatMap((property) => {
      const { parts } = this.nodeOf(property.schemas);
      // Draft 3 and Swagger's form fields say `required` on the property itself.
      const isRequired =
        required.has(property.name) || property.schemas.some((it) => isObject(it) && it.required === true);
      const isLeftOut = parts.some(({ readOnly }) => readOnly === true) || property.schemas.includes(false);
      return isLeftOut ? [] : { ...property, isRequired };
    });
  }

  /** A node and every branch under it. */
  alternativesOf(root: SchemaNode): SchemaNode[] {
    const found = new Set([root]);
    for (const { unions } of found) for (const branch of unions.flat()) found.add(this.nodeOf(branch));
    return [...found];
  }

  #keyOf(objects: readonly JsonObject[]): string {
    return objects.map((object) => remember(this.#ids, object, () => this.#count++)).join();
  }

  #merge(written: readonly JsonObject[]): SchemaNode {
    const parts = this.#partsOf(written);
    const under = (keyword: string): JsonObject[] => parts.map((part) => part[keyword]).filter(isObject);
    const reference = [...written, ...parts].find(({ $ref }) => typeof $ref === 'string')?.$ref;
    const required = new Set(parts.flatMap((part) => listAt(part, 'required')).filter((it) => typeof it === 'string'));
    const properties = this.#membersOf(parts, 'properties');
    if (properties.size > 0) for (const name of required) remember(properties, name, () => ({ name, schemas: [] }));
    const unions = this.#unions.of(parts);
    const additional = parts.flatMap((part) => part.additionalProperties ?? []);
    // Strictly, a closed object shuts out what its branches add, which no document means.
    const isClosed =
      additional.includes(false) && unions.length === 0 && [...required].every((it) => properties.has(it));
    const open = additional.filter((it) => it !== false);
    const items = under('items');
    this.document.spend(parts.length + unions.flat().length);
    return {
      ...mergeValues(parts, this.document),
      identity: this.#keyOf(parts.filter((part) => !Object.keys(part).every((key) => ANNOTATION.test(key)))),
      name: typeof reference === 'string' ? reference.slice(reference.lastIndexOf('/') + 1) : undefined,
      parts,
      properties,
      required,
      others: isClosed ? false : open.length > 0 ? open : undefined,
      patterns: this.#membersOf(parts, 'patternProperties'),
      items: items.length > 0 ? items : undefined,
      leadingItems: parts.map((part) => listAt(part, 'prefixItems')).find((list) => list.length > 0) ?? [],
      unions,
    };
  }

  /** The outermost comes first, since it has the last word on descriptions. */
  #partsOf(written: readonly JsonObject[]): JsonObject[] {
    const seen = new Set(written);
    const parts: JsonObject[] = [];
    for (const schema of seen) {
      if (seen.size > MAX_PARTS) throw new Unsupported(`one of its schemas is made of more than ${MAX_PARTS} others`);
      const isReference = typeof schema.$ref === 'string';
      const part = isReference && this.document.version !== '3.1' ? this.#siblingsOf(schema) : schema;
      parts.push(part);
      for (const value of Object.values(part)) this.document.spend(Array.isArray(value) ? 1 + value.length : 1);
      const inner = [isReference ? this.document.targetOf(schema) : null, ...listAt(part, 'allOf')];
      for (const next of inner) if (isObject(next)) seen.add(next);
    }
    return parts;
  }

  #siblingsOf(reference: JsonObject): JsonObject {
    return remember(this.#siblings, reference, () => {
      const siblings = mergeMembers(reference);
      for (const key of Object.keys(siblings))
        if (key !== '$ref' && !KEPT_BESIDE_REFERENCE.test(key)) delete siblings[key];
      return siblings;
    });
  }

  #membersOf(parts: readonly JsonObject[], keyword: string): Map<string, Property> {
    const members = new Map<string, Property & { schemas: Json[] }>();
    for (const map of parts.map((part) => mapAt(part, keyword))) {
      for (const [name, schema] of Object.entries(map)) {
        this.document.spend(1);
        remember(members, name, () => ({ name, schemas: [], place: placeOf(map, name) })).schemas.push(schema);
      }
    }
    return members;
  }
}
