import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { listen } from './gateway.js';

export const RESOURCE = 'https://tools.example.com/~mcp';

export async function signingKey(kid, alg = 'ES256') {
  const { privateKey, publicKey } = await generateKeyPair(alg);
  return { kid, alg, privateKey, jwk: { ...(await exportJWK(publicKey)), kid } };
}

/**
 * An issuer on loopback that a test can change: its `keys`, `metadata`, the `opaque` tokens that it knows, and `answer`,
 * which may reply to a request in its place. `issued` holds the form of each token that it gave out.
 */
export async function startIssuer({ path = '', metadataPath = '/.well-known/oauth-authorization-server' } = {}) {
  const origin = await listen(async (request, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    const asked = { path: request.url, form, authorization: request.headers.authorization };
    issuer.requests.push(asked);
    const [status, body, headers] = (await issuer.answer?.(asked)) ?? usualAnswer(asked);
    if (status === 0) return request.socket.destroy();
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  function usualAnswer({ path, form, authorization }) {
    if (path === metadataPath) return [200, issuer.metadata];
    if (path === '/keys') return [200, { keys: issuer.keys.map(({ jwk }) => jwk) }];
    if (path !== '/introspect' && path !== '/token') return [404, 'Not found'];
    const isClient = authorization === `Basic ${btoa('gateway:s3cret%20%2B%3A')}` || form.client_secret === 's3cret +:';
    if (!isClient) return [401, { error: 'invalid_client' }];
    if (path === '/introspect') return [200, issuer.opaque.get(form.token) ?? { active: false }];
    const token = `issued-token-${issuer.issued.size + 1}`;
    issuer.issued.set(token, form);
    return [200, { access_token: token, token_type: 'Bearer', expires_in: 3600 }];
  }
  const url = origin + path;
  const issuer = {
    url,
    client: { clientId: 'gateway', clientSecret: 's3cret +:' },
    metadata: {
      issuer: url,
      jwks_uri: `${origin}/keys`,
      introspection_endpoint: `${origin}/introspect`,
      token_endpoint: `${origin}/token`,
    },
    keys: [await signingKey('first')],
    opaque: new Map(),
    issued: new Map(),
    requests: [],
    count: (path) => issuer.requests.filter((request) => request.path === path).length,
    claims: (more) => ({ iss: url, aud: RESOURCE, sub: 'ada', exp: Math.floor(Date.now() / 1000) + 3600, ...more }),
    sign: (more, { key = issuer.keys[0], ...header } = {}) =>
      new SignJWT(issuer.claims(more))
        .setProtectedHeader({ alg: key.alg, kid: key.kid, typ: 'at+jwt', ...header })
        .sign(key.privateKey),
    /** The options of `gatewayOf` for a gateway that trusts this issuer. */
    options: (auth, registry) => ({
      localAccount: undefined,
      env: {},
      registry: { auth: { issuer: url, resource: RESOURCE, grants: [{ allow: ['**'] }], ...auth }, ...registry },
    }),
  };
  return issuer;
}
