let memory: Map<unknown, Map<unknown, unknown>> | undefined;

/**
 * Works out `make` once for each owner and value, which keeps recursive unions linear. All is forgotten when the
 * outermost use returns, so a value that changes between two calls is read afresh.
 */
export function recall<Result>(owner: unknown, value: unknown, make: () => Result): Result {
  const isOutermost = !memory;
  memory ??= new Map();
  try {
    const known = memory.get(owner) ?? new Map();
    memory.set(owner, known);
    if (!known.has(value)) known.set(value, make());
    return known.get(value);
  } finally {
    if (isOutermost) memory = undefined;
  }
}
