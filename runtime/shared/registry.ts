// The contract between generated code and the runtime. A registry from an earlier release must keep loading, so
// fields may be added as optional, and anything else needs a new `contract` number.
import type { Account, HandlerGateway } from '../authoring/client-gateway.js';
import type { Icon } from '../authoring/definition.js';
import type { HostArguments, HostOptions } from '../authoring/host.js';
import type { McpResult } from '../authoring/results.js';
import type { AuthSettings, RemoteAuth, SessionLimits } from './registry-auth.js';
import type { HttpMethod, HttpPlan } from './registry-http.js';
import type { RegistryPrompt, RegistryResource } from './registry-kinds.js';

export type { Icon };

export type JsonSchema = { readonly [keyword: string]: unknown };

/** What a device command can do. */
export type Delivery = 'realtime' | 'mailbox' | 'both';

/** What one call wants. */
export type DeliveryChoice = 'realtime' | 'mailbox' | 'fallback';

/** A client that takes only part of JSON Schema. */
export type SchemaSubset = 'gemini' | 'openai-strict';

export interface Registry {
  readonly contract: number;
  readonly name: string;
  readonly version?: string;
  readonly instructions?: string;
  /** `false` leaves out `tb_help` and `tb_list_nodes`. */
  readonly controlTools?: boolean;
  /** The subset that the listed input schemas keep to. */
  readonly schemaSubset?: SchemaSubset;
  /** Each caller's calls to the entries that match a glob count against its rate, such as `10/min`. */
  readonly rateLimits?: readonly { readonly glob: string; readonly rate: string }[];
  readonly deliveryKey: string;
  readonly listing: 'full' | 'compact';
  readonly search: boolean;
  /** Descriptions of the tree's nodes. */
  readonly nodes: readonly { readonly path: string; readonly description: string }[];
  readonly upstreams: readonly Upstream[];
  /** Sorted by path. Paths have no leading slash. */
  readonly tools: readonly RegistryTool[];
  readonly resources?: readonly RegistryResource[];
  readonly prompts?: readonly RegistryPrompt[];
  readonly host?: RegistryHost;
  readonly auth?: AuthSettings;
  /** For web APIs, by the name that a provider gives as its `auth`. */
  readonly credentials?: Readonly<Record<string, RemoteAuth>>;
}

/** What a build knows of the host module. */
export interface HostInterface {
  readonly options: HostOptions;
  readonly args?: HostArguments;
  readonly authenticates?: boolean;
  readonly givesCredentials?: boolean;
}

export interface RegistryHost extends HostInterface {
  readonly load: () => Promise<{ readonly default: object }>;
}

/** What an upstream may send to the caller of its tools. */
export type Forwarded = 'elicitation' | 'sampling' | 'roots' | 'logging';

/** Any string in it may hold `${NAME}`, which is read from the environment when the gateway starts. */
export type Upstream = {
  readonly auth?: RemoteAuth;
  readonly perCaller?: boolean | SessionLimits;
  readonly forward?: readonly Forwarded[];
} & (
  | { readonly name: string; readonly url: string; readonly headers?: Readonly<Record<string, string>> }
  | { readonly name: string; readonly command: readonly string[]; readonly env?: Readonly<Record<string, string>> }
);

export interface Annotations {
  readonly readOnlyHint: boolean;
  readonly destructiveHint: boolean;
  readonly idempotentHint: boolean;
  readonly openWorldHint: boolean;
}

export interface RegistryTool {
  readonly path: string;
  readonly wireName: string;
  readonly title?: string;
  readonly description: string;
  /** What a call may send, with the delivery argument. */
  readonly inputSchema: JsonSchema;
  /** What `tools/list` gives instead, where a client refuses `inputSchema`. Nothing is checked against it. */
  readonly listedSchema?: JsonSchema;
  /** As advertised, widened for the delivery wrappers. */
  readonly outputSchema?: JsonSchema;
  /** The handler's own result, where `outputSchema` was widened. */
  readonly resultSchema?: JsonSchema;
  readonly annotations: Annotations;
  readonly icons?: readonly Icon[];
  readonly _meta?: Readonly<Record<string, unknown>>;
  readonly permissions: readonly string[];
  readonly delivery: Delivery;
  readonly timeoutMs: number;
  /** The arguments marked `x-mcp-header`: the keys that lead to each, and the header's name after `Mcp-Param-`. */
  readonly headerArguments?: readonly { readonly keys: readonly string[]; readonly header: string }[];
  readonly provider: HandlerProvider | UpstreamProvider | HttpProvider | DeviceProvider;
  readonly validators: ValidatorsLoader;
}

