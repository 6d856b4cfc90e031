// Everything in this folder runs inside the sandbox, and can import nothing of Node's.
import type { Failure, Host } from '../protocol.js';
import { isPlain } from './origins.js';

declare const askHost: (question: string) => string;

export function ask<Name extends keyof Host>(name: Name, ...given: Parameters<Host[Name]>): ReturnType<Host[Name]> {
  return JSON.parse(askHost(JSON.stringify([name, ...given])))[0] ?? undefined;
}

export const state = {
  /** Stays set even if the user's code catches the throw, so that no fallback is taken for the real value. */
  pending: undefined as Failure | undefined,
  /** The innermost and the outermost of the user's calls that are running. */
  site: 0,
  outer: 0,
  /** The piece that is running, and how many definitions each of its calls has made. */
  piece: 0,
  made: new Map<number, number>(),
};

const failed = new WeakMap<object, Failure>();
const thrownAt = new WeakMap<object, number>();

export function raise(failure: Failure): never {
  state.pending ??= failure.at > 0 || state.site === 0 ? failure : { ...failure, at: state.site };
  throw new Error(failure.reason);
}

export function refuse(at: number, reason: string, isEnvironment?: boolean): never {
  return raise({ at, reason, isEnvironment });
}

/** Stands in for a value that failed, and fails again when it is used. */
export function failedValue(failure: Failure): object {
  const value = new Proxy(class {}, new Proxy({}, { get: () => () => raise(failure) }));
  failed.set(value, failure);
  return value;
}

/** The failure behind a stand-in, or behind the getter of a member that failed. */
export function failureOf(value: unknown): Failure | undefined {
  return typeof value === 'function' ? failed.get(value) : undefined;
}

export function known<Value>(value: Value): Value {
  const failure = failureOf(value);
  return failure ? raise(failure) : value;
}

/** Sets a member. One that failed becomes a getter, which built-in functions cannot take for a value. */
export function put(owner: object, key: PropertyKey, value: unknown): void {
  const failure = failureOf(value);
  if (!failure) {
    (owner as Record<PropertyKey, unknown>)[key] = value;
    return;
  }
  const get = (): never => raise(failure);
  failed.set(get, failure);
  const set = (next: unknown): void => void Object.defineProperty(owner, key, { value: next, writable: true });
  Object.defineProperty(owner, key, { get, set, enumerable: true, configurable: true });
}

/** What to destructure, so that a member which failed fails only the name that takes it. */
export function loose(source: unknown): unknown {
  const failure = failureOf(source);
  if (failure) return new Proxy({}, { get: () => source, ownKeys: () => raise(failure) });
  if (!isPlain(source)) return source;
  const members = Object.getOwnPropertyDescriptors(source);
  const failed = Object.keys(members).filter((key) => failureOf(members[key]?.get));
  for (const key of failed)
    members[key] = { value: failedValue(failureOf(members[key]?.get) as Failure), enumerable: true };
  return failed.length === 0 ? source : Object.defineProperties(Array.isArray(source) ? [] : {}, members);
}

export function noteThrow(error: unknown): void {
  // With no memory left for an error, the engine throws null.
  if (
    error === null ||
    (error instanceof Error && /^(out of memory|stack overflow|string too long)/.test(error.message))
  ) {
    const what = error?.message === 'stack overflow' ? 'calls functions too deeply' : 'takes too much memory';
    state.pending = state.pending?.isLimit
      ? state.pending
      : { at: state.site, reason: `Computing this value ${what}.`, isLimit: true, isExhausted: true };
  } else if (typeof error === 'object' && !thrownAt.has(error)) thrownAt.set(error, state.site);
}

/** The value, or a stand-in if it reads what a build lacks. An ordinary throw passes, for the user's code to catch. */
export function attempt(evaluate: () => unknown, at?: number): unknown {
  const { pending: outer } = state;
  state.pending = undefined;
  try {
    const value = evaluate();
    return state.pending ? failedValue(state.pending) : value;
  } catch (error) {
    noteThrow(error);
    if (state.pending) return failedValue(state.pending);
    if (at === undefined) throw error;
    const site = thrownAt.get(Object(error));
    const message = error instanceof Error ? error.message : String(error);
    return failedValue({
      at: site && site !== state.site ? site : at,
      reason: `computing it throws \`${message.split('\n')[0]}\``,
    });
  } finally {
    const inner = state.pending as Failure | undefined;
    state.pending = inner?.isLimit ? inner : outer;
  }
}

/** Like `attempt`, where none of the user's code could catch a throw. */
export function tolerate(at: number, evaluate: () => unknown): unknown {
  return attempt(evaluate, at);
}
