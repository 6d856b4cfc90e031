import { type ErrorCode, GatewayError } from '../../shared/errors.js';
import type { Json } from '../../shared/json.js';
import { type Environment, unsetVariables } from '../../shared/variables.js';

interface FailureOptions {
  /** Set where the other side refused the request unread, and will take it again after this long. */
  readonly retryAfterMs?: number;
  /** Set where the request was refused unread because its session is gone. */
  readonly isSessionExpired?: boolean;
  /** Set where the request was refused unread because of its credentials. */
  readonly isUnauthorized?: boolean;
  /** For the log alone. */
  readonly cause?: unknown;
  /** The HTTP status of a refusal that held no answer. */
  readonly status?: number;
  /** The code of the other side's JSON-RPC error, and the protocol versions that the error names. */
  readonly rpcCode?: number;
  readonly supportedVersions?: readonly unknown[];
  /** The pages that the error wants the user to visit first. */
  readonly elicitations?: Json;
}

/** Why a remote call failed. The message completes "The upstream …" or "The service …", and holds no secret. */
export class Failure extends Error {
  constructor(
    readonly code: ErrorCode,
    predicate: string,
    readonly options: FailureOptions = {},
  ) {
    super(predicate);
  }

  get isRetryable(): boolean {
    return this.code === 'unavailable' || this.code === 'rate_limited';
  }

  /** The same failure in a later step of a call whose first step was accepted, so which must not be repeated. */
  afterDispatch(): Failure {
    return this.isRetryable ? new Failure('result_unknown', this.message) : this;
  }

  describe(subject: string): string {
    return `${subject} ${this.message}${/[.!?\u2026]$/.test(this.message) ? '' : '.'}`;
  }

  toGatewayError(subject: string): GatewayError {
    const outcome = this.code === 'result_unknown' ? ' The call may have run: check before you repeat it.' : '';
    const message = this.describe(subject) + (this.isRetryable ? ' Nothing was run.' : outcome);
    return new GatewayError(this.code, message, { cause: this.options.cause });
  }
}

export function requireVariables(settings: object, env: Environment): void {
  const names = unsetVariables(settings, env);
  if (names.length === 0) return;
  const needed = names.length === 1 ? `variable ${names[0]}, which is` : `variables ${names.join(', ')}, which are`;
  throw new Failure('unavailable', `needs the environment ${needed} not set`);
}

export function tooLarge(maxBytes: number): Failure {
  return new Failure('result_unknown', `sent a response over the limit of ${maxBytes} bytes (maxResponseBytes)`);
}
