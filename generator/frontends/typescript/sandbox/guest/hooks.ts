// What rewritten code calls, as `$tw`. An id is negative in installed code, which leaves the user's call as the place.
import type { Walk } from '../protocol.js';
import { given, rounds } from './bindings.js';
import {
  attempt,
  failedValue,
  failureOf,
  known,
  loose,
  noteThrow,
  put,
  raise,
  refuse,
  state,
  tolerate,
} from './failures.js';
import { cell, commonJs, define } from './modules.js';
import { givenAs, isObjectLike, literalOf, madeBy, plainFunctions, writtenIn } from './origins.js';
import { type Lazy, withoutComputedDefault, withoutUnknownMessages, zodCall } from './zod-calls.js';

type Callable = (...given: unknown[]) => unknown;

/** A function that is called by itself, with no `this`. */
class Only {
  constructor(readonly callee: unknown) {}
}

class Spread {
  constructor(readonly source: unknown) {}
}

function at(id: number, run: Callable, self: unknown, given: unknown[]): unknown {
  const { site, outer } = state;
  if (id > 0) {
    state.site = id;
    state.outer ||= id;
  }
  try {
    const result = Reflect.apply(run, self, given);
    if (id > 0 && isObjectLike(result) && !madeBy.has(result)) madeBy.set(result, id);
    return result;
  } catch (error) {
    noteThrow(error);
    throw error;
  } finally {
    state.site = site;
    state.outer = outer;
  }
}

function calleeOf(owner: unknown, key: string): Callable {
  const callee = owner instanceof Only ? owner.callee : (owner as Record<string, unknown> | undefined)?.[key];
  if (typeof callee === 'function') return callee as Callable;
  return () => {
    throw new TypeError(`${String(key)} is not a function`);
  };
}

function call(id: number, owner: unknown, key: string, given: unknown[]): unknown {
  const self = owner instanceof Only ? undefined : owner;
  const callee = calleeOf(owner, key);
  const result = at(id, callee, self, withoutUnknownMessages(self, callee, key, given));
  return typeof given[1] === 'function' ? withoutComputedDefault(result) : result;
}

/** For the names that Zod has, whose arguments may be needed only at call time. */
function callLazily(id: number, owner: unknown, key: string, given: Lazy[]): unknown {
  const self = owner instanceof Only ? undefined : owner;
  const special = zodCall(self, calleeOf(owner, key), key, given);
  return special
    ? at(id, special, undefined, [])
    : call(
        id,
        owner,
        key,
        given.map((evaluate) => evaluate()),
      );
}

function seal<Owner extends object>(owner: Owner, id = 0): Owner {
  for (const key of Object.keys(owner)) {
    const { value } = Object.getOwnPropertyDescriptor(owner, key) as PropertyDescriptor;
    if (failureOf(value)) put(owner, key, value);
    else if (id > 0 && madeBy.has(value)) {
      const keys = givenAs.get(value) ?? [];
      if (!keys.some(([known]) => known === key)) givenAs.set(value, [...keys.slice(0, 16), [key, id]]);
    }
  }
  return owner;
}

function literal(id: number, value: object): object {
  if (id > 0) writtenIn.set(value, id);
  return seal(value, id);
}

function merge(id: number, ...parts: object[]): object {
  const merged = {};
  const literals = new Map<string, number>();
  for (const part of parts) {
    const source = part instanceof Spread ? Object(part.source) : seal(part, id);
    for (const key of Reflect.ownKeys(source)) {
      const member = Object.getOwnPropertyDescriptor(source, key);
      if (!member?.enumerable) continue;
      const failure = failureOf(member.get);
      // A getter that is spread is read now, unless it refers to what is being declared, as a recursive schema's does.
      const value = failure
        ? failedValue(failure)
        : part instanceof Spread && member.get
          ? attempt(() => source[key])
          : member.value;
      const staysGetter = !failure && member.get && (!(part instanceof Spread) || failureOf(value));
      Object.defineProperty(
        merged,
        key,
        staysGetter ? member : { value, writable: true, enumerable: true, configurable: true },
      );
      if (typeof key === 'string')
        literals.set(key, (part instanceof Spread && literalOf(source, key)) || Math.max(id, 0));
    }
  }
  writtenIn.set(merged, literals);
  return seal(merged);
}

function fn(id: number, value: object, isPlain?: boolean): object {
  if (id > 0) madeBy.set(value, id);
  if (isPlain) plainFunctions.add(value);
  return value;
}

/** A base class that failed. Its subclass's own static members are still known. */
function base(value: unknown): unknown {
  const failure = failureOf(value);
  if (!failure) return value;
  function Base(): never {
    return raise(failure as never);
  }
  return Object.setPrototypeOf(Base, new Proxy(Function.prototype, { get: () => raise(failure) }));
}

export const hooks = {
  attempt,
  base,
  call,
  callLazily,
  caught: noteThrow,
  cell,
  commonJs,
  create: (id: number, type: unknown, given: unknown[]) =>
    at(id, Reflect.construct as Callable, undefined, [type, given]),
  define,
  fn,
  given,
  handler: (id: number) => fn(id, () => refuse(0, 'it calls a handler, which a build does not run')),
  known,
  literal,
  loose,
  merge,
  only: (callee: unknown) => new Only(callee),
  put,
  refuse,
  round: (piece: number, walk: Walk, index: number) => rounds(piece, walk)[index],
  seal,
  spread: (source: unknown) => new Spread(source),
  tolerate,
};
