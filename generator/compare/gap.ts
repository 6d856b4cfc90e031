import type { Json } from '../../runtime/shared/json.js';

/** A reason why the values of an inner schema are not all known to meet an outer one. */
export interface Gap {
  /** The part of the value, such as `.filter.tags[]`; empty for the whole. */
  readonly at: string;
  /**
   * The keyword that differs. `properties` is a property that only one side declares, and `additionalProperties` is
   * about those that neither does.
   */
  readonly keyword: string;
  readonly inner?: Json;
  readonly outer?: Json;
  /** Set where nothing shows that a value would be refused, only that there is no proof of the opposite. */
  readonly undecided?: boolean;
}

export function propertyAt(at: string, name: string): string {
  return /^[\p{L}\p{N}_$-]+$/u.test(name) ? `${at}.${name}` : `${at}[${JSON.stringify(name)}]`;
}
