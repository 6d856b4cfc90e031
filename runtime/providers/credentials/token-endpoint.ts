import type { Expiring } from '../../shared/expiring-cache.js';
import { numberIn, textIn } from '../../shared/json.js';
import { describeRefusal, isSecureUrl, postAsClient } from '../../shared/oauth.js';
import type { TokenRequest } from '../../shared/registry-auth.js';
import type { Environment } from '../../shared/variables.js';
import { Failure } from '../remote/failure.js';
import { networkFailure } from '../remote/network.js';
import { fetchVia } from '../remote/proxy.js';

/** For an issuer that does not say how long its token lasts. A 401 renews it sooner. */
const DEFAULT_SECONDS = 300;
/** A token is replaced a little early, so that it does not expire on its way. */
const MARGIN_SECONDS = 30;

export function noToken(reason: string, cause?: unknown): Failure {
  return new Failure('unavailable', `needs a token, but ${reason}`, { cause });
}

/** Asks a token endpoint, with the fields of one grant. It follows no redirect, which would take the secret along. */
export async function requestToken(
  url: string,
  client: TokenRequest,
  grant: Readonly<Record<string, string>>,
  env: Environment,
): Promise<Expiring<string>> {
  if (!isSecureUrl(url)) throw noToken('its `tokenUrl` is not an https address');
  const { scope, resource, audience } = client;
  const start = Date.now();
  const fields = { ...grant, scope, resource, audience };
  const answer = await postAsClient((to, init) => fetchVia(env, to, init), url, client, fields).catch((error) => {
    if (error instanceof RangeError) throw noToken('the answer of the issuer is too large', error);
    throw noToken(`the issuer ${error?.name === 'TimeoutError' ? 'did not answer' : networkFailure(error).message}`);
  });
  if (answer.status !== 200) throw noToken(`the issuer refused to give one (${describeRefusal(answer)})`);
  const { access_token: token, token_type: type = 'bearer', expires_in: lifetime } = answer.body ?? {};
  if (typeof token !== 'string' || !/^[!-~]+$/.test(token) || textIn(type).toLowerCase() !== 'bearer') {
    throw noToken('the answer of the issuer holds no bearer token');
  }
  const seconds = numberIn(lifetime ?? DEFAULT_SECONDS) || 0;
  return { value: token, until: start + (seconds - Math.min(MARGIN_SECONDS, seconds / 2)) * 1000 };
}
