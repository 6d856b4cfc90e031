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

export type ElicitResult<Answer = Record<string, string | number | boolean | string[]>> =
  { action: 'accept'; content: Answer } | { action: 'decline' | 'cancel'; content?: undefined };

/** What the host module adds to a handler's second argument. The generated registry declares `context` in it. */
// biome-ignore lint/suspicious/noEmptyInterface: only an interface can be added to
export interface HostAdditions {}

/** A handler's second argument: its link to the call in progress. */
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
