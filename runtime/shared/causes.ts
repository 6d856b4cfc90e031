import { messageOf } from './errors.js';

/** For the log. Only an error's stack, since its other properties may hold a request with its secrets. */
export function describeCause(cause: unknown): string | undefined {
  if (cause === undefined || typeof cause === 'string') return cause;
  return cause instanceof Error ? (cause.stack ?? cause.message) : `A value of type ${typeof cause} was thrown.`;
}

/** Node reports a host with several addresses as an AggregateError, which has no message of its own. */
export function connectionProblem(error: unknown): string {
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}
