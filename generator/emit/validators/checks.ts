// Splits a schema into functions. Ajv compiles each of them, and `support` joins them where there are alternatives.
import { formats } from '../../../runtime/shared/formats.js';
import { getOwn, isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { remember } from '../../helpers.js';
import { listAt, mapAt } from '../../schema/accessors.js';
import { mapSubschemas } from '../../schema/walk.js';
import { literal } from '../quoting.js';
import { compileWithAjv } from './ajv.js';
import { declaredKeys, defaultOf, type Facts, literalsOf, longestOf, type Parts, requiredKeys } from './facts.js';
import { record, type Source } from './source.js';
import { coverageOf } from './unevaluated.js';

const words = (text: string): ReadonlySet<string> => new Set(text.split(/\s+/));

/** Ajv sees no others, so it cannot act on one that 2020-12 does not know. */
const AJV_KEYWORDS = words(`type const enum format pattern minLength maxLength minimum maximum exclusiveMinimum
  exclusiveMaximum multipleOf minItems maxItems uniqueItems minProperties maxProperties required dependentRequired
  properties patternProperties additionalProperties propertyNames prefixItems items`);
const OWN_KEYWORDS = words(
  '$ref allOf anyOf oneOf not if contains dependentSchemas unevaluatedItems unevaluatedProperties',
);

export class Checks {
  /** By the `maxLength` around them, on which their code relies. */
  readonly #functions = new Map<number, Map<Json, string>>();
  readonly #references = new Map<Json, string>();

  constructor(
    readonly facts: Facts,
    private readonly source: Source,
  ) {}

  /** The name of a function that validates. `around` holds the other schemas that apply to the same value. */
  of(schema: Json, around: Parts = []): string {
    return this.#once(schema, around, () => {
      const rewritten = this.#rewrite(schema, around);
      const node = isObject(rewritten) ? rewritten : { allOf: [rewritten] };
      const [only, ...more] = listAt(node, '$checks');
      if (only && more.length === 0 && Object.keys(node).length === 1) return only as string;
      const { name, code } = compileWithAjv(node, this.source.constants);
      this.source.add(code);
      return name;
    });
  }

  /** The name of the function for a list under `anyOf` or `oneOf` in `owner`. */
  union(owner: JsonObject, branches: readonly Json[], around: Parts = []): string {
    return this.#once(branches as Json[], [...around, ...this.facts.partsOf([owner])], () => {
      const { facts } = this;
      const shared = [...around, ...facts.partsOf([owner])];
      const possible = branches.map((schema) => {
        const parts = facts.partsOf([schema]);
        return { schema, parts, types: schema === false ? [] : facts.typesOf(parts) };
      });
      const objects = possible.filter(({ types }) => types?.includes('object') ?? true).map(({ parts }) => parts);
      const tag = this.#findTag(objects);
      const described = possible.map(({ schema, parts, types }) => {
        const values = primitives(literalsOf(parts));
        const tagged = tag !== undefined && objects.includes(parts);
        const isOpen =
          objects.length > 1 &&
          parts.every((part) => part.additionalProperties === undefined && !part.patternProperties);
        const hasDefault = tagged && defaultOf(facts.declared([...parts, ...shared], tag)) !== undefined;
        const data = {
          types,
          values,
          tags: tagged ? literalsOf(facts.declared(parts, tag)) : undefined,
          needsTag: (tagged && !hasDefault && requiredKeys(parts).includes(tag)) || undefined,
          keys: isOpen && !tagged && !values ? declaredKeys([...parts, ...shared]) : undefined,
        };
        return record(data, { check: isSettledByFacts(schema) ? undefined : this.of(schema, shared) });
      });
      const expected = facts.expected(...possible.filter(({ schema }) => schema !== false).map(({ parts }) => parts));
      const list = `[\n${described.map((branch) => `  ${branch},\n`).join('')}]`;
      const isExclusive = owner.oneOf === branches || undefined;
      return this.source.declare(
        'union',
        `support.union(${record({ isExclusive, tag, expected }, { branches: list })})`,
      );
    });
  }

  #once(subject: Json, around: Parts, write: () => string): string {
    return remember(
      remember(this.#functions, longestOf(around), () => new Map()),
      subject,
      write,
    );
  }

  /** A property for which each of these branches lists its values, and not all the same ones. */
  #findTag(branches: readonly Parts[]): string | undefined {
    return declaredKeys(branches[0] ?? []).find((key) => {
      const tags = branches.map((parts) => primitives(literalsOf(this.facts.declared(parts, key))));
      return tags.every(Boolean) && new Set(tags.map((values) => JSON.stringify(values))).size > 1;
    });
  }

  #reference(target: Json): string {
    const known = this.#references.get(target);
    if (known) return known;
    const name = this.source.name('reference');
    this.#references.set(target, name);
    // Declared first, since the target may use it.
    const fillIn = this.source.reserve();
    fillIn(`const ${name} = support.rememberCheck(() => ${this.of(target)});`);
    return name;
  }

  /** Only what decides validity, in a form that Ajv reads as the specification does. */
  #rewrite(schema: Json, around: Parts): Json {
    if (!isObject(schema)) return schema;
    const plain = Object.fromEntries(Object.entries(schema).filter(([keyword]) => AJV_KEYWORDS.has(keyword)));
    const copy = mapSubschemas(plain, (inner) => this.#rewrite(inner, []));
    if (typeof copy.format === 'string' && !Object.hasOwn(formats, copy.format)) delete copy.format;
    if (schema.nullable === true && copy.type !== undefined) copy.nullable = true;
    // Ajv skips a property of this name, so it is matched as a pattern.
    const special = getOwn(mapAt(copy, 'properties'), '__proto__');
    if (special !== undefined) copy.patternProperties = { ...mapAt(copy, 'patternProperties'), '^__proto__$': special };

    const parts = [...this.facts.partsOf([schema]), ...around];
    const longest = longestOf(parts);
    if ((copy.pattern || copy.format) && longest < Infinity) copy.$longest = longest;
    if (copy.required) {
      const expected = requiredKeys([copy]).map((key) => [key, this.facts.expected(this.facts.declared(parts, key))]);
      copy.$expected = Object.fromEntries(expected);
    }
    return Object.keys(schema).some((keyword) => OWN_KEYWORDS.has(keyword)) ? this.#combine(copy, schema, parts) : copy;
  }

  /** Adds the keywords that apply other schemas to the same value, or that depend on those. */
  #combine(copy: JsonObject, schema: JsonObject, parts: Parts): JsonObject {
    const inPlace = (inner: Json): Json => this.#rewrite(inner, parts);
    const apart = (inner: Json): Json => ({ $checks: [this.of(inner)] });
    if (schema.allOf) copy.allOf = listAt(schema, 'allOf').map(inPlace);
    if (schema.dependentSchemas)
      Object.assign(copy, mapSubschemas({ dependentSchemas: schema.dependentSchemas }, inPlace));
    if (schema.not !== undefined) copy.not = apart(schema.not);
    if (schema.if !== undefined) {
      copy.if = apart(schema.if);
      for (const keyword of ['then', 'else']) copy[keyword] = inPlace(schema[keyword] ?? true);
    }

    const checks: string[] = [];
    const target = this.facts.targetOf(schema);
    if (target !== undefined) checks.push(this.#reference(target));
    for (const union of [schema.anyOf, schema.oneOf])
      if (Array.isArray(union)) checks.push(this.union(schema, union, parts));
    if (schema.contains !== undefined) {
      const bounds = [schema.minContains ?? 1, schema.maxContains].map((bound) => literal(bound)).join(', ');
      checks.push(this.source.declare('contains', `support.contains(${this.of(schema.contains)}, ${bounds})`));
    }
    for (const [kind, rest] of [
      ['array', schema.unevaluatedItems],
      ['object', schema.unevaluatedProperties],
    ] as const) {
      if (rest === undefined) continue;
      const values = [literal(kind), coverageOf(schema, kind, this), ...(rest === false ? [] : [this.of(rest)])];
      checks.push(this.source.declare('unevaluated', `support.unevaluated(${values.join(', ')})`));
    }
    return checks.length > 0 ? { ...copy, $checks: checks } : copy;
  }
}

function primitives(values: Json[] | undefined): Json[] | undefined {
  return values?.every((value) => value === null || typeof value !== 'object') ? values : undefined;
}

/** Whether a branch says no more than its type and one list of simple values, as `{ type: 'null' }` does. */
function isSettledByFacts(schema: Json): boolean {
  if (!isObject(schema)) return true;
  const [keyword, ...more] = Object.keys(schema).filter(
    (each) => each !== 'type' && (AJV_KEYWORDS.has(each) || OWN_KEYWORDS.has(each)),
  );
  if (keyword === undefined) return true;
  return more.length === 0 && (keyword === 'const' || keyword === 'enum') && !!primitives(literalsOf([schema]));
}
