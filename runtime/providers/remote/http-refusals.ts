import { Failure } from './failure.js';
import { describeStatus } from './network.js';
import type { Secrets } from './secrets.js';

const SEND_TOKEN = 'send it in its `headers`, as `Authorization: "Bearer ${TOKEN}"`';

/** For a 401 or a 403. `sent` holds the headers of the upstream's settings, and `isLeased` says whether more were added. */
export function credentialsFailure({ status, headers }: Response, sent: Headers, isLeased: boolean): Failure {
  const challenge = headers.get('www-authenticate') ?? '';
  const usesOAuth = /resource_metadata=|realm="OAuth"/i.test(challenge);
  const hasOwnHeaders = [...sent.keys()].some((name) => name !== 'user-agent');
  let predicate = `refused the credentials in its \`headers\` (HTTP ${status})`;
  if (isLeased) {
    predicate = `refused the credentials that the gateway got for it (HTTP ${status})`;
  } else if (usesOAuth && sent.has('authorization')) {
    predicate += '. It uses OAuth, so the token may have expired, or lack a scope';
  } else if (usesOAuth) {
    predicate = `wants OAuth sign-in (HTTP ${status}), and the gateway opens no browser. Give it an \`auth\`, or get a token from its issuer and ${SEND_TOKEN}`;
  } else if (!hasOwnHeaders) {
    predicate = `wants credentials (HTTP ${status}), and has none. Get an API key or an OAuth token, and ${SEND_TOKEN}`;
  }
  return new Failure('unavailable', predicate, { isUnauthorized: status === 401 });
}

/** For a status that comes with no answer to the request. */
export function statusFailure(response: Response, text: string, secrets: Secrets): Failure {
  const { status } = response;
  if (status < 400) {
    return new Failure('result_unknown', `redirects elsewhere (HTTP ${status}); give the final address as its \`url\``);
  }
  const code = status === 413 ? 'invalid_argument' : status < 500 ? 'unavailable' : 'result_unknown';
  return new Failure(code, describeStatus(response, text, secrets), { status });
}
