// Works out what must happen to each part of a value: which `null`s go, which defaults come, and what is pruned.
import { getOwn, isObject, type Json, type JsonObject } from '../../../runtime/shared/json.js';
import { remember } from '../../helpers.js';
import { itemSchema, listAt, mapAt } from '../../schema/accessors.js';
import { matchesPattern } from '../../schema/match-pattern.js';
import { declaredKeys, defaultOf, type Facts, type Parts, requiredKeys, unionsOf } from './facts.js';

/** `nulls` is for a library's schema, which fills in its own defaults. */
export type Job = 'prepare' | 'nulls' | 'prune';

/** What happens to one member of an object. */
export interface Member {
  readonly shape?: Shape;
  readonly isPruned?: boolean;
  readonly dropsNull?: boolean;
  readonly fallback?: Json;
}

/** What happens to a value: it depends on the branch of a union, or else on each member. */
export interface Shape {
  isReferenced?: boolean;
  choice?: {
    readonly owner: JsonObject;
    readonly union: Json[];
    readonly branches: (Shape | undefined)[];
    readonly outer?: Shape;
  };
  properties?: ReadonlyMap<string, Member>;
  patterns?: ReadonlyMap<string, Member>;
  /** For a key that matches several patterns. */
  overlap?: Member;
  others?: Member;
  /** One for each leading item, and the last for all the rest. */
  items?: (Shape | undefined)[];
}

/** The schemas for one value: those that surely apply, and those that may, whose properties only count as declared. */
interface Scope {
  readonly sure: Parts;
  readonly maybe: Parts;
  /** The unions in `sure` whose branch is already among its parts. */
  readonly decided: readonly Json[][];
}

/** Unions side by side multiply. Past this many combinations, the later ones are only read for what they declare. */
const MAX_COMBINATIONS = 256;
const MAX_SHAPES = 100_000;

const STRUCTURE = [
  'properties',
  'patternProperties',
  'additionalProperties',
  'unevaluatedProperties',
  'items',
  'prefixItems',
  'if',
  'dependentSchemas',
];

/** The root's shape comes first. A shape is missing from the list if it would change nothing. */
export function planShapes(root: JsonObject, job: Job, facts: Facts): Shape[] {
  return new Planner(job, facts).plan(root);
}

class Planner {
  readonly #ids = new Map<object, number>();
  readonly #shapes = new Map<string, [Shape, Scope]>();
  readonly #structured = new Map<Json, boolean>();

  constructor(
    private readonly job: Job,
    private readonly facts: Facts,
  ) {}

