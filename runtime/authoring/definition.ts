import type { Account, ClientGateway, HandlerGateway } from './client-gateway.js';
import type { McpResult } from './results.js';
import type { IsShaped, PlainSchema, Schema, ShapedSchema, TypedSchema, TypeOf } from './schema-types.js';

export interface Icon {
  /** An `https:` or `data:` URL. */
  readonly src: string;
  readonly mimeType?: string;
  /** Such as `48x48` or `any`. */
  readonly sizes?: readonly string[];
  readonly theme?: 'light' | 'dark';
}

interface OverridableFields {
  /** Sent as the MCP `title`. */
  label?: string;
  /** Another spelling of `label`. */
  title?: string;
  /** Another spelling of `label` and the four hints. */
  annotations?: { title?: string } & {
    [Hint in `${'readOnly' | 'destructive' | 'idempotent' | 'openWorld'}Hint`]?: boolean;
  };
  icons?: readonly Icon[];
  /** Sent to clients as it is. */
  _meta?: Readonly<Record<string, unknown>>;
  /** The declaration's doc comment may stand in. */
  description?: string;
  /** JSON Schema, or a library's schema. Default: the type of `execute`'s first parameter. */
  inputSchema?: Schema;
  /** JSON Schema, or a library's schema. Default: `execute`'s declared return type, if that is an object type. */
  outputSchema?: Schema;
  /** @default false */
  readOnly?: boolean;
  /** @default true */
  destructive?: boolean;
  /** @default false */
  idempotent?: boolean;
  /** @default true */
  openWorld?: boolean;
  /** All are needed. `[]` says "none, on purpose". */
  permission?: string | readonly string[];
  /** The path of the `ui://` resource that shows this tool's results, as an MCP App. */
  ui?: string;
  /** The device that runs this tool, in place of the gateway. */
  device?: string;
  /** @default 'realtime' */
  delivery?: 'realtime' | 'mailbox' | 'both';
  /** Default: encoded from the path. */
  wireName?: string;
  /** @default 30000 */
  timeoutMs?: number;
}

interface Derivative extends OverridableFields {
  enabled?: boolean;
  configuration?: Readonly<Record<string, unknown>>;
}

/** The argument of `@Tool`. The compiler works out its values, so none may depend on the deployment. */
export interface ToolMetadata extends OverridableFields {
  /** Up to 64 of `a-z A-Z 0-9 . _ / -`. Slashes make a tree. */
  id: string;
  /** Each entry is a tool `<id>__<key>`; the base is not listed. */
  derivatives?: Readonly<Record<string, Derivative>>;
}

/** The argument of `defineTool`. */
export interface ToolDefinition<Input, Result, Configuration = Readonly<Record<string, unknown>>> extends ToolMetadata {
  /** `false` leaves the tool out. */
  enabled: boolean;
  /** Decides on top of `permission`. A throw denies. */
  checkAccess?: (account: Account) => boolean | Promise<boolean>;
  execute: (input: Input, gateway: ClientGateway<Configuration>) => Result | Promise<Result>;
}

/** A raw shape with no member, which gives no type. */
type None = Record<never, never>;

type AcceptedBy<Output> = [Output] extends [TypedSchema<infer Accepted, unknown>]
  ? Accepted
  : IsShaped<Output> extends true
    ? TypeOf<Output, 'input'>
    : unknown;

type IsTyped<Output> = [Output] extends [TypedSchema<unknown, unknown>] ? true : IsShaped<Output>;

/** What `execute` takes. */
type Parsed<Given, Input> = IsShaped<Given> extends true ? TypeOf<Given, 'output'> : Input;

type Eventually<Result> = Result | Promise<Result>;

/** Nothing unless a handler calls `result()`. Plain data of the same shape keeps its own type. */
type Whole<Structured, Result> = [Structured] extends [never]
  ? never
  : [Extract<Result, { content: unknown; structuredContent?: unknown }>] extends [never]
    ? McpResult<Structured>
    : never;

/** Declares a tool. Export the result from a file under one of the project's `sources`. */
export function defineTool<
  Input = Readonly<Record<string, unknown>>,
  Result = unknown,
  Configuration = Readonly<Record<string, unknown>>,
  // A written schema fits neither constraint, and so leaves these two plain, even where its own type is generic.
  Output extends ShapedSchema | TypedSchema<unknown, unknown> = None,
  Structured extends AcceptedBy<Output> = never,
  Given extends ShapedSchema = None,
  // What `AcceptedBy` cannot give while the schema's type is generic.
  Accepted = never,
>(
  definition: Omit<ToolDefinition<never, never>, 'inputSchema' | 'outputSchema' | 'execute'> & {
    inputSchema?: TypedSchema<unknown, Input> | PlainSchema | Given;
    outputSchema?: TypedSchema<Result, unknown> | TypedSchema<Accepted, unknown> | PlainSchema | Output;
    execute: (
      input: Parsed<Given, Input>,
      gateway: HandlerGateway<Configuration>,
    ) => IsTyped<Output> extends true
      ? Eventually<AcceptedBy<Output> | NoInfer<Accepted> | McpResult<Structured>>
      : Result | McpResult<Structured> | Promise<Result | McpResult<Structured>>;
  },
): ToolDefinition<
  Parsed<Given, Input>,
  (IsTyped<Output> extends true ? AcceptedBy<Output> : Result) | Whole<Structured, Result>,
  Configuration
> {
  return definition as never;
}
