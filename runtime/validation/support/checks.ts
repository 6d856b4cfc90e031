import { MAX_ISSUES } from '../../shared/expectations.js';
import type { Json } from '../../shared/json.js';
import type { Validate, ValidationIssue } from '../../shared/registry.js';
import { isFlat, recall } from './memory.js';

export type Issues = readonly ValidationIssue[];

export const NO_ISSUES: Issues = [];

/** A function in the form of Ajv's, so that generated code can call either. */
export function checkFrom(find: (value: Json) => Issues): Validate {
  const check = (value: unknown): boolean => {
    const issues = find(value as Json);
    check.errors = issues.length > 0 ? issues : null;
    return issues.length === 0;
  };
  check.errors = null as Issues | null;
  return check;
}

export function issuesOf(check: Validate | undefined, value: Json): Issues {
  return !check || check(value) ? NO_ISSUES : (check.errors as Issues);
}

export function issue(
  keyword: string,
  params: ValidationIssue['params'],
  message?: string,
  instancePath = '',
): ValidationIssue {
  return { instancePath, schemaPath: '', keyword, params, message };
}

export function stepTo(key: string | number): string {
  return `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}

/** Adds the issues of the part of a value that is at `path`. */
export function addIssues(found: ValidationIssue[] | null, more: Issues, path: string): ValidationIssue[] {
  const issues = found ?? [];
  for (const each of more.slice(0, MAX_ISSUES))
    issues.push(issue(each.keyword, each.params, each.message, path + each.instancePath));
  return issues;
}

/** The target of a reference, which may be declared later, and which judges each value once. */
export function rememberCheck(target: () => Validate): Validate {
  return checkFrom((value) =>
    isFlat(value) ? issuesOf(target(), value) : recall(target, value, () => issuesOf(target(), value)),
  );
}
