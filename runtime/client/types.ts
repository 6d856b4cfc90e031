import type { ContentBlock } from '../authoring/results.js';
import type { Operation as AnyOperation } from '../shared/operation.js';
import type { DeliveryChoice } from '../shared/registry.js';
import type { Answerers } from './rounds.js';

/** The shape of `Tools` in the generated types.ts. */
export type ToolMap<Tools> = { [Path in keyof Tools]: { input: object; output: unknown; delivery: DeliveryChoice } };

/** The shape of `Resources` and of `Prompts` in the generated types.ts. */
export type InputMap<Entries> = { [Path in keyof Entries]: { input: object } };

export type NoEntries = Record<never, never>;

/** What a read gives. Each part has `text` or, in Base64, `blob`. */
export interface ResourceContents {
  readonly contents: readonly {
    readonly uri: string;
    readonly mimeType?: string;
    readonly text?: string;
    readonly blob?: string;
    readonly _meta?: Readonly<Record<string, unknown>>;
  }[];
}

export interface RenderedPrompt {
  readonly description: string;
  readonly messages: readonly { readonly role: 'user' | 'assistant'; readonly content: ContentBlock }[];
}

export type Operation<Result = unknown> = Omit<AnyOperation, 'result'> & { result?: Result };

export interface ClientOptions extends Answerers {
  /** The gateway's address, with its base path. */
  readonly url: string | URL;
  readonly key?: string;
  /** Default: the global `fetch`. A gateway's own `fetch` needs no socket. */
  readonly fetch?: (request: Request) => Promise<Response>;
}

export interface RequestOptions {
  readonly signal?: AbortSignal;
}

export interface DeliveryOptions<Choice extends DeliveryChoice> extends RequestOptions {
  readonly delivery: Choice;
  /** Makes a retry return the same operation. */
  readonly idempotencyKey?: string;
  readonly ttlSeconds?: number;
}

type Realtime<Result> = { delivery: 'realtime'; result: Result };
type Queued<Result> = { delivery: 'mailbox'; operation: Operation<Result> };

type Delivered<Tool extends { output: unknown; delivery: DeliveryChoice }, Choice> = Choice extends 'realtime'
  ? Realtime<Tool['output']>
  :
      | Queued<Tool['output']>
      | (Choice extends 'fallback' ? ('realtime' extends Tool['delivery'] ? Realtime<Tool['output']> : never) : never);

/** What follows the path in a call with no choice of delivery. A mailbox-only command has no such call. */
type BareArguments<Tool extends { input: object; delivery: DeliveryChoice }> = [Tool['delivery']] extends [never]
  ? InputArguments<Tool['input']>
  : 'realtime' extends Tool['delivery']
    ? InputArguments<Tool['input']>
    : [input: Tool['input'], options: never];

type InputArguments<Input> =
  Record<never, never> extends Input
    ? [input?: Input, options?: RequestOptions & { delivery?: undefined }]
    : [input: Input, options?: RequestOptions & { delivery?: undefined }];

/** Every method throws `GatewayError` when the gateway refuses or the call fails. */
export interface Client<
  Tools extends ToolMap<Tools>,
  Resources extends InputMap<Resources> = NoEntries,
  Prompts extends InputMap<Prompts> = NoEntries,
> {
  /** Reads the resource at a path, given its URI's variables. */
  read<Path extends keyof Resources & string>(
    path: Path,
    ...rest: InputArguments<Resources[Path]['input']>
  ): Promise<ResourceContents>;
  readUri(uri: string, options?: RequestOptions): Promise<ResourceContents>;
  getPrompt<Path extends keyof Prompts & string>(
    path: Path,
    ...rest: InputArguments<Prompts[Path]['input']>
  ): Promise<RenderedPrompt>;
  call<Path extends keyof Tools & string, Choice extends Tools[Path]['delivery']>(
    path: Path,
    input: Tools[Path]['input'],
    options: DeliveryOptions<Choice>,
  ): Promise<Delivered<Tools[Path], Choice>>;
  call<Path extends keyof Tools & string>(
    path: Path,
    ...rest: BareArguments<Tools[Path]>
  ): Promise<Tools[Path]['output']>;
  operation<Result>(operation: Operation<Result> | string, options?: RequestOptions): Promise<Operation<Result>>;
  cancel<Result>(operation: Operation<Result> | string, options?: RequestOptions): Promise<Operation<Result>>;
  /** Asks until the operation is neither queued nor claimed, and returns it, whichever way it ended. */
  wait<Result>(operation: Operation<Result> | string, options?: RequestOptions): Promise<Operation<Result>>;
}
