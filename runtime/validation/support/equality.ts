import { getOwn, type Json, type JsonObject } from '../../shared/json.js';
import { recall } from './memory.js';

/** Ajv's own comparison calls a value's `valueOf` and `toString`, which in JSON are ordinary keys. */
export function equal(left: unknown, right: unknown): boolean {
  if (typeof left !== 'object' || typeof right !== 'object' || !left || !right) return left === right;
  const members = Object.entries(left);
  return (
    Array.isArray(left) === Array.isArray(right) &&
    members.length === Object.keys(right).length &&
    members.every(([key, member]) => equal(member, getOwn(right as JsonObject, key)))
  );
}

/** The positions of the first two equal items, in one pass. */
export function findDuplicate(items: readonly Json[]): readonly [number, number] | undefined {
  return recall(findDuplicate, items, () => {
    const positions = new Map<unknown, number>();
    for (const [position, item] of items.entries()) {
      const identity = typeof item === 'object' && item !== null ? classOf(item) : item;
      const earlier = positions.get(identity);
      if (earlier !== undefined) return [earlier, position];
      positions.set(identity, position);
    }
    return undefined;
  });
}

let classCount = 0;

/** One object for all equal values. It is found from the members' classes, so nested lists are read only once. */
function classOf(value: Json[] | JsonObject): { readonly id: number } {
  return recall(classOf, value, () => {
    const textOf = (member: Json | undefined): string =>
      typeof member === 'object' && member !== null ? `#${classOf(member).id}` : JSON.stringify(member);
    const text = Array.isArray(value)
      ? `[${value.map(textOf)}`
      : `{${Object.keys(value)
          .sort()
          .map((key) => textOf(key) + textOf(value[key]))}`;
    return recall(equal, text, () => ({ id: classCount++ }));
  });
}
