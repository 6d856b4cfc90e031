// The two ways from a token to its claims. Both throw `BadToken` if the token is at fault, and anything else in an outage.
import { decodeProtectedHeader, errors, type JWTVerifyOptions, type JWTVerifyResult, jwtVerify } from 'jose';
import { isDeeperThan, type JsonObject, numberIn, textIn } from '../../shared/json.js';
import { describeRefusal, postAsClient } from '../../shared/oauth.js';
import type { OAuthClient } from '../../shared/registry-auth.js';
import type { Issuer } from './issuer.js';

/** Its message goes to the caller, between the quotes of a header, so it holds nothing from the token. */
export class BadToken extends Error {}

export const EXPIRED = 'The token has expired.';
export const MALFORMED = 'The token is malformed.';
const OTHER_ISSUER = 'The token is from another issuer.';
const OTHER_AUDIENCE = 'The token is not meant for this server: its audience is another, or is missing.';
export const NOT_FOR_ACCESS = 'The token is not an access token.';

export const MAX_DEPTH = 64;
/** None uses a shared secret, with which a public key could be made to sign. */
const ALGORITHMS = ['RS', 'PS', 'ES'].flatMap((family) => [256, 384, 512].map((bits) => family + bits));
/** For an issuer whose clock is ahead. A token's expiry gets no such allowance. */
const CLOCK_TOLERANCE_SECONDS = 60;
/** Many issuers do not use the `at+jwt` of RFC 9068, but a token that says it is something else is not for access. */
const ACCESS_TYPE = /^(?:application\/)?(?:at\+)?jwt$/i;

const CLAIM_PROBLEMS: Readonly<Record<string, string>> = {
  iss: OTHER_ISSUER,
  aud: OTHER_AUDIENCE,
  exp: 'The token has no valid expiry.',
  nbf: 'The token is not valid yet.',
};

export function isJwt(token: string): boolean {
  return /^ey[\w-]+\.[\w-]+\.[\w-]*$/.test(token);
}

export async function claimsOfJwt(
  token: string,
  issuer: Issuer,
  audience: string,
  algorithms: readonly string[] = [...ALGORITHMS, 'EdDSA', 'Ed25519'],
): Promise<JsonObject> {
  if (!hasSoundHeader(token)) throw new BadToken(MALFORMED);
  const { payload, protectedHeader } = await verifyJwt(token, issuer, {
    issuer: issuer.url,
    audience,
    algorithms: [...algorithms],
    requiredClaims: ['exp'],
    clockTolerance: CLOCK_TOLERANCE_SECONDS,
  }).catch((error) => {
    throw error instanceof errors.JOSEError ? new BadToken(reasonFor(error)) : error;
  });
  if (!ACCESS_TYPE.test(textIn(protectedHeader.typ ?? 'jwt'))) throw new BadToken(NOT_FOR_ACCESS);
  return payload as JsonObject;
}

/** jose runs out of stack on a header that nests too deep, which would pass for the issuer's outage. */
function hasSoundHeader(token: string): boolean {
  try {
    return !isDeeperThan(decodeProtectedHeader(token), MAX_DEPTH);
  } catch {
    return false;
  }
}

/** A token that names no key may be signed with any of the issuer's. */
async function verifyJwt(token: string, issuer: Issuer, options: JWTVerifyOptions): Promise<JWTVerifyResult> {
  try {
    return await jwtVerify(token, issuer.keyFor, options);
  } catch (error) {
    if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
    for await (const key of error) {
      try {
        return await jwtVerify(token, key, options);
      } catch (failure) {
        if (!(failure instanceof errors.JWSSignatureVerificationFailed)) throw failure;
      }
    }
    throw new errors.JWSSignatureVerificationFailed();
  }
}

function reasonFor(error: errors.JOSEError): string {
  if (error instanceof errors.JWTExpired) return EXPIRED;
  if (error instanceof errors.JOSEAlgNotAllowed) return 'The token is signed with an algorithm that is not accepted.';
  if (error instanceof errors.JWKSNoMatchingKey || error instanceof errors.JWSSignatureVerificationFailed) {
    return 'The token is not signed with a key of the issuer.';
  }
  const problem = error instanceof errors.JWTClaimValidationFailed ? CLAIM_PROBLEMS[error.claim] : undefined;
  return problem ?? MALFORMED;
}

export async function claimsByIntrospection(
  token: string,
  issuer: Issuer,
  audience: string,
  client: OAuthClient,
): Promise<JsonObject> {
  const url = await issuer.endpoint('introspection_endpoint');
  const answer = await postAsClient(issuer.send, url, client, { token, token_type_hint: 'access_token' });
  // The one refusal that is about the token, and not about the gateway's own client.
  if (answer.body?.error === 'unsupported_token_type') throw new BadToken(NOT_FOR_ACCESS);
  if (answer.status !== 200 || typeof answer.body?.active !== 'boolean') {
    throw new Error(`The issuer refused introspection (${describeRefusal(answer)}). Check \`auth.introspection\`.`);
  }
  const { active, iss = issuer.url, aud, nbf, token_type: type = 'bearer' } = answer.body;
  if (!active) throw new BadToken('The token is unknown, revoked or expired.');
  if (iss !== issuer.url) throw new BadToken(OTHER_ISSUER);
  if (![aud].flat().includes(audience)) throw new BadToken(OTHER_AUDIENCE);
  if (!/^(?:bearer|access_token)$/i.test(textIn(type))) throw new BadToken(NOT_FOR_ACCESS);
  if (!(numberIn(nbf ?? 0) <= Date.now() / 1000 + CLOCK_TOLERANCE_SECONDS)) throw new BadToken(CLAIM_PROBLEMS.nbf);
  return answer.body;
}
