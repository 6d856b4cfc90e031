// The types of each kind of schema, by structure, so that this package needs none of the libraries.

/** The part of a Standard Schema, such as Zod's, Valibot's or ArkType's, that carries its types. */
export interface TypedSchema<Accepted, Parsed> {
  readonly '~standard': { readonly types?: { readonly input: Accepted; readonly output: Parsed } | undefined };
}

/** TypeBox 1, and `@sinclair/typebox` before it. */
type TypeBoxSchema = { readonly '~kind': string } | { readonly static: unknown; readonly params: unknown[] };

/** JSON Schema, or a raw shape such as `{ city: z.string() }`. */
export type PlainSchema =
  | { readonly '~standard'?: never; readonly [keyword: string]: unknown }
  | (TypeBoxSchema & { readonly '~standard'?: never });

export type Schema = PlainSchema | TypedSchema<unknown, unknown>;

type Side = 'input' | 'output';

type RawShape = Readonly<Record<string, TypedSchema<unknown, unknown>>>;

export type ShapedSchema = (RawShape | TypeBoxSchema) & { readonly '~standard'?: never };

/** Whether a schema has a type that `TypedSchema` does not give. */
export type IsShaped<Given> = 0 extends 1 & Given
  ? false
  : [Given] extends [TypeBoxSchema]
    ? true
    : [keyof Given] extends [never]
      ? false
      : [Given] extends [RawShape]
        ? true
        : false;

/** What a raw shape or a TypeBox schema accepts, or gives. */
export type TypeOf<Given, Which extends Side> = Given extends TypeBoxSchema
  ? Static<Given>
  : WithOptional<{ -readonly [Key in keyof Given]: SideOf<Given[Key], Which> }>;

type SideOf<Member, Which extends Side> =
  Member extends TypedSchema<infer Accepted, infer Parsed> ? { input: Accepted; output: Parsed }[Which] : never;

type Flat<Members> = { [Key in keyof Members]: Members[Key] } & {};

type WithOptional<Members> = Flat<
  { [Key in keyof Members as undefined extends Members[Key] ? never : Key]: Members[Key] } & {
    [Key in keyof Members as undefined extends Members[Key] ? Key : never]?: Members[Key];
  }
>;

interface Primitives {
  string: string;
  number: number;
  integer: number;
  boolean: boolean;
  null: null;
}

/** TypeBox 1 keeps no type on a schema, but its schemas' own types spell out their JSON Schema. */
type Static<Given> = Given extends { readonly static: infer Type } | { readonly '~unsafe': infer Type }
  ? Type
  : Given extends { const: infer Value } | { enum: (infer Value)[] }
    ? Value
    : Given extends { anyOf: (infer Branch)[] }
      ? Static<Branch>
      : Given extends { allOf: infer Parts }
        ? AllOf<Parts>
        : Given extends { properties: infer Members }
          ? StaticObject<Members>
          : Given extends { patternProperties: Record<string, infer Member> }
            ? Record<string, Static<Member>>
            : Given extends { items: infer Items }
              ? StaticList<Items>
              : Given extends { type: infer Name extends keyof Primitives }
                ? Primitives[Name]
                : unknown;

type AllOf<Parts> = Parts extends [infer First, ...infer Rest] ? Static<First> & AllOf<Rest> : unknown;

type StaticList<Items> = Items extends unknown[] ? { [Index in keyof Items]: Static<Items[Index]> } : Static<Items>[];

type StaticObject<Members> = Flat<
  { [Key in keyof Members as Members[Key] extends { '~optional': true } ? never : Key]: Static<Members[Key]> } & {
    [Key in keyof Members as Members[Key] extends { '~optional': true } ? Key : never]?: Static<Members[Key]>;
  }
>;
