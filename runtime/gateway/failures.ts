import { GatewayError } from '../shared/errors.js';
import { shorten } from '../validation/problems.js';

export function asGatewayError(error: unknown): GatewayError {
  if (error instanceof GatewayError) return error;
  return new GatewayError('internal', 'The gateway failed. The cause is in the log.', { cause: error });
}

/** The one answer for what is missing and for what is hidden. */
export function notFound(path: string): GatewayError {
  return new GatewayError('not_found', `There is nothing at ${JSON.stringify(shorten(path, 200))}.`);
}

/** An error where there is only text: over MCP and in a terminal. */
export function errorLine({ code, message, operationId }: GatewayError): string {
  return `${code}: ${message}${operationId && !message.includes(operationId) ? ` (operation ${operationId})` : ''}`;
}
