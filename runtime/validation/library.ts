// A schema from Zod, Valibot, ArkType or the like is judged by that library, through the Standard Schema interface.
import { metadataOf } from '../authoring/class-form.js';
import { shorten } from '../shared/errors.js';
import { MAX_ISSUES } from '../shared/expectations.js';
import { getOwn, isObject, setOwn } from '../shared/json.js';
import { joinAlternatives, joinProblems } from './join-problems.js';
import { describeKeys, type Keys } from './problems.js';

/** A library may quote the value, or list every unknown key. */
const MAX_MESSAGE = 1000;
const MAX_UNION_DEPTH = 2;

interface StandardIssue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[];
  /** Why each branch of a union failed, in Zod 4, whose own message is only "Invalid input". */
  readonly errors?: unknown;
  /** The same in Zod 3. These paths start at the root of the schema, and not at the union. */
  readonly unionErrors?: readonly { readonly issues: readonly StandardIssue[] }[];
}

type StandardResult =
  { readonly value: unknown; readonly issues?: undefined } | { readonly issues: readonly StandardIssue[] };

interface StandardSchema {
  validate(value: unknown): StandardResult | Promise<StandardResult>;
}

/** Undefined unless the handler, or its derivative, declares the field with a library. */
export function librarySchemaOf(
  handler: object,
  derivative: string | undefined,
  field: 'inputSchema' | 'outputSchema',
): StandardSchema | undefined {
  const metadata = metadataOf(handler);
  const overrides = derivative === undefined ? undefined : getOwn(metadata.derivatives ?? {}, derivative);
  const declared: unknown = overrides?.[field] ?? metadata[field];
  return standardOf(declared) ?? rawShapeOf(declared);
}

function standardOf(schema: unknown): StandardSchema | undefined {
  const { '~standard': standard, safeParseAsync } = Object(schema);
  if (standard || typeof safeParseAsync !== 'function') return standard;
  // Zod has had the interface only since 3.24.
  return {
    async validate(value) {
      const { data, error } = await safeParseAsync.call(schema, value);
      return error ? { issues: error.issues } : { value: data };
    },
  };
}

/** `{ a: z.string() }` stands for an object with those properties, which drops any others. */
function rawShapeOf(shape: unknown): StandardSchema | undefined {
  const members = isObject(shape) ? Object.entries(shape) : [];
  if (members.length === 0 || !members.every(([, member]) => standardOf(member))) return undefined;
  return {
    async validate(given) {
      if (!isObject(given)) return { issues: [{ message: 'Expected an object' }] };
      const value: Record<string, unknown> = {};
      const issues: StandardIssue[] = [];
      for (const [key, member] of members) {
        const parsed = await (standardOf(member) as StandardSchema).validate(getOwn(given, key));
        if (parsed.issues) {
          for (const issue of firstOf(parsed.issues))
            issues.push({ message: issue.message, path: [key, ...(issue.path ?? [])], errors: branchesOf(issue) });
        } else if (parsed.value !== undefined) setOwn(value, key, parsed.value);
      }
      return issues.length > 0 ? { issues } : { value };
    },
  };
}

/** A plain array, since a library's own kind of array may not survive `slice` or `map`. */
function firstOf(issues: readonly StandardIssue[]): StandardIssue[] {
  return Array.from(issues).slice(0, MAX_ISSUES);
}

/** The issues of each branch of a union, with paths that start at the union. */
function branchesOf({ path = [], errors, unionErrors = [] }: StandardIssue, depth = 0): StandardIssue[][] {
  if (depth >= MAX_UNION_DEPTH) return [];
  if (Array.isArray(errors) && errors.every(Array.isArray)) return errors.map(firstOf);
  return unionErrors.map(({ issues }) =>
    firstOf(issues).map((each) => ({
      message: each.message,
      path: each.path?.slice(path.length),
      errors: branchesOf(each, depth + 1),
    })),
  );
}

export function describeLibraryIssues(issues: readonly StandardIssue[], whole: string): string {
  const describe = (issue: StandardIssue, base: Keys, depth: number): string => {
    const steps = Array.from(issue.path ?? [], (step) => (typeof step === 'object' ? step.key : step));
    const keys = [...base, ...steps.map((key) => (typeof key === 'number' ? key : String(key)))];
    const reasons = branchesOf(issue, depth).map((branch) =>
      joinProblems(branch.map((each) => describe(each, keys, depth + 1))),
    );
    const own = `${describeKeys(keys, whole)}: ${shorten(issue.message, MAX_MESSAGE).replace(/\.$/, '')}.`;
    return reasons.length > 0 ? `${own} Either: ${shorten(joinAlternatives(reasons), MAX_MESSAGE)}` : own;
  };
  return joinProblems(firstOf(issues).map((issue) => describe(issue, [], 0)));
}
