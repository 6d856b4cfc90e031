// The types of resources and prompts.
import type { Account, HandlerGateway } from './client-gateway.js';
import type { Icon } from './definition.js';
import type { ContentBlock } from './results.js';
import type { PlainSchema, TypedSchema } from './schema-types.js';

type Eventually<Result> = Result | Promise<Result>;

type Settings = Readonly<Record<string, unknown>>;

/** Suggests values for the arguments that it names. `others` holds those that the user has already filled in. */
export type Completers<Input, Configuration = Settings> = {
  readonly [Name in keyof Input]?: (
    prefix: string,
    others: Readonly<Record<string, string | undefined>>,
    gateway: HandlerGateway<Configuration>,
  ) => Eventually<readonly string[]>;
};

interface EntryFields<Input, Configuration> {
  /** Up to 64 of `a-z A-Z 0-9 . _ / -`. Slashes make a tree, which tools, resources and prompts share. */
  id: string;
  /** `false` leaves it out. */
  enabled: boolean;
  /** Sent as the MCP `title`. */
  label?: string;
  /** Another spelling of `label`. */
  title?: string;
  /** The declaration's doc comment may stand in. */
  description?: string;
  icons?: readonly Icon[];
  /** Sent to clients as it is. */
  _meta?: Settings;
  /** All are needed. `[]` says "none, on purpose". */
  permission?: string | readonly string[];
  /** Default: encoded from the path. */
  wireName?: string;
  /** @default 30000 */
  timeoutMs?: number;
  /** JSON Schema, or a library's schema, of an object of strings. Default: the type of the handler's first parameter. */
  inputSchema?: TypedSchema<unknown, Input> | PlainSchema;
  /** Decides on top of `permission`. A throw denies. */
  checkAccess?: (account: Account) => Eventually<boolean>;
  /** An argument whose type is a union of strings completes without this. */
  complete?: Completers<NoInfer<Input>, Configuration>;
}

export interface ResourceAnnotations {
  readonly audience?: readonly ('user' | 'assistant')[];
  /** From 0 to 1. */
  readonly priority?: number;
  /** An ISO 8601 time. */
  readonly lastModified?: string;
}

/** One of the resources that a template stands for. */
export interface ListedResource {
  readonly uri: string;
  /** Default: the URI. */
  readonly name?: string;
  readonly title?: string;
  readonly description?: string;
  /** Default: the template's. */
  readonly mimeType?: string;
  readonly size?: number;
  readonly annotations?: ResourceAnnotations;
}

/** The argument of `defineResource`. It has either `read` or `file`. */
export interface ResourceDefinition<Variables = Record<string, string>, Result = unknown, Configuration = Settings>
  extends EntryFields<Variables, Configuration> {
  /** A URI such as `docs://readme`, or a template such as `docs://pages/{slug}`. An MCP App's starts with `ui://`. */
  uri: string;
  mimeType?: string;
  /** In bytes. */
  size?: number;
  annotations?: ResourceAnnotations;
  /** The file to serve, relative to this source file. It may hold the URI's variables, as in `pages/{slug}.md`. */
  file?: string;
  /** Returns text, bytes, JSON data or `content()` of `resource` blocks. `undefined` means that there is no such resource. */
  read?: (variables: Variables, gateway: HandlerGateway<Configuration>) => Eventually<Result>;
  /** Gives the resources that `resources/list` shows for a template. */
  list?: (gateway: HandlerGateway<Configuration>) => Eventually<readonly ListedResource[]>;
}

export interface PromptMessage {
  readonly role: 'user' | 'assistant';
  readonly content: string | ContentBlock;
}

/** A string is one message from the user. */
export type PromptResult =
  string | readonly PromptMessage[] | { readonly description?: string; readonly messages: readonly PromptMessage[] };

/** The argument of `definePrompt`. */
export interface PromptDefinition<Input = Record<string, string>, Configuration = Settings>
  extends EntryFields<Input, Configuration> {
  render: (input: Input, gateway: HandlerGateway<Configuration>) => Eventually<PromptResult>;
}
