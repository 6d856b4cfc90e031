// What the generated code for defaults, `null`s and pruning calls. Such code copies what it changes, so a union can
// try each branch on the same value, and validate what comes out.
import { isObject, type Json, type JsonObject, setOwn } from '../../shared/json.js';
import { type Issues, issuesOf, NO_ISSUES } from './checks.js';
import { isFlat, recall } from './memory.js';
import { type Branch, distanceOf, isCandidate, type Union } from './unions.js';

type Shape = (value: Json) => unknown;

interface Shaped {
  readonly value: Json;
  /** How many properties were removed, at any depth. */
  readonly losses: number;
}

let losses = 0;

/** Key by key, because V8 is slow with an object that was spread and then gains a property. */
export function copy(object: JsonObject): JsonObject {
  const result: JsonObject = {};
  for (const key of Object.keys(object)) setOwn(result, key, object[key] as Json);
  return result;
}

export function drop(object: JsonObject, key: string): void {
  delete object[key];
  losses++;
}

export function measure(shape: Shape | undefined, given: Json): Shaped {
  const before = losses;
  const value = shape ? (shape(given) as Json) : given;
  const shaped = { value, losses: losses - before };
  losses = before;
  return shaped;
}

function adopt(shaped: Shaped): Json {
  losses += shaped.losses;
  return shaped.value;
}

/** For the target of a reference, which shapes each value once. */
export function rememberShape(shape: Shape, value: Json): Json {
  return isFlat(value) ? (shape(value) as Json) : adopt(recall(shape, value, () => measure(shape, value)));
}

const filling = new Set<string>();

/** Sets a default that has defaults of its own. A recursive schema could fill the same one in for ever. */
export function fill(object: JsonObject, key: string, fallback: Json, shape: Shape): void {
  const name = `${shape.name} ${key}`;
  if (filling.has(name)) return;
  filling.add(name);
  try {
    setOwn(object, key, measure(shape, fallback).value);
  } finally {
    filling.delete(name);
  }
}

interface Attempt extends Shaped {
  readonly branch: Branch;
  readonly issues: Issues;
}

/** `shapes` has one member for each branch. A branch that stands alone needs no trial. */
function tryBranches(union: Union, shapes: readonly (Shape | undefined)[], given: Json): Attempt[] {
  const candidates = union.branches.filter((branch) => isCandidate(union, branch, given));
  return candidates.map((branch) => {
    const { value, losses } = measure(shapes[union.branches.indexOf(branch)], given);
    return { value, losses, branch, issues: candidates.length > 1 ? issuesOf(branch.check, value) : NO_ISSUES };
  });
}

function passing(union: Union, attempts: readonly Attempt[]): readonly Attempt[] {
  if (attempts.length === 1) return attempts;
  return attempts.filter(({ issues, value }) => issues.length === 0 && (!union.isExclusive || union(value)));
}

function least(attempts: readonly Attempt[], costOf: (attempt: Attempt) => number): Attempt | undefined {
  const costs = attempts.map(costOf);
  return attempts[costs.indexOf(Math.min(...costs))];
}

/** Takes the valid branch that declares most of the value and drops the fewest `null`s. `outer` is for no branch. */
export function prepareUnion(union: Union, shapes: readonly (Shape | undefined)[], given: Json, outer?: Shape): Json {
  const attempts = tryBranches(union, shapes, given);
  const undeclared = ({ keys }: Branch): number =>
    keys && isObject(given) ? Object.keys(given).filter((key) => !keys.includes(key)).length : 0;
  const best = least(passing(union, attempts), (attempt) => undeclared(attempt.branch) * 1e6 + attempt.losses);
  if (best) return adopt(best);
  // The refusal should not speak of an optional `null`. But one branch's defaults must never satisfy another.
  const nearest = least(attempts, ({ issues }) => distanceOf(issues));
  const plain = measure(outer, given);
  if (!nearest || union(nearest.value)) return adopt(plain);
  // Nor should its defaults hide a branch that is just as near.
  const hasRival = attempts.some((each) => each !== nearest && distanceOf(each.issues) === distanceOf(nearest.issues));
  return adopt(hasRival && nearest.losses === 0 && !union(plain.value) ? plain : nearest);
}

/** Keeps what any valid branch declares, or if that fits no branch, takes the valid one that removes least. */
export function pruneUnion(union: Union, shapes: readonly (Shape | undefined)[], given: Json): Json {
  const valid = passing(union, tryBranches(union, shapes, given));
  const best = least(valid, (attempt) => attempt.losses);
  if (!best) return given;
  if (best.losses === 0 || valid.length === 1) return adopt(best);
  const joined = valid.reduce((kept, { value }) => join(kept, value), best.value);
  return adopt(union(joined) ? { ...best, value: joined } : best);
}

/** All that either of two pruned copies of one value has kept. */
function join(left: Json, right: Json): Json {
  if (left === right) return left;
  if (Array.isArray(left)) return left.map((item, index) => join(item, (right as Json[])[index] as Json));
  const joined = copy(left as JsonObject);
  for (const [key, member] of Object.entries(right as JsonObject)) {
    setOwn(joined, key, Object.hasOwn(joined, key) ? join(joined[key] as Json, member) : member);
  }
  return joined;
}
