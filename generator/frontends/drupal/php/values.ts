import type { Finding } from '../../../diagnostics/finding.js';
import type { Place, Span } from '../../../model/places.js';
import type { Fix } from '../fixes.js';

/** PHP's integers are bigints here, and its floats numbers. */
export type Scalar = null | boolean | bigint | number | string;
export type Value = Scalar | PhpArray | PhpObject | Unknown;
export type Key = bigint | string;

export interface Entry {
  readonly value: Value;
  /** Absent for a value that Drupal's own code supplies. */
  readonly place?: Place;
  /** Set where the value is the text of an object, such as a `TranslatableMarkup`. */
  readonly className?: string;
}

/** Stands where a value could not be worked out, so that the values around it still can be. */
export class Unknown {
  constructor(readonly finding: Finding & { readonly span: Span }) {}
}

/** The value exists, but only the running site knows it. */
export function notStatic(span: Span, message: string, hint?: string): Unknown {
  return new Unknown({ code: 'value-not-static', message, hint, span });
}

/** PHP itself would stop here. */
export function invalid(span: Span, message: string, hint: string, fix?: Fix): Unknown {
  return new Unknown({ code: 'definition-invalid', message, hint, span, ...fix });
}

export function pastLimit(span: Span, message: string): Unknown {
  return new Unknown({ code: 'limit-exceeded', message, span });
}

/** An ordered map, as in PHP. It is never changed once another value holds it. */
export class PhpArray {
  readonly entries = new Map<Key, Entry>();
  /** Why it may have more keys than `entries` shows. */
  rest?: Unknown;
  /** Roughly its length as JSON. Arrays are shared, so this can far exceed the memory that it takes. */
  size = 2;
  depth = 1;
  #nextIndex: bigint | undefined;

  static of(entries: Iterable<readonly [Key, Entry]>): PhpArray {
    const array = new PhpArray();
    for (const [key, entry] of entries) array.set(key, entry);
    return array;
  }

  set(key: Key, entry: Entry): void {
    const replaced = this.entries.get(key);
    this.size += sizeOf(entry.value) + (replaced ? -sizeOf(replaced.value) : typeof key === 'string' ? key.length : 1);
    this.depth = Math.max(this.depth, depthOf(entry.value) + 1);
    this.entries.set(key, entry);
    if (typeof key === 'bigint' && (this.#nextIndex === undefined || key >= this.#nextIndex)) {
      this.#nextIndex = key + 1n;
    }
  }

  push(entry: Entry): void {
    this.set(this.#nextIndex ?? 0n, entry);
  }

  /** As `...` and `array_merge` do: string keys overwrite, and integer keys are renumbered. */
  spread(other: PhpArray | Unknown): void {
    const rest = other instanceof Unknown ? other : other.rest;
    if (rest) {
      for (const [key, { value, place }] of this.entries) {
        if (typeof key === 'string' && !(value instanceof Unknown)) this.set(key, { value: rest, place });
      }
    }
    this.rest ??= rest;
    if (other instanceof Unknown) return;
    for (const [key, entry] of other.entries) {
      if (typeof key === 'string') this.set(key, entry);
      else this.push(entry);
    }
  }

  get isList(): boolean {
    return [...this.entries.keys()].every((key, index) => key === BigInt(index));
  }
}

export class PhpObject {
  constructor(
    readonly className: string,
    /** A constructor's arguments, an enum case's `name` and `value`, or the properties of a `stdClass`. */
    readonly members: PhpArray,
    readonly isCase = false,
  ) {}
}

/** A boolean that depends on the caller. Built-ins can read what it stands for; to an operator it is unknown. */
export class Condition extends PhpObject {
  constructor(
    members: PhpArray,
    readonly unknown: Unknown,
  ) {
    super('bool', members);
  }
}

/** An argument that may have been given by position or by name. */
export function argument(args: PhpArray, index: number, name: string): Entry | undefined {
  return args.entries.get(BigInt(index)) ?? args.entries.get(name);
}

export function isScalar(value: Value): value is Scalar {
  return value === null || typeof value !== 'object';
}

export function sizeOf(value: Value): number {
  if (value instanceof PhpObject) return value.members.size;
  return value instanceof PhpArray ? value.size : typeof value === 'string' ? value.length + 2 : 2;
}

export function depthOf(value: Value): number {
  return value instanceof PhpObject ? value.members.depth : value instanceof PhpArray ? value.depth : 0;
}

export function typeName(value: Value): string {
  if (value === null) return 'NULL';
  if (value instanceof PhpObject) return `a \`${value.className}\``;
  if (typeof value === 'object') return 'an array';
  return typeof value === 'bigint' ? 'an integer' : typeof value === 'number' ? 'a float' : `a ${typeof value}`;
}

/** An integer that overflows 64 bits becomes a float. */
export function integerOrFloat(value: bigint): bigint | number {
  return BigInt.asIntN(64, value) === value ? value : Number(value);
}

export function toInteger(value: bigint | number): bigint {
  if (typeof value === 'bigint') return value;
  return Number.isFinite(value) ? BigInt.asIntN(64, BigInt(Math.trunc(value))) : 0n;
}

export function toKey(value: Scalar): Key {
  if (value === null) return '';
  if (typeof value !== 'string') return toInteger(typeof value === 'boolean' ? Number(value) : value);
  const number = /^(0|-?[1-9]\d{0,18})$/.test(value) ? integerOrFloat(BigInt(value)) : undefined;
  return typeof number === 'bigint' ? number : value;
}

export function toBoolean(value: Value): boolean | Unknown {
  if (value instanceof Unknown) return value;
  if (value instanceof Condition) return value.unknown;
  if (value instanceof PhpArray) return value.entries.size > 0 || (value.rest ?? false);
  return value !== '0' && (Boolean(value) || Number.isNaN(value));
}

export function toText(value: Scalar): string {
  if (typeof value === 'number') return floatText(value);
  return value === true ? '1' : value === false || value === null ? '' : String(value);
}

/** With PHP's default `precision` of 14 digits. */
function floatText(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NAN' : value > 0 ? 'INF' : '-INF';
  if (Object.is(value, -0)) return '-0';
  const [mantissa = '', exponent = ''] = value.toExponential(13).split('e');
  if (Number(exponent) >= -4 && Number(exponent) < 14) return String(Number(value.toPrecision(14)));
  return `${mantissa.replace(/(?<=\.\d+?)0+$/, '')}E${exponent}`;
}
