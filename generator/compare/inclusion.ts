// Proves that every value of an inner schema meets an outer one, or lists the gaps in that proof. No gaps is a promise;
// a gap may be a false alarm where a union's branches cover the values only together.

import { canonicalJson, isObject, type Json, type JsonObject } from '../../runtime/shared/json.js';
import { remember } from '../helpers.js';
import { listAt } from '../schema/accessors.js';
import { isRejection, judgeValue, OPAQUE_KEYWORDS } from '../schema/judge-value.js';
import { referenceTarget } from '../schema/references.js';
import { ANNOTATION_KEYWORDS } from '../schema/walk.js';
import { type Gap, propertyAt } from './gap.js';
import { limitGaps } from './limit-gaps.js';
import { declarationOf, itemGaps, propertyGaps, type Side } from './member-gaps.js';
import { areSame } from './sameness.js';
import { areDisjoint, conjunctsOf, declaredNames, isExact, type Shape, shapesOf, TooComplex } from './shape.js';

const MAX_STEPS = 200_000;
const MAX_DEPTH = 200;
/** Keywords whose meaning is completed by others beside them. */
const COMPANIONS: Readonly<Record<string, string[]>> = {
  if: ['then', 'else'],
  contains: ['minContains', 'maxContains'],
};

export function findGaps(inner: JsonObject, outer: JsonObject, side: Side): Gap[] {
  try {
    const gaps = new Inclusion(inner, outer, side).compare([inner], outer, '');
    return [...new Map(gaps.map((gap) => [canonicalJson([gap.at, gap.keyword, gap.inner ?? null]), gap])).values()];
  } catch (error) {
    if (!(error instanceof TooComplex)) throw error;
    return [{ at: '', keyword: 'schema', inner, outer, undecided: true }];
  }
}

class Inclusion {
  readonly #ids = new Map<Json, number>();
  /** Pairs that hold, are being compared, or have had their gaps reported. This is what ends a recursive schema. */
  readonly #assumed = new Set<string>();
  readonly #assumedInOrder: string[] = [];
  readonly #outerShapes = new Map<Json, Shape[]>();
  #steps = 0;
  #depth = 0;

  constructor(
    private readonly innerRoot: JsonObject,
    private readonly outerRoot: JsonObject,
    private readonly side: Side,
  ) {}

