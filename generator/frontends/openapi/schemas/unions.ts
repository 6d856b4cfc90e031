// The alternatives that a schema offers: its `oneOf` and `anyOf`, and the subtypes that its discriminator chooses among.

import { getOwn, isObject, type Json, type JsonObject } from '../../../../runtime/shared/json.js';
import { remember } from '../../../helpers.js';
import { listAt, mapAt } from '../../../schema/accessors.js';
import { type Document, unlessUnsupported } from '../document.js';
import { TAG_VALUES } from './keywords.js';

interface Branch {
  /** What it refers to, or else the branch itself. */
  readonly target: Json;
  readonly schemas: Json[];
}

export class Unions {
  readonly #known = new WeakMap<JsonObject, Branch[][]>();
  readonly #named: JsonObject;
  #children: Map<Json, JsonObject[]> | undefined;
  #names: Map<Json, string> | undefined;

  constructor(private readonly document: Document) {
    const { root, version } = document;
    this.#named = version === '2.0' ? mapAt(root, 'definitions') : mapAt(mapAt(root, 'components'), 'schemas');
  }

  of(parts: readonly JsonObject[]): Json[][][] {
    const present = new Set<Json>(parts);
    return parts.flatMap((part) => {
      const unions = remember(this.#known, part, () => this.#read(part));
      this.document.spend(unions.flat().length);
      // A subtype takes in its parent with `allOf`, and has then made the parent's choice.
      const open = unions.filter((branches) => !branches.some(({ target }) => target !== part && present.has(target)));
      return open.map((branches) => branches.map(({ schemas }) => schemas));
    });
  }

  #read(schema: JsonObject): Branch[][] {
    const { discriminator } = schema;
    const property = isObject(discriminator) ? discriminator.propertyName : discriminator;
    const lists = [listAt(schema, 'oneOf'), listAt(schema, 'anyOf')].filter((list) => list.length > 0);
    const unions = lists.map((list) => list.map((it): Branch => ({ target: this.#targetOf(it), schemas: [it] })));
    if (typeof property !== 'string') return unions;
    const mapped = this.#mappingOf(isObject(discriminator) ? mapAt(discriminator, 'mapping') : {});
    const tagged = ({ target, schemas }: Branch): Branch => {
      const values = mapped.get(target) ?? this.#impliedValues(target, schemas[0]);
      if (!values) return { target, schemas };
      return {
        target,
        schemas: [...schemas, { properties: { [property]: { [TAG_VALUES]: values } }, required: [property] }],
      };
    };
    if (unions.length > 0) return unions.map((branches) => branches.map(tagged));
    const subtypes = [...new Set([...this.#subtypesOf(schema), ...mapped.keys()])].filter((it) => it !== schema);
    if (subtypes.length === 0) return [];
    // The parent's own keywords stand beside the union, so its own branch is only the tag.
    return [[...subtypes.map((it) => ({ target: it, schemas: [it] })), { target: schema, schemas: [] }].map(tagged)];
  }

  #targetOf(schema: Json): Json {
    return isObject(schema) && typeof schema.$ref === 'string' ? this.document.targetOf(schema) : schema;
  }

  #mappingOf(mapping: JsonObject): Map<Json, string[]> {
    const values = new Map<Json, string[]>();
    for (const [value, name] of Object.entries(mapping)) {
      if (typeof name !== 'string') continue;
      const target = getOwn(this.#named, name) ?? unlessUnsupported(() => this.document.lookUp(mapping, value));
      if (isObject(target)) remember(values, target, () => []).push(value);
    }
    return values;
  }

  #impliedValues(target: Json, written: Json | undefined): string[] | undefined {
    if (!isObject(target)) return undefined;
    this.#names ??= new Map(Object.entries(this.#named).map(([name, schema]) => [schema, name]));
    const inReference = isObject(written)
      ? /\/([\w.-]+)$/.exec(this.document.textAt(written, '$ref')?.split('#')[1] ?? '')?.[1]
      : undefined;
    const value =
      target['x-ms-discriminator-value'] ?? target['x-discriminator-value'] ?? this.#names.get(target) ?? inReference;
    return typeof value === 'string' ? [value] : undefined;
  }

  #subtypesOf(parent: JsonObject): Set<Json> {
    if (!this.#children) {
      const children = new Map<Json, JsonObject[]>();
      for (const schema of Object.values(this.#named).filter(isObject)) {
        const parents = listAt(schema, 'allOf').map((it) => unlessUnsupported(() => this.#targetOf(it)));
        for (const each of parents.filter(isObject)) remember(children, each, () => []).push(schema);
      }
      this.#children = children;
    }
    const found = new Set<Json>([parent]);
    for (const schema of found) for (const child of this.#children.get(schema) ?? []) found.add(child);
    return found;
  }
}