  plan(root: JsonObject): Shape[] {
    this.#shapeOf([root], []);
    const users = new Map<Shape, Shape[]>();
    const needed = new Set<Shape>();
    // The loop also sees the shapes that it adds.
    for (const [shape, scope] of this.#shapes.values()) {
      if (this.#shapes.size > MAX_SHAPES) throw new Error('its unions and references combine in too many ways');
      Object.assign(shape, this.#choose(scope) ?? this.#members(scope));
      const { choice, properties = [], patterns = [], overlap = {}, others = {}, items = [] } = shape;
      const members = [...[...properties, ...patterns].map(([, member]) => member), overlap, others];
      if (members.some(({ isPruned, dropsNull, fallback }) => isPruned || dropsNull || fallback !== undefined))
        needed.add(shape);
      for (const inner of [
        ...members.map((member) => member.shape),
        ...items,
        ...(choice?.branches ?? []),
        choice?.outer,
      ]) {
        if (inner) remember(users, inner, () => []).push(shape);
      }
    }
    for (const shape of needed) for (const user of users.get(shape) ?? []) needed.add(user);
    return Array.from(this.#shapes.values(), ([shape]) => shape).filter((shape) => needed.has(shape));
  }

  #shapeOf(schemas: readonly Json[], possible: readonly Json[], decided: readonly Json[][] = []): Shape | undefined {
    const parts = [this.facts.partsOf(schemas), this.job === 'prune' ? this.#withAlternatives(possible) : []];
    if (!parts.flat().some((part) => this.#hasStructure(part))) return undefined;
    // Without the parts that only point elsewhere, all references to one target share its shape.
    const [sure = [], maybe = []] = parts.map((list) =>
      list.filter(
        (part) => this.#hasStructure(part) || part.required || part.dependentRequired || unionsOf(part).length > 0,
      ),
    );
    const idsOf = (objects: readonly object[]): number[] =>
      objects.map((object) => remember(this.#ids, object, () => this.#ids.size)).sort();
    const key = [sure, maybe, decided].map(idsOf).join(' ');
    const [shape] = remember(this.#shapes, key, (): [Shape, Scope] => [{}, { sure, maybe, decided }]);
    shape.isReferenced ||= parts.flat().some((part) => part.$ref !== undefined);
    return shape;
  }

  #hasStructure(part: JsonObject): boolean {
    return remember(
      this.#structured,
      part,
      () =>
        STRUCTURE.some((keyword) => part[keyword] !== undefined) ||
        unionsOf(part).some((union) => this.#matters(union)),
    );
  }

  #matters(union: readonly Json[]): boolean {
    return this.facts.partsOf(union).some((part) => this.#hasStructure(part));
  }

  /** The schemas, with every branch and conditional part that could apply to the same value. */
  #withAlternatives(schemas: readonly (Json | undefined)[]): Parts {
    const parts = new Set(this.facts.partsOf(schemas));
    for (const part of parts) {
      for (const inner of this.facts.partsOf([...unionsOf(part).flat(), ...conditionalsOf(part)])) parts.add(inner);
    }
    return [...parts];
  }

  #choose({ sure, maybe, decided }: Scope): Shape | undefined {
    const open = sure.flatMap((owner) =>
      unionsOf(owner).flatMap((union) => (decided.includes(union) || !this.#matters(union) ? [] : [{ owner, union }])),
    );
    const [first] = open;
    if (!first) return undefined;
    let combinations = 1;
    const skipped = open
      .map(({ union }) => union)
      .filter((union, index) => {
        combinations *= union.length;
        return index > 0 && combinations > MAX_COMBINATIONS;
      });
    const within = (...branch: Json[]): Shape | undefined =>
      this.#shapeOf([...sure, ...branch], [...maybe, ...skipped.flat()], [...decided, first.union, ...skipped]);
    const outer = this.job === 'prune' ? undefined : within();
    return { choice: { ...first, branches: first.union.map((branch) => within(branch)), outer } };
  }

  #members({ sure, maybe: given }: Scope): Shape {
    const isPruning = this.job === 'prune';
    const undecided = sure.flatMap(unionsOf).filter((union) => !this.#matters(union));
    const maybe = isPruning
      ? this.#withAlternatives([...given, ...undecided.flat(), ...sure.flatMap(conditionalsOf)])
      : [];
    const all = [...sure, ...maybe];
    const declared = declaredKeys(all);
    const isClosed = isPruning && (declared.length > 0 || all.some((part) => part.additionalProperties === false));
    const required = new Set(requiredKeys(all));
    const named = isClosed ? new Set([...required, ...this.#testedKeys(all)]) : new Set<string>();

    const memberOf = (key: string | undefined, matches: (pattern: string) => boolean, isSure = true): Member => {
      const [own, possible] = [sure, maybe].map((parts) => memberSchemas(parts, key, matches)) as [Json[], Json[]];
      const shape = isSure ? this.#shapeOf(own, possible) : this.#shapeOf([], [...own, ...possible]);
      if (isPruning) {
        // A key that a closed object forbids cannot be saved by a part that only may apply.
        const isForbidden = sure.some((part) => part.additionalProperties === false) && !required.has(key as string);
        const isWanted = !isForbidden && (possible.some(Boolean) || named.has(key as string));
        return { shape, isPruned: isClosed && !own.some(Boolean) && !isWanted };
      }
      if (key === undefined) return { shape };
      const admitsNull = own.every((schema) => this.facts.admitsNull(schema));
      const fallback = this.job === 'prepare' ? defaultOf(this.facts.partsOf(own)) : undefined;
      // Schemas in the wild say `default: null` of a string to mean that it has none.
      return {
        shape,
        dropsNull: !admitsNull && !required.has(key),
        fallback: fallback === null && !admitsNull ? undefined : fallback,
      };
    };
    const patterns = [...new Set(all.flatMap((part) => Object.keys(mapAt(part, 'patternProperties'))))];
    const leading = Math.max(0, ...all.map((part) => listAt(part, 'prefixItems').length));
    const itemsAt = (parts: Parts, index: number): Json[] =>
      parts.map((part) => itemSchema(part, index)).filter(isObject);
    return {
      properties: new Map(
        [...new Set([...declared, ...named])].map((key) => [
          key,
          memberOf(key, (pattern) => !!matchesPattern(pattern, key)),
        ]),
      ),
      patterns: new Map(patterns.map((pattern) => [pattern, memberOf(undefined, (each) => each === pattern)])),
      overlap: patterns.length > 1 ? memberOf(undefined, () => true, false) : undefined,
      others: memberOf(undefined, () => false),
      items: Array.from({ length: leading + 1 }, (_, index) =>
        this.#shapeOf(itemsAt(sure, index), itemsAt(maybe, index)),
      ),
    };
  }

  /** The keys that a condition reads or asks for. Removing one would change what the rest of the schema demands. */
  #testedKeys(parts: Parts): string[] {
    const conditions = this.#withAlternatives(parts.map((part) => part.if));
    const dependencies = parts.flatMap((part) => Object.values(mapAt(part, 'dependentRequired')).flat() as string[]);
    return [...declaredKeys(conditions), ...requiredKeys(conditions), ...dependencies];
  }
}

function conditionalsOf(part: JsonObject): (Json | undefined)[] {
  return [part.then, part.else, ...Object.values(mapAt(part, 'dependentSchemas'))];
}

/** The schemas for a property: one with this key, or with none, one that is declared by no name. */
function memberSchemas(parts: Parts, key: string | undefined, matches: (pattern: string) => boolean): Json[] {
  const found = parts.flatMap((part) => {
    const declared = key === undefined ? undefined : getOwn(mapAt(part, 'properties'), key);
    const matched = Object.entries(mapAt(part, 'patternProperties')).flatMap(([pattern, schema]) =>
      matches(pattern) ? [schema] : [],
    );
    const own = declared === undefined ? matched : [declared, ...matched];
    return own.length === 0 && part.additionalProperties ? [part.additionalProperties] : own;
  });
  return found.length > 0 ? found : parts.flatMap((part) => part.unevaluatedProperties || []);
}