  compare = (innerWritten: readonly Json[], outerWritten: Json, at: string): Gap[] => {
    const inner = innerWritten.map((schema) => dereferenced(schema, this.innerRoot));
    const outer = dereferenced(outerWritten, this.outerRoot);
    if (outer === true || inner.includes(false)) return [];
    if (isObject(outer) && !this.#assume(inner, outer)) return [];
    if (inner.some((schema) => this.#same(schema, outer))) return [];
    const [shapes, targets] = [shapesOf(inner, this.innerRoot), this.#shapesOf(outer)];
    const isTargeted = (shape: Shape): boolean => targets.some((target) => target.type === shape.type);
    const gaps = shapes
      .filter((shape) => !shape.values && isTargeted(shape))
      .flatMap((shape) => {
        const found = this.#fit(shape, outer, at);
        const lost = found.some((gap) => gap.at === at) ? [] : this.#lostInputs(shape, targets, at);
        return [...lost, ...(isExact(shape) ? found : found.map((gap) => ({ ...gap, undecided: true })))];
      });
    if (!shapes.every(isTargeted))
      gaps.unshift({ at, keyword: 'type', inner: typeName(shapes), outer: typeName(targets) });
    return [...gaps, ...this.#valueGaps(shapes.filter(isTargeted), outer, at)];
  };

  #assume(inner: readonly Json[], outer: JsonObject): boolean {
    const idOf = (schema: Json): number => remember(this.#ids, schema, () => this.#ids.size);
    const pair = `${[...new Set(inner.map(idOf))].sort()} in ${idOf(outer)}`;
    if (this.#assumed.has(pair)) return false;
    this.#assumed.add(pair);
    this.#assumedInOrder.push(pair);
    return true;
  }

  /** A listed value is simply tried. */
  #valueGaps(shapes: readonly Shape[], outer: Json, at: string): Gap[] {
    const values = shapes.flatMap((shape) => shape.values ?? []);
    const failures = values.map((value) => judgeValue(value, outer, this.outerRoot)).filter((it) => it !== 'valid');
    if (failures.length === 0) return [];
    const targets = this.#shapesOf(outer);
    const allowed = targets.every((target) => target.values) ? targets.flatMap((target) => target.values ?? []) : outer;
    return [{ at, keyword: 'enum', inner: values, outer: allowed, undecided: !failures.some(isRejection) }];
  }

  /** An open object still takes a property that it no longer declares, but the tool has stopped reading it. */
  #lostInputs(shape: Shape, targets: readonly Shape[], at: string): Gap[] {
    if (this.side !== 'input' || shape.type !== 'object') return [];
    const kept = declaredNames(targets.flatMap((target) => target.parts));
    // A change to a record, or to any value at all, is not about one property.
    if (!targets.some((target) => target.parts.some((part) => part.properties))) return [];
    return [...declaredNames(shape.parts)]
      .filter((name) => !kept.has(name))
      .map((name) => ({ at: propertyAt(at, name), keyword: 'properties', inner: declarationOf(shape.parts, name) }));
  }

  #fit(shape: Shape, outer: Json, at: string): Gap[] {
    if (++this.#steps > MAX_STEPS || this.#depth > MAX_DEPTH) throw new TooComplex();
    const targets = this.#shapesOf(outer).filter((target) => target.type === shape.type);
    if (targets.every((target) => target.values)) {
      const values = targets.flatMap((target) => target.values ?? []);
      return [{ at, keyword: 'enum', outer: values }];
    }
    if (!isObject(outer) || shape.parts.some((part) => this.#same(part, outer))) return [];
    this.#depth++;
    const gaps = [
      ...limitGaps(shape, outer, at),
      ...(shape.type === 'array' ? itemGaps(shape, outer, at, this.compare) : []),
      ...(shape.type === 'object' ? propertyGaps(shape, outer, at, this.side, this.compare) : []),
      ...conjunctsOf(outer, this.outerRoot).flatMap((conjunct) => this.#fit(shape, conjunct, at)),
      ...Object.keys(outer).flatMap((keyword) => this.#logicGaps(shape, outer, keyword, at)),
    ];
    this.#depth--;
    return gaps;
  }

  #logicGaps(shape: Shape, outer: JsonObject, keyword: string, at: string): Gap[] {
    const isUnion = keyword === 'anyOf' || keyword === 'oneOf';
    if (!isUnion && keyword !== 'not' && !OPAQUE_KEYWORDS.has(keyword)) return [];
    const group = (schema: JsonObject): JsonObject =>
      Object.fromEntries(
        Object.entries(schema).filter(([key]) => key === keyword || COMPANIONS[keyword]?.includes(key)),
      );
    // What is unevaluated depends on every other keyword, so its being unchanged proves nothing.
    const standsAlone = !keyword.startsWith('unevaluated');
    if (standsAlone && shape.parts.some((part) => this.#same(group(part), group(outer)))) return [];
    if (isUnion) return this.#unionGaps(shape, listAt(outer, keyword), keyword, at);
    if (keyword === 'not' && !this.#mayOverlap(shape, outer.not as Json)) return [];
    const inner = shape.parts.find((part) => part[keyword] !== undefined);
    return [{ at, keyword, inner: inner && group(inner), outer: group(outer), undecided: true }];
  }

  #unionGaps(shape: Shape, branches: Json[], keyword: string, at: string): Gap[] {
    const whole = { at, keyword, inner: shape.parts.at(-1), outer: branches };
    const overlapping = branches.filter((branch) => this.#mayOverlap(shape, branch));
    const ofType = branches.filter((branch) => this.#shapesOf(branch).some((target) => target.type === shape.type));
    const isAmbiguous = overlapping.length > 1;
    // A lone branch of the right type explains more by its own gaps than the union as a whole would.
    const attempts = (ofType.length === 1 ? ofType : overlapping).values();
    let closest: Gap[] | undefined;
    for (const branch of attempts) {
      const mark = this.#assumedInOrder.length;
      const gaps = this.#fit(shape, branch, at);
      if (gaps.length === 0) return keyword === 'oneOf' && isAmbiguous ? [{ ...whole, undecided: true }] : [];
      if (!isAmbiguous) return gaps;
      // What a failed attempt took for granted must not excuse the next one.
      for (const pair of this.#assumedInOrder.splice(mark)) this.#assumed.delete(pair);
      if (!closest || gaps.length < closest.length) closest = gaps;
    }
    return closest?.map((gap) => ({ ...gap, undecided: true })) ?? [whole];
  }

  #mayOverlap(shape: Shape, outer: Json): boolean {
    if (++this.#steps > MAX_STEPS) throw new TooComplex();
    return !this.#shapesOf(outer).every((target) => areDisjoint(shape, this.innerRoot, target, this.outerRoot));
  }

  #shapesOf(outer: Json): Shape[] {
    return remember(this.#outerShapes, outer, () => shapesOf([outer], this.outerRoot));
  }

  #same(inner: Json, outer: Json): boolean {
    return areSame(inner, this.innerRoot, outer, this.outerRoot);
  }
}

/** The target of a bare reference, so that every use of one definition counts as the same pair. */
function dereferenced(schema: Json, root: JsonObject): Json {
  if (!isObject(schema) || typeof schema.$ref !== 'string') return schema;
  const isBare = Object.keys(schema).every((keyword) => keyword === '$ref' || ANNOTATION_KEYWORDS.has(keyword));
  return (isBare ? referenceTarget(root, schema.$ref) : undefined) ?? schema;
}

function typeName(shapes: readonly Shape[]): Json {
  const types = new Set(shapes.map((shape) => shape.type));
  if (types.has('number')) types.delete('integer');
  return types.size === 1 ? [...types].join() : [...types];
}
