// What every client of the plain HTTP routes does alike: the typed client, the commands and devices.
import { type ErrorBody, GatewayError } from '../shared/errors.js';
import { isObject, type Json, tryParseJson } from '../shared/json.js';

/** The URL that `serve` prints will do as well as the base. The result has no slash at its end. */
export function baseOf(url: string): string {
  return url.replace(/(\/(~|%7E)mcp)?\/*$/i, '');
}

export function isWellFormedKey(key: string): boolean {
  return /^[!-~]+$/.test(key);
}

/** The body of a success. Throws anything else as `GatewayError`. */
export function readAnswer(status: number, text: string): Json {
  const body = tryParseJson(text);
  if (status < 300 && body !== undefined) return body;
  // A proxy's error page says nothing about whether the call ran.
  throw errorIn(body) ?? notAGateway(status);
}

/** Other servers use codes such as `unavailable` too, without the promise that nothing ran, so all fields must fit. */
export function errorIn(body: Json | undefined): GatewayError | undefined {
  if (!isObject(body) || typeof body.code !== 'string' || typeof body.message !== 'string') return undefined;
  const { code, message, retryable, operationId } = body as unknown as ErrorBody;
  return typeof retryable === 'boolean' ? new GatewayError(code, message, { operationId }) : undefined;
}

export function notAGateway(status: number): GatewayError {
  const message = `The answer, with status ${status}, is not a Toolwright gateway's. Check the URL.`;
  return new GatewayError('result_unknown', message);
}
