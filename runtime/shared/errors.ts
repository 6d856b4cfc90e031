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
}

/** A failure that the caller sees. Its `cause` is for the log alone. */
export class GatewayError extends Error {
  override readonly name = 'GatewayError';
  readonly code: ErrorCode;
  /** True only where the call is known not to have run. */
  readonly retryable: boolean;
  readonly operationId: string | undefined;

  constructor(code: ErrorCode, message: string, options: ErrorOptions & { operationId?: string } = {}) {
    super(message, options);
    this.code = code;
    this.retryable = code === 'unavailable' || code === 'rate_limited';
    this.operationId = options.operationId;
  }

  toJSON(): ErrorBody {
    const { code, message, retryable, operationId } = this;
    return operationId === undefined ? { code, message, retryable } : { code, message, retryable, operationId };
  }
}

/** Bad usage or configuration. A command prints the message, with no stack trace, and exits with 2. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
