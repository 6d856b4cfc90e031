// The keywords that ask which members of a value some other check accepts.
import { MAX_ISSUES } from '../../shared/expectations.js';
import { isObject, type Json } from '../../shared/json.js';
import type { Validate, ValidationIssue } from '../../shared/registry.js';
import { addIssues, checkFrom, issue, issuesOf, NO_ISSUES, stepTo } from './checks.js';

export function contains(check: Validate, min: number, max = Infinity): Validate {
  const message = `must contain at least ${min}${max < Infinity ? ` and no more than ${max}` : ''} valid item(s)`;
  return checkFrom((value) => {
    if (!Array.isArray(value)) return NO_ISSUES;
    const count = value.filter((item) => check(item)).length;
    return count < min || count > max ? [issue('contains', { minContains: min }, message)] : NO_ISSUES;
  });
}

/** The members that a schema evaluates, for the values to which it `applies`. */
interface Coverage {
  readonly applies?: (value: Json) => boolean;
  readonly all?: true;
  readonly keys?: readonly string[];
  readonly patterns?: readonly RegExp[];
  /** How many leading items. */
  readonly count?: number;
  readonly contains?: Validate;
  readonly inner?: readonly Coverage[];
}

/** `unevaluatedItems` or `unevaluatedProperties`. Without `check`, no such member is allowed. */
export function unevaluated(kind: 'array' | 'object', coverage: Coverage, check?: Validate): Validate {
  return checkFrom((value) => {
    if (kind === 'array' ? !Array.isArray(value) : !isObject(value)) return NO_ISSUES;
    const covering = applicable(coverage, value);
    const issues: ValidationIssue[] = [];
    for (const [key, member] of Object.entries(value as object)) {
      if (issues.length >= MAX_ISSUES) break;
      if (covering.some((each) => covers(each, key, member))) continue;
      if (check) addIssues(issues, issuesOf(check, member), stepTo(key));
      else if (kind === 'array') issues.push(issue('false schema', {}, undefined, stepTo(key)));
      else {
        const known = covering.flatMap(({ keys = [] }) => keys);
        issues.push(issue('unevaluatedProperties', { unevaluatedProperty: key, known }));
      }
    }
    return issues;
  });
}

function applicable(coverage: Coverage, value: Json): Coverage[] {
  if (coverage.applies?.(value) === false) return [];
  return [coverage, ...(coverage.inner ?? []).flatMap((each) => applicable(each, value))];
}

function covers({ all, keys, patterns, count = 0, contains }: Coverage, key: string, member: Json): boolean {
  const isNamed = keys?.includes(key) || patterns?.some((pattern) => pattern.test(key));
  return Boolean(all || isNamed || (count > 0 && Number(key) < count) || contains?.(member));
}
