// The part of the registry's contract that describes resources and prompts. It holds only types.
import type { Account, HandlerGateway } from '../authoring/client-gateway.js';
import type { Icon } from '../authoring/definition.js';
import type { Completers, ListedResource, PromptResult, ResourceAnnotations } from '../authoring/kinds.js';
import type { JsonSchema, UpstreamProvider, ValidatorsLoader } from './registry.js';

/** A prompt's argument, or a variable of a resource's URI. Its value is always a string. */
export interface RegistryArgument {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly required: boolean;
  /** The only values that it takes. They are also its completions. */
  readonly choices?: readonly string[];
  readonly default?: string;
}

/** What resources and prompts have in common. */
export interface RegistryEntry {
  readonly path: string;
  /** The `name` that MCP lists. */
  readonly wireName: string;
  readonly title?: string;
  readonly description: string;
  readonly icons?: readonly Icon[];
  /** A resource's goes into its listing and its contents. An MCP App has its `csp` and the like in `ui`. */
  readonly _meta?: Readonly<Record<string, unknown>>;
  readonly permissions: readonly string[];
  readonly timeoutMs: number;
  readonly arguments: readonly RegistryArgument[];
  /** Set, together with `validators`, where a schema says more about the arguments than `arguments` can. */
  readonly inputSchema?: JsonSchema;
  readonly validators?: ValidatorsLoader;
}

export interface RegistryResource extends RegistryEntry {
  /** A URI, or a URI template if there is a `matcher`. */
  readonly uri: string;
  readonly matcher?: UriMatcher;
  readonly mimeType?: string;
  /** In bytes. */
  readonly size?: number;
  readonly annotations?: ResourceAnnotations;
  readonly provider: CodeProvider<ResourceHandler> | FileProvider | UpstreamResourceProvider;
}

export interface UpstreamResourceProvider extends Omit<UpstreamProvider, 'remoteName'> {
  /** Whether a template lists those of the upstream's resources that fit it. */
  readonly lists?: boolean;
}

/** How to take a URI apart. The gateway percent-decodes each value once. */
export interface UriMatcher {
  /** The text that every matching URI starts with. It narrows the search to a few templates. */
  readonly prefix: string;
  /** The source of an anchored regular expression, which needs no flags. */
  readonly pattern: string;
  /** The variable that each of the pattern's groups captures. */
  readonly groups: readonly string[];
  /** The variables of `{?a,b}`, in any order. With them, `pattern` sees only what comes before the `?`. */
  readonly query?: readonly string[];
}

export interface RegistryPrompt extends RegistryEntry {
  readonly provider: CodeProvider<PromptHandler> | TemplateProvider | UpstreamProvider;
}

/** The flags say what the handler has, so that a list or a completion loads only the code that it needs. */
export interface CodeProvider<Loaded> {
  readonly kind: 'handler';
  readonly load: () => Promise<Loaded>;
  /** `gateway.configuration`; `{}` when absent. */
  readonly configuration?: Readonly<Record<string, unknown>>;
  readonly derivative?: string;
  readonly checksAccess?: boolean;
  readonly lists?: boolean;
  /** The arguments that `complete` has a function for. */
  readonly completes?: readonly string[];
}

export interface FileProvider {
  readonly kind: 'file';
  /** No read leaves this folder. It is a `file:` URL, or a path from the gateway's `directory`. */
  readonly folder: URL | string;
  /** The file's path in the folder, as text and variables. Only a variable with `isPath` may hold a `/`. */
  readonly file: readonly (string | { readonly variable: string; readonly isPath?: boolean })[];
}

export interface TemplateProvider {
  readonly kind: 'template';
  /** Each `template` is the object that `Handlebars.precompile` wrote, with `noEscape`. */
  readonly load: () => Promise<readonly { readonly role: 'user' | 'assistant'; readonly template: object }[]>;
}

interface EntryHandler {
  checkAccess?(account: Account): boolean | Promise<boolean>;
  readonly complete?: Completers<Record<string, string>, never>;
}

/** Generated code names `Input`, so that a handler which disagrees with its URI fails `tsc`. */
export interface ResourceHandler<Input = never> extends EntryHandler {
  readonly read?: (variables: Input, gateway: HandlerGateway<never>) => unknown;
  readonly list?: (gateway: HandlerGateway<never>) => readonly ListedResource[] | Promise<readonly ListedResource[]>;
}

export interface PromptHandler<Input = never> extends EntryHandler {
  readonly render: (input: Input, gateway: HandlerGateway<never>) => PromptResult | Promise<PromptResult>;
}
