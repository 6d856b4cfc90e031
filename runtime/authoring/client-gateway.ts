import type { ContentBlock } from './results.js';

/** Who is calling. It never holds the caller's key. */
export interface Account {
  readonly id: string;
  readonly name: string;
  readonly permissions: readonly string[];
  hasPermission(permission: string): boolean;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export interface ElicitRequest {
  message: string;
  /** A flat object schema of primitive properties, as MCP's form elicitation allows. */
  requestedSchema: { readonly [keyword: string]: unknown };
}

/** Sends the user to a page, for what must not pass through the client, such as a password or a payment. */
export interface ElicitUrlRequest {
  mode: 'url';
  message: string;
  url: string;
}

export type LogLevel = 'debug' | 'info' | 'notice' | 'warning' | 'error' | 'critical' | 'alert' | 'emergency';

/** Text, an image or audio, or a model's use of a tool. */
export type SampleBlock = ContentBlock | { type: 'tool_use' | 'tool_result'; [field: string]: unknown };

/** The parameters of MCP's `sampling/createMessage`. */
export interface SampleRequest {
  /** A message's content may be a plain string. */
  messages: readonly { role: 'user' | 'assistant'; content: string | SampleBlock | readonly SampleBlock[] }[];
  maxTokens: number;
  systemPrompt?: string;
  temperature?: number;
  stopSequences?: readonly string[];
  includeContext?: 'none' | 'thisServer' | 'allServers';
  modelPreferences?: object;
  metadata?: object;
  tools?: readonly object[];
  toolChoice?: { mode?: 'auto' | 'required' | 'none' };
}

export interface SampleResult {
  role: 'user' | 'assistant';
  content: SampleBlock | SampleBlock[];
  /** The text blocks of `content`, joined. */
  text: string;
  model: string;
  stopReason?: string;
}

export interface Root {
  uri: string;
  name?: string;
}

export type ElicitResult<Answer = Record<string, string | number | boolean | string[]>> =
  { action: 'accept'; content: Answer } | { action: 'decline' | 'cancel'; content?: undefined };

/** What the host module adds to a handler's second argument. The generated registry declares `context` in it. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface HostAdditions {}

/**
 * The basic part of a handler's second argument. For `log`, `sample`, `roots`, `resourceUpdated` and questions with a URL,
 * annotate the parameter as `HandlerGateway`. Users' tests build objects of this type, so it gains no required member.
 */
export interface ClientGateway<Configuration = Readonly<Record<string, unknown>>> extends HostAdditions {
  readonly account: Account;
  /** The id in the request's log lines. The gateway always sets it; a stand-in that a test builds need not. */
  readonly requestId?: string;
  /** `defaultConfiguration`, overlaid with the derivative's `configuration`. */
  readonly configuration: Configuration;
  /** Aborted when the caller cancels or the call overruns `timeoutMs`. */
  readonly signal: AbortSignal;
  progress(update: Progress): Promise<void>;
  /**
   * Asks the user a question. The handler may run again from the top to receive the answer, so ask before any side
   * effect. `key` tells the questions of one call apart.
   */
  elicit<Answer = Record<string, string | number | boolean | string[]>>(
    key: string,
    request: ElicitRequest,
  ): Promise<ElicitResult<Answer>>;
}

/** A handler's second argument: its link to the call in progress. */
export interface HandlerGateway<Configuration = Readonly<Record<string, unknown>>>
  extends ClientGateway<Configuration> {
  /**
   * Asks the user a question, with a form or a URL. The handler may run again from the top to receive the answer, so ask
   * before any side effect. `key` tells the questions of one call apart.
   */
  elicit<Answer = Record<string, string | number | boolean | string[]>>(
    key: string,
    request: ElicitRequest | ElicitUrlRequest,
  ): Promise<ElicitResult<Answer>>;
  /** Asks the client's model. As with `elicit`, the handler may run again from the top. */
  sample(key: string, request: SampleRequest): Promise<SampleResult>;
  /** Asks which folders the client works in. As with `elicit`, the handler may run again from the top. */
  roots(key: string): Promise<Root[]>;
  /** Sends a message to the caller, if it wants that level. It is not written to the gateway's own log. */
  log(level: LogLevel, data: unknown): Promise<void>;
  /** Tells the clients that have subscribed to this URI, on any replica, that it has changed. */
  resourceUpdated(uri: string): Promise<void>;
}
