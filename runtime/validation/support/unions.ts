import { describeExpected } from '../../shared/expectations.js';
import { getOwn, isObject, type Json } from '../../shared/json.js';
import type { Validate } from '../../shared/registry.js';
import { hasType } from '../problems.js';
import { checkFrom, type Issues, issue, issuesOf, NO_ISSUES, stepTo } from './checks.js';

/** What the compiler knows of a branch. A value that is off `types`, `values` or `tags` could never pass `check`. */
export interface Branch {
  readonly types?: readonly string[];
  readonly values?: readonly Json[];
  /** The values that it allows for the union's `tag`. */
  readonly tags?: readonly Json[];
  readonly needsTag?: true;
  /** The properties that it declares, if it lets others through. */
  readonly keys?: readonly string[];
  /** Absent where `types` and `values` say all. */
  readonly check?: Validate;
}

interface UnionFacts {
  /** Set for `oneOf`. */
  readonly isExclusive?: true;
  /** The property that tells the branches apart. */
  readonly tag?: string;
  readonly expected: string;
  readonly branches: readonly Branch[];
}

export type Union = Validate & UnionFacts;

/** `anyOf` or `oneOf`. Its issues are those of the branch that the caller meant. */
export function union(facts: UnionFacts): Union {
  const check = checkFrom((value) => {
    let passes = 0;
    let nearest: Issues[] = [];
    let least = Infinity;
    for (const branch of facts.branches) {
      if (!isCandidate(facts, branch, value)) continue;
      const issues = issuesOf(branch.check, value);
      const distance = distanceOf(issues);
      if (issues.length === 0) passes++;
      else if (distance < least) [nearest, least] = [[issues], distance];
      else if (distance === least) nearest.push(issues);
      if (passes > 0 && !facts.isExclusive) break;
    }
    if (passes > 1) return [issue('oneOf', { passingSchemas: passes })];
    if (passes === 1) return NO_ISSUES;
    return nearest.length > 0 ? withRivals(nearest) : [mismatch(facts, value)];
  });
  return Object.assign(check, facts);
}

/** The issues of other branches that are just as near, whose paths start where the union stands. */
export interface Rivals {
  readonly issues: Issues;
  /** The length of the path from the union to the issue that carries these. */
  readonly depth: number;
}

/** Where one fault each keeps several branches from passing, to mend any of them will do. */
function withRivals([issues = NO_ISSUES, ...others]: readonly Issues[]): Issues {
  const [only] = issues;
  if (!only || others.length === 0 || issues.length > 1 || only.params.rivals) return issues;
  const rivals: Rivals = {
    issues: others.flatMap((each) => (each.length === 1 ? each : [])),
    depth: only.instancePath.length,
  };
  return [issue(only.keyword, { ...only.params, rivals }, only.message, only.instancePath)];
}

export function isCandidate({ tag }: UnionFacts, { types, values, tags, needsTag }: Branch, value: Json): boolean {
  if (types?.some((type) => hasType(value, type)) === false || values?.includes(value) === false) return false;
  if (tag === undefined || !tags || !isObject(value)) return true;
  const given = getOwn(value, tag);
  return (given !== undefined && tags.includes(given)) || ((given ?? null) === null && !needsTag);
}

function mismatch({ tag, expected, branches }: UnionFacts, value: Json): Issues[number] {
  if (tag === undefined || !isObject(value)) return issue('anyOf', { expected });
  const tags = branches.flatMap((branch) => branch.tags ?? []);
  return issue('anyOf', { expected: describeExpected(tags) }, undefined, stepTo(tag));
}

const SIGNS_OF_ANOTHER_BRANCH = new Set(['required', 'type', 'const', 'enum', 'anyOf', 'minItems', 'maxItems']);

/** How unlikely it is that a failed branch was meant. This only picks the message, and never decides what is valid. */
export function distanceOf(issues: Issues): number {
  let distance = 0;
  for (const { keyword } of issues) {
    distance += SIGNS_OF_ANOTHER_BRANCH.has(keyword) ? 10_000 : keyword === 'additionalProperties' ? 100 : 1;
  }
  return distance;
}
