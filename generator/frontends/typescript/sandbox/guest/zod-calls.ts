// Much of what a Zod schema is given never shows in JSON Schema, and so need not be known in a build.
import { failureOf, known, state, tolerate } from './failures.js';
import { libraries } from './modules.js';
import { isObjectLike, isPlain, plainFunctions } from './origins.js';

export type Lazy = () => unknown;

type Callable = (...given: unknown[]) => unknown;

interface Schema {
  readonly _zod?: { readonly def: { readonly type: string } };
  readonly _def?: { readonly typeName?: string };
  optional?(): unknown;
}

const TAKES_A_FUNCTION = /^(refine|superRefine|transform|overwrite|preprocess|custom)$/;
const TAKES_A_BOUND = /^(min|max|length|minLength|maxLength|gte?|lte?|multipleOf|regex|startsWith|endsWith)$/;

const zodFunctions = new WeakSet<object>();
const scanned = new Set<string>();
const nothing = (): undefined => undefined;

export function isZod3(value: unknown): boolean {
  return isObjectLike(value) && !isPlain(value) && /^Zod/.test((value as Schema)._def?.typeName ?? '');
}

export function isZod4(value: unknown): boolean {
  return isObjectLike(value) && !isPlain(value) && '_zod' in value;
}

function isZods(self: unknown, callee: Callable): boolean {
  if (scanned.size < libraries.size) {
    for (const [path, exports] of libraries) {
      const groups = /\/zod\d*\//.test(path) && !scanned.has(path) ? [exports, exports.iso, exports.coerce] : [];
      for (const value of groups.flatMap((group) => Object.values(group ?? {})))
        if (typeof value === 'function') zodFunctions.add(value);
      scanned.add(path);
    }
  }
  return zodFunctions.has(callee) || isZod4(self) || isZod3(self);
}

/** Prepares a call of Zod's with stand-ins for what only matters at call time; undefined if it is not Zod's. */
export function zodCall(self: unknown, callee: Callable, name: string, given: readonly Lazy[]): Lazy | undefined {
  if (!isZods(self, callee)) return undefined;
  const schema = self as Schema | undefined;
  const orElse = (evaluate: Lazy | undefined, fallback: unknown): unknown => {
    const value = evaluate && tolerate(state.site, evaluate);
    return failureOf(value) ? fallback : value;
  };
  const [first = nothing, ...rest] = given;
  let values: unknown[];
  if (TAKES_A_FUNCTION.test(name)) {
    // Zod 3 finds out whether a property is optional by parsing `undefined`, so the function may be called after all.
    const standIn = (value: unknown, ...more: unknown[]): unknown =>
      orElse(() => (first() as Callable)(value, ...more), /^(refine|custom)$/.test(name) || value);
    values = [standIn, ...(name === 'preprocess' ? rest.map((evaluate) => evaluate()) : [])];
  } else if (name === 'instanceof') values = [class {}];
  else if (name === 'catch') {
    const value = orElse(first, nothing);
    values = [typeof value === 'function' ? nothing : value];
  } else if (name === 'default' || name === 'prefault') {
    // A default that is computed for each call is left to Zod, and the property is merely optional.
    let value = orElse(first, nothing);
    if (typeof value === 'function' && plainFunctions.has(value)) value = orElse(value as Lazy, nothing);
    if (!isData(value) && schema?.optional) return () => schema.optional?.();
    values = [value];
  } else if (/^(min|max)$/.test(name) && (schema?._zod?.def.type === 'date' || schema?._def?.typeName === 'ZodDate')) {
    // JSON Schema has no bounds for dates.
    return () => schema;
  } else
    values = given.map((evaluate, index) =>
      index === 0 && TAKES_A_BOUND.test(name) ? evaluate() : orElse(evaluate, undefined),
    );
  return () => Reflect.apply(callee, self, withoutUnknownMessages(self, callee, name, values));
}

function isData(value: unknown): boolean {
  if (!isObjectLike(value)) return typeof value !== 'bigint';
  return isPlain(value) && Object.values(value).every((member) => isData(known(member)));
}

/** The arguments, less an `error` or a `message` that could not be worked out. */
export function withoutUnknownMessages(self: unknown, callee: Callable, name: string, given: unknown[]): unknown[] {
  const last = given[given.length - 1];
  if (typeof last !== 'object' || !isPlain(last) || (given.length === 1 && /object|extend/i.test(String(name))))
    return given;
  const isUnknown = (key: string): boolean => failureOf(Object.getOwnPropertyDescriptor(last, key)?.get) !== undefined;
  const keys = ['error', 'message', 'required_error', 'invalid_type_error'].filter(isUnknown);
  if (keys.length === 0 || !isZods(self, callee)) return given;
  const members = Object.getOwnPropertyDescriptors(last);
  for (const key of keys) delete members[key];
  return [...given.slice(0, -1), Object.defineProperties({}, members)];
}

/** Valibot's `v.optional(schema, () => …)` is treated as Zod's `default` is. */
export function withoutComputedDefault(schema: unknown): unknown {
  const compute = isPlain(schema) && schema.kind === 'schema' && '~run' in schema ? schema.default : undefined;
  if (typeof compute !== 'function') return schema;
  const value = plainFunctions.has(compute) ? tolerate(state.site, compute as Lazy) : undefined;
  return Object.assign(schema as object, { default: () => (failureOf(value) ? undefined : value) });
}
