import { wellFormed } from './json.js';

export type ErrorCode =
  | 'unauthenticated'
  | 'not_found'
  | 'permission_denied'
  | 'invalid_argument'
  | 'conflict'
  | 'tool_error'
  | 'unavailable'
  | 'timeout'
  | 'result_unknown'
  | 'rate_limited'
  | 'internal';

export interface ErrorBody {
  code: ErrorCode;
  message: string;
  retryable: boolean;
  operationId?: string;
  requestId?: string;
  /** Set where a rate limit says how long to wait. */
  retryAfterSeconds?: number;
}

type ErrorDetails = Pick<ErrorBody, 'operationId' | 'requestId' | 'retryAfterSeconds'>;

/** A failure that the caller sees. Its `cause` is for the log alone. */
export class GatewayError extends Error {
  override readonly name = 'GatewayError';
  readonly code: ErrorCode;
  /** True only where the call is known not to have run. */
  readonly retryable: boolean;
  readonly operationId: string | undefined;
  readonly requestId: string | undefined;
  readonly retryAfterSeconds: number | undefined;
  /** The value of the header `WWW-Authenticate`. */
  readonly challenge?: string;

  constructor(code: ErrorCode, message: string, options: ErrorOptions & ErrorDetails & { challenge?: string } = {}) {
    super(wellFormed(message), options);
    this.code = code;
    this.retryable = code === 'unavailable' || code === 'rate_limited';
    this.operationId = options.operationId;
    this.requestId = options.requestId;
    this.retryAfterSeconds = options.retryAfterSeconds;
    this.challenge = options.challenge;
  }

  toJSON(): ErrorBody {
    const { code, message, retryable, operationId, requestId, retryAfterSeconds } = this;
    const details = Object.entries({ operationId, requestId, retryAfterSeconds }).filter(([, value]) => value);
    return { code, message, retryable, ...Object.fromEntries(details) };
  }
}

/** Bad usage or configuration. A command prints the message, with no stack trace, and exits with 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asGatewayError(error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  return new GatewayError('internal', 'The gateway failed. The cause is in the log.', { cause: error });
}

/** The one answer for what is missing and for what is hidden. */
export function notFound(path: string): GatewayError {
  // A client that was given the usual address of an MCP server ends up here.
  const pointer = path === 'mcp' || path === '' ? ' MCP is served at ~mcp, with a tilde, and the console at ~ui.' : '';
  return new GatewayError('not_found', `There is nothing at ${JSON.stringify(shorten(path, 200))}.${pointer}`);
}

/** An error where there is only text: over MCP and in a terminal. */
export function errorLine({ code, message, operationId }: GatewayError): string {
  return `${code}: ${message}${operationId && !message.includes(operationId) ? ` (operation ${operationId})` : ''}`;
}

export function shorten(text: string, length = 80): string {
  return text.length > length ? `${wellFormed(text.slice(0, length))}…` : text;
}
