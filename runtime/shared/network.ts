import { messageOf } from './errors.js';

type NetworkError = { readonly code?: string; readonly syscall?: string } | undefined;

const NO_CONNECTION = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;

/** Node reports a host with several addresses as an AggregateError, with one error for each. */
function attemptsOf(error: unknown): NetworkError[] {
  return error instanceof AggregateError && error.errors.length > 0 ? error.errors : [error as NetworkError];
}

/**
 * Only a failure to find or reach the host proves that nothing was sent. A TLS error does not, because some of them
 * arrive after the request has been written.
 */
export function wasNeverSent(error: unknown): boolean {
  return attemptsOf(error).every(
    (each) => each?.syscall === 'connect' || each?.syscall === 'getaddrinfo' || NO_CONNECTION.test(each?.code ?? ''),
  );
}

export function connectionCode(error: unknown): string | undefined {
  return attemptsOf(error)[0]?.code;
}

export function connectionProblem(error: unknown): string {
  return messageOf(attemptsOf(error)[0]);
}

export function hasUnknownIssuer(error: unknown): boolean {
  return /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/.test(connectionCode(error) ?? '');
}

/** A clause to follow the failure of an HTTPS request, or nothing. */
export function trustAdvice(error: unknown): string {
  return hasUnknownIssuer(error)
    ? '; to trust a private certificate authority, name its file in NODE_EXTRA_CA_CERTS'
    : '';
}
