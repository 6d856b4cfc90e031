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
    if (known.size === 0) memory.set(owner, known);
    const result = known.get(value) ?? make();
    known.set(value, result);
    return result;
  } finally {
    if (isOutermost) memory = undefined;
  }
}

/** A value with no object in it ends any recursion, so it is cheaper to read again than to remember. */
export function isFlat(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return Object.values(value).every((member) => typeof member !== 'object' || member === null);
}
