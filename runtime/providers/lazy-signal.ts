const MAKE = Symbol('makeSignal');

// One getter for all objects. A getter in an object literal makes each object slow to build and to collect.
const SIGNAL: PropertyDescriptor = {
  enumerable: true,
  get(this: { [MAKE]: () => AbortSignal }): AbortSignal {
    return this[MAKE]();
  },
};

/** Adds a `signal` that is made only if somebody reads it, as most handlers never do. */
export function withLazySignal<Fields extends object>(
  fields: Fields,
  make: () => AbortSignal,
): Fields & { readonly signal: AbortSignal } {
  (fields as { [MAKE]?: () => AbortSignal })[MAKE] = make;
  return Object.defineProperty(fields, 'signal', SIGNAL) as never;
}
