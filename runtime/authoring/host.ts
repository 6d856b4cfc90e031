import type { Account } from './client-gateway.js';
import type { Identity, IdentityAnswer } from './identity.js';
import type { McpResult } from './results.js';

export type OptionValue = string | number | boolean;

/** A setting of a deployment. Its key gives its flag: `readOnly` is `--read-only`. */
export interface HostOption {
  /** Shown by `serve --help`. */
  readonly description?: string;
  /** @default 'string' */
  readonly type?: 'string' | 'number' | 'integer' | 'boolean';
  /** The environment variable that is read when the flag is not given. */
  readonly env?: string;
  readonly default?: OptionValue | readonly OptionValue[];
  /** Without a value, the server does not start. */
  readonly required?: boolean;
  /** The flag may be repeated, and the variable holds values between commas. */
  readonly list?: boolean;
  readonly choices?: readonly (string | number)[];
  /** The value is kept out of logs and errors, and the variable `NAME_FILE` may name a file that holds it. */
  readonly secret?: boolean;
}

/** What the words after `serve` are. */
export interface HostArguments {
  /** The word for one of them, such as `folder`. */
  readonly name: string;
  readonly description?: string;
  /** Without at least one, the server does not start. */
  readonly required?: boolean;
}

export type HostOptions = Readonly<Record<string, HostOption>>;

type OneValue<Option> = Option extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Option extends { type: 'boolean' }
    ? boolean
    : Option extends { type: 'number' | 'integer' }
      ? number
      : string;

type ValueOf<Option> = Option extends { list: true }
  ? OneValue<Option>[]
  : Option extends { required: true } | { default: unknown } | { type: 'boolean' }
    ? OneValue<Option>
    : OneValue<Option> | undefined;

export interface HostSettings<Options> {
  readonly options: { -readonly [Name in keyof Options]: ValueOf<Options[Name]> };
  readonly args: string[];
}

/** An entry of the registry, as the host module sees it. */
export interface HostEntry {
  /** `tool`, `resource` or `prompt`. */
  readonly kind: string;
  readonly path: string;
  readonly wireName: string;
  readonly description: string;
  readonly permissions: readonly string[];
  readonly readOnly: boolean;
  readonly destructive: boolean;
  readonly idempotent: boolean;
  readonly openWorld: boolean;
}

/** A call that has passed access and validation. */
export interface HostCall<Context = unknown> extends HostEntry {
  /** Set where a resource template is asked for its list, or an argument for its completions. */
  readonly action?: 'list' | 'complete';
  /** A frozen copy of the arguments. */
  readonly input: Readonly<Record<string, unknown>>;
  readonly account: Account;
  readonly context: Context;
  readonly requestId?: string;
  readonly signal: AbortSignal;
}

/** Anything but `undefined`, so that a forgotten `return` is a type error. */
type Answer = string | number | boolean | null | (object & { then?: never });

/** Returns what `next` gives, or anything that a handler may return. */
export type Middleware<Context = unknown> = (
  call: HostCall<Context>,
  next: () => Promise<McpResult<Record<string, unknown>>>,
) => Answer | Promise<Answer>;

type Verdict = boolean | { readonly description: string };

/** The argument of `defineHost`. */
export interface HostDefinition<Options = HostOptions, Context = unknown> {
  /** Read at build time, so every value must be static. */
  readonly options?: Options;
  /** Read at build time too. */
  readonly args?: HostArguments;
  /** Runs before the first request. Its result is `gateway.context`; without it, that is `{ options, args }`. */
  start?(settings: HostSettings<Options>): Context | Promise<Context>;
  /** Runs when the last call has ended. */
  stop?(context: NoInfer<Context>): unknown;
  /** Asked once for each entry. `false` leaves the entry out. */
  configure?(entry: HostEntry, context: NoInfer<Context>): Verdict | Promise<Verdict>;
  /** The first is the outermost. */
  readonly middleware?: readonly Middleware<NoInfer<Context>>[];
  /** Brings your own identities, in place of stored keys. Return nothing for a 401, and throw for a 503. */
  authenticate?(request: Request, context: NoInfer<Context>): IdentityAnswer;
  /** Gives the present state of an identity, before its queued call goes to a device. Nothing refuses the call. */
  refreshIdentity?(identity: Identity, context: NoInfer<Context>): IdentityAnswer;
  /** Gives this caller's own credentials for an upstream or a web API. It is asked on every call. */
  credentials?(
    upstream: string,
    account: Account,
    context: NoInfer<Context>,
  ): HostCredentials | Promise<HostCredentials>;
}

/** `headers` are for a `url`, and `env` is for a `command`. With nothing, only the configured settings are used. */
export type HostCredentials =
  | { readonly headers: Readonly<Record<string, string>> }
  | { readonly env: Readonly<Record<string, string>> }
  | null
  | undefined;

/** The context of a host module. Importing CommonJS may wrap its default export twice. */
export type ContextOf<Module> = Module extends { default: infer Inner }
  ? ContextOf<Inner>
  : Module extends { start?(settings: never): infer Started }
    ? Awaited<Started>
    : never;

/** Declares the code that runs around the handlers. It is the default export of `toolwright.host.ts`. */
export function defineHost<const Options extends HostOptions = Record<never, never>, Context = HostSettings<Options>>(
  definition: HostDefinition<Options, Context>,
): HostDefinition<Options, Context> {
  return definition;
}
