// What the compiler and the code inside the sandbox say to each other, as JSON. Nodes go by their number.

export interface Failure {
  readonly at: number;
  readonly reason: string;
  readonly isLimit?: boolean;
  /** Whether only the deployment can give the value. */
  readonly isEnvironment?: boolean;
  /** Whether the engine ran out of memory or stack, as opposed to a value being too large. */
  readonly isExhausted?: boolean;
}

export type Source =
  | { readonly kind: 'library'; readonly path: string }
  | { readonly kind: 'commonjs'; readonly module: number; readonly run: readonly number[] }
  | { readonly kind: 'toolwright' };

export type Link =
  | {
      readonly kind: 'cell';
      readonly cell: number;
      readonly run: readonly number[];
      readonly keys: readonly string[];
      /** For a copy that is taken before these steps. It fails if one has run, or if it would share an object. */
      readonly early?: { readonly steps: readonly number[]; readonly failure: Failure };
    }
  | {
      readonly kind: 'loaded';
      readonly sources: readonly Source[];
      readonly keys: readonly string[];
      readonly isNodeImport: boolean;
    }
  | { readonly kind: 'namespace' | 'absent' | 'inherited' }
  | ({ readonly kind: 'refused' } & Failure);

/** What the sandbox may ask of the compiler. It can reach nothing else. */
export interface Host {
  code(piece: number): string;
  link(use: number, keys: readonly string[], reader: number): Link;
  names(use: number, keys: readonly string[], reader: number): { names: string[]; sources: Source[] };
  /** The constants that a piece is made from, each after those that it is made from itself. */
  beneath(piece: number): number[];
  /** Runs a library, and hands its exports to the guest's `receiveLibrary`. Gives the reason if it cannot. */
  load(path: string): string | undefined;
  /** The path of a converter that comes with Toolwright. */
  converter(name: string): string | undefined;
  isPortablePattern(pattern: string): boolean;
  compareText(left: string, right: string, locale: unknown, options: unknown): number;
  formatNumber(value: number, locale: unknown, options: unknown): string;
}

/** A call of `defineTool` or its like. */
export interface Origin {
  readonly definer: string;
  readonly call: number;
  /** The outermost call that led to it, such as a factory's, and how many definitions that had made before. */
  readonly outer: number;
  readonly ordinal: number;
}

/** JSON's own values stand for themselves, and `[n]` for the `n`th part. Parts may be shared, and may be circular. */
export type Encoded = string | number | boolean | null | [part: number];

export type Part =
  | { readonly kind: 'undefined' }
  | { readonly kind: 'function'; readonly at?: number }
  | { readonly kind: 'schema'; readonly handle: number; readonly at?: number }
  | ({ readonly kind: 'failure' } & Partial<Failure>)
  | {
      readonly kind: 'object' | 'array';
      /** Each member's key and value, the literal that it was written in, and the call that gave it. */
      readonly members: [key: string, value: Encoded, literal: number, call: number][];
      readonly origin?: Origin;
    };

export type Outcome<Result> = { readonly result: Result; readonly failure?: undefined } | { readonly failure: Failure };

export interface EncodedValue {
  readonly root: Encoded;
  readonly parts: readonly Part[];
}

/** The keyword under which a converted schema's nodes hold an index into `marks`. */
export const MARK = 'x-toolwright-place';

export const TOO_LARGE = 'This schema is past the limit of 64 levels or 1 MB.';

/** How a loop goes through its list: as `for…of`, `for…in` or `forEach` does. */
export type Walk = 'values' | 'keys' | 'callback';

/** Whose way of advertising a schema to follow. `v1-early` is the SDK before it took Zod 4; `json` converts nothing. */
export type Dialect = 'v1-early' | 'v1' | 'v2' | 'fastmcp' | 'json';

export interface Advertiser {
  readonly dialect: Dialect;
  /** The core of the SDK's own copy of Zod 4, which need not be the copy that made the schema. */
  readonly zod?: string;
}

export const NOT_AN_OBJECT = 'It is not a Zod object.';
export const V2_REFUSES_ZOD_3 = 'Version 2 of the SDK does not take Zod 3';

export interface Converted {
  readonly library: string;
  /** Absent if the library has no way to give one; `problem` then says why. */
  readonly schema?: string;
  readonly problem?: string;
  /** The call that made a node, and by each key that it was given under, the literal that did so. */
  readonly marks: readonly (readonly [call: number, literals: readonly (readonly [string, number])[]])[];
  /** Parts that JSON cannot carry. */
  readonly unsupported: readonly { readonly type: string; readonly names: string; readonly at?: number }[];
}

/**
 * Zod's methods, and the position from which their arguments need not be known in a build: functions that run for each
 * call, and the wording of errors.
 */
export const CALL_TIME_ARGUMENTS: ReadonlyMap<string, number> = new Map([
  ...'refine superRefine transform overwrite preprocess custom instanceof catch default prefault'
    .split(' ')
    .map((name) => [name, 0] as const),
  ...'email url uuid nonempty int positive negative nonpositive nonnegative'
    .split(' ')
    .map((name) => [name, 0] as const),
  // From the first, since a date's bounds are left to call time as well.
  ...'min max'.split(' ').map((name) => [name, 0] as const),
  ...'length minLength maxLength gt gte lt lte multipleOf regex startsWith endsWith'
    .split(' ')
    .map((name) => [name, 1] as const),
]);