export interface HandlerBinding {
  readonly load: () => Promise<LoadedHandler>;
  /** `gateway.configuration`; `{}` when absent. */
  readonly configuration?: Readonly<Record<string, unknown>>;
  /** The key in the definition's `derivatives` that this tool came from. */
  readonly derivative?: string;
}

export interface HandlerProvider extends HandlerBinding {
  readonly kind: 'handler';
  /** Set where the handler has its own `checkAccess`, so that listing loads only those. */
  readonly checksAccess?: boolean;
}

export interface UpstreamProvider {
  readonly kind: 'upstream';
  /** Absent for a Drupal tool whose source names no upstream. */
  readonly upstream?: string;
  readonly remoteName: string;
}

export interface HttpProvider extends HttpPlan {
  readonly kind: 'http';
  readonly method: HttpMethod;
  /** May hold `${NAME}` anywhere, and `{argument}` in its path. */
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** The arguments that `headers` names as `{argument}`. Any other braces in them are text. */
  readonly inHeaders?: readonly string[];
  /** A name in the registry's `credentials`. */
  readonly auth?: string;
}

export interface DeviceProvider {
  readonly kind: 'device';
  readonly device: string;
}

/** What `devices/<id>.ts` exports as `device`: the code that stays out of the gateway. */
export interface DeviceRegistry {
  readonly contract: number;
  readonly id: string;
  readonly commands: readonly DeviceCommand[];
}

export interface DeviceCommand extends HandlerBinding {
  readonly path: string;
  readonly resultSchema?: JsonSchema;
  readonly timeoutMs: number;
  /** Absent in contract 1. */
  readonly validators?: ValidatorsLoader;
}

interface LoadedHandler {
  readonly execute: (input: never, gateway: HandlerGateway<never>) => unknown;
  checkAccess?(account: Account): boolean | Promise<boolean>;
}

/** Generated code names the types, so that a handler which disagrees with its schema fails `tsc`. */
export interface Handler<Input = never, Result = unknown> extends LoadedHandler {
  // A property and not a method, because TypeScript checks method parameters loosely.
  readonly execute: (
    input: Input,
    gateway: HandlerGateway<never>,
  ) => unknown extends Result ? unknown : Answer<Result> | Promise<Answer<Result>>;
}

type Answer<Wire> = Returned<Wire> | McpResult<Returned<Wire>>;

/** The values that serialise to `Wire`: read-only data will do, and so will a Date where any string will. */
type Returned<Wire> = unknown extends Wire
  ? // biome-ignore lint/suspicious/noExplicitAny: only an index signature of `any` admits interface types
    any
  : string extends Wire
    ? Wire | Date
    : Wire extends object
      ? { readonly [Key in keyof Wire]: Returned<Wire[Key]> }
      : Wire;

export type ValidatorsLoader = () => Promise<{ readonly default: (support: ValidatorSupport) => Validators }>;

/** What generated validators call, so that they need no imports. validation/support/ adds the members of contract 2. */
export interface ValidatorSupport {
  readonly equal: (left: unknown, right: unknown) => boolean;
  readonly ucs2length: (text: string) => number;
  /** `fullFormats` of ajv-formats. */
  readonly formats: Readonly<Record<string, unknown>>;
}

export interface Validators {
  /** Set since contract 2, where an absent `prepare` or `prune` means that the schema needs none. */
  readonly isComplete?: boolean;
  /** Set where the handler's own library judges the arguments, after `prepare` and `input`. */
  readonly hasLibraryInput?: boolean;
  /** The arguments without optional `null`s, and with defaults. It leaves the given value as it is. */
  prepare?(value: unknown): unknown;
  /** The result without the properties that its schema does not declare. It leaves the given value as it is. */
  prune?(value: unknown): unknown;
  /** Checks the handler's arguments, so without the delivery argument. It changes nothing. */
  readonly input: Validate;
  /** Checks the handler's own result, so without a delivery wrapper. */
  readonly output?: Validate;
}

export interface Validate {
  (value: unknown): boolean;
  readonly errors?: readonly ValidationIssue[] | null;
}

export interface ValidationIssue {
  readonly instancePath: string;
  readonly schemaPath: string;
  readonly keyword: string;
  readonly params: Readonly<Record<string, unknown>>;
  readonly message?: string;
}
