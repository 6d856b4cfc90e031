import { UnsecuredJWT } from 'jose';
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { Core } from '../../runtime/core/core.js';
import { features } from '../../runtime/gateway.js';
import { openStore } from '../../runtime/index.js';
import { runChecks } from '../../runtime/node/verify-checks.js';
import { gatewayOf, keyWith } from '../support/gateway.js';
import { RESOURCE, signingKey, startIssuer } from '../support/issuer.js';
import { registryOf, toolAt } from '../support/registry.js';

const METADATA = 'https://tools.example.com/.well-known/oauth-protected-resource/~mcp';
const tools = [toolAt('whoami', { execute: (_input, { account: { id, name } }) => ({ id, name }) })];
const now = () => Math.floor(Date.now() / 1000);
const later = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

function serve(issuer, auth, options) {
  const served = gatewayOf(tools, { ...issuer.options(auth), ...options });
  const call = (key) => served.http('whoami', { key, body: {} });
  return { ...served, call, status: async (key) => (await call(key)).status };
}

afterEach(() => vi.useRealTimers());

describe('finding the issuer', () => {
  const auth = { grants: [{ scope: 'read write', allow: ['**'] }] };

  test('the metadata is outside the base, and open to any origin', async () => {
    const issuer = await startIssuer();
    const { http } = serve(issuer, auth, { base: '/tools' });
    const headers = { origin: 'https://elsewhere.example' };
    for (const suffix of ['/~mcp', '/%7Emcp', '']) {
      const reply = await http(`.well-known/oauth-protected-resource${suffix}`, { headers });
      expect(reply.headers.get('access-control-allow-origin')).toBe('*');
      expect(reply.body).toEqual({
        resource: RESOURCE,
        authorization_servers: [issuer.url],
        bearer_methods_supported: ['header'],
        scopes_supported: ['read', 'write'],
      });
    }
    expect((await http('.well-known/oauth-protected-resource', { headers, method: 'OPTIONS' })).status).toBe(204);
    expect((await http('.well-known/oauth-protected-resource/other')).status).toBe(404);
    expect(issuer.requests).toEqual([]);
  });

  test('a request with no token is told where to get one, also in a browser', async () => {
    const origin = 'https://app.example';
    const { http } = serve(await startIssuer(), { ...auth, scopes: ['read'] }, { allowedOrigins: [origin] });
    const { status, headers } = await http('~mcp', { body: {}, headers: { origin } });
    expect([status, headers.get('www-authenticate')]).toEqual([
      401,
      `Bearer scope="read", resource_metadata="${METADATA}"`,
    ]);
    expect(headers.get('access-control-expose-headers')).toContain('WWW-Authenticate');
  });

  test('a gateway that lets everyone in does not advertise sign-in', async () => {
    const { http, status } = serve(await startIssuer(), auth, { localAccount: {} });
    expect([(await http('.well-known/oauth-protected-resource')).status, await status()]).toEqual([404, 200]);
  });

  test.each([
    '/.well-known/oauth-authorization-server/realms/acme',
    '/.well-known/openid-configuration/realms/acme',
    '/realms/acme/.well-known/openid-configuration',
  ])('an issuer with a path is found at %s', async (metadataPath) => {
    const issuer = await startIssuer({ path: '/realms/acme', metadataPath });
    expect(await serve(issuer).status(await issuer.sign())).toBe(200);
  });
});

describe('a JWT', () => {
  let issuer;
  let gateway;
  beforeAll(async () => {
    issuer = await startIssuer();
    issuer.keys.push(await signingKey('second'), await signingKey('edwards', 'EdDSA'), await signingKey('r', 'RS256'));
    gateway = serve(issuer);
  });
  const secret = () => ({ alg: 'HS256', kid: 'first', privateKey: Buffer.from(JSON.stringify(issuer.keys[0].jwk)) });
  const spliced = async () => {
    const [[header, , signature], [, claims]] = [await issuer.sign(), await issuer.sign({ sub: 'root' })].map((each) =>
      each.split('.'),
    );
    return [header, claims, signature].join('.');
  };

  test.each([
    ['has expired by a second', () => issuer.sign({ exp: now() - 1 }), 'has expired'],
    ['expired long ago', () => issuer.sign({ exp: 1 }), 'has expired'],
    ['has no expiry', () => issuer.sign({ exp: undefined }), 'no valid expiry'],
    ['has text as its expiry', () => issuer.sign({ exp: '99999999999' }), 'no valid expiry'],
    ['is not valid yet', () => issuer.sign({ nbf: now() + 600 }), 'not valid yet'],
    ['is from another issuer', () => issuer.sign({ iss: 'https://other.example' }), 'another issuer'],
    ['names the issuer with a slash', () => issuer.sign({ iss: `${issuer.url}/` }), 'another issuer'],
    ['has no issuer', () => issuer.sign({ iss: undefined }), 'another issuer'],
    ['is for another audience', () => issuer.sign({ aud: `${RESOURCE}2` }), 'audience'],
    ['has no audience', () => issuer.sign({ aud: undefined }), 'audience'],
    ['is an ID token', () => issuer.sign({ aud: 'client-id' }, { typ: 'JWT' }), 'audience'],
    ['is a logout token', () => issuer.sign({}, { typ: 'logout+jwt' }), 'not an access token'],
    ['is bound to a key', () => issuer.sign({ cnf: { jkt: 'x' } }), 'bound to a key'],
    ['has no subject', () => issuer.sign({ sub: undefined }), 'subject'],
    ['has a number as its subject', () => issuer.sign({ sub: 7, client_id: 'app' }), 'subject'],
    ['has a line break in its subject', () => issuer.sign({ sub: 'a\nb' }), 'subject'],
    ['is not signed', () => new UnsecuredJWT(issuer.claims()).encode(), 'algorithm'],
    ['uses the public key as a shared secret', () => issuer.sign({}, { key: secret() }), 'algorithm'],
    ['is signed by another key', async () => issuer.sign({}, { key: await signingKey('first') }), 'not signed with'],
    ['brings its own key', () => signingKey().then((key) => issuer.sign({}, { key, jwk: key.jwk })), 'not signed with'],
    ['has the claims of another token', spliced, 'not signed with'],
    ['is cut short', async () => (await issuer.sign()).slice(0, -10), 'not signed with'],
    ['is not JSON inside', () => 'eyXX.eyXX.abcd', 'malformed'],
    ['is opaque', () => 'abcdefgh', 'not a JWT'],
  ])('gets 401 if it %s', async (_name, make, reason) => {
    const token = await make();
    const { status, headers, body } = await gateway.call(token);
    expect([status, body.message]).toEqual([401, expect.stringContaining(reason)]);
    expect(headers.get('www-authenticate')).toBe(
      `Bearer error="invalid_token", error_description="${body.message}", resource_metadata="${METADATA}"`,
    );
    expect(JSON.stringify(gateway.logs)).not.toContain(token);
  });

  test.each([
    ['has several audiences', () => issuer.sign({ aud: ['other', RESOURCE] })],
    ['has the type JWT', () => issuer.sign({}, { typ: 'JWT' })],
    ['has no type', () => issuer.sign({}, { typ: undefined })],
    ['names no key', () => issuer.sign({}, { key: issuer.keys[1], kid: undefined })],
    ['uses EdDSA', () => issuer.sign({}, { key: issuer.keys[2] })],
    ['uses RSA', () => issuer.sign({}, { key: issuer.keys[3] })],
    ['comes from a clock that is ahead', () => issuer.sign({ nbf: now() + 20 })],
  ])('is accepted if it %s', async (_name, make) => {
    expect((await gateway.call(await make())).body).toEqual({ id: `${issuer.url}#ada`, name: 'ada' });
  });

  test('a client with no user is not the user of the same name', async () => {
    const { body } = await gateway.call(await issuer.sign({ sub: undefined, client_id: 'ada' }));
    expect(body.id).toBe(`${issuer.url}?client=ada`);
  });

  test('`audience` and `algorithms` narrow what is accepted', async () => {
    const { status } = serve(issuer, { audience: 'api://tools', algorithms: ['RS256'] });
    const [aud, key] = ['api://tools', issuer.keys[3]];
    const tokens = await Promise.all([issuer.sign({ aud }, { key }), issuer.sign({ aud }), issuer.sign({}, { key })]);
    expect(await Promise.all(tokens.map(status))).toEqual([200, 401, 401]);
  });

  test('a token that was accepted is refused from the moment that it expires', async () => {
    const token = await issuer.sign({ exp: now() + 20 });
    expect(await gateway.status(token)).toBe(200);
    later(20);
    expect(await gateway.status(token)).toBe(401);
  });
});

describe("the issuer's keys", () => {
  test('a new key works at once, many unknown keys cause one fetch, and a withdrawn key stops working', async () => {
    const issuer = await startIssuer();
    const { status } = serve(issuer);
    const old = await issuer.sign();
    expect(await Promise.all([old, old, await issuer.sign({ sub: 'bo' })].map(status))).toEqual([200, 200, 200]);
    expect(issuer.requests).toHaveLength(2);

    issuer.keys = [await signingKey('next')];
    const unknown = await Promise.all(['a', 'b', 'c'].map((kid) => issuer.sign({}, { kid })));
    expect(await Promise.all([await issuer.sign(), ...unknown].map(status))).toEqual([200, 401, 401, 401]);
    expect(issuer.count('/keys')).toBe(2);
    later(301);
    expect(await status(old)).toBe(401);
  });

  test.each([
    ['drops the connection', () => [0]],
    ['answers 500', () => [500, {}]],
    ['answers with a page', () => [200, '<html>']],
    ['answers 401 for its keys', ({ path }) => (path === '/keys' ? [401, {}] : undefined)],
    ['has no list of keys', ({ path }) => (path === '/keys' ? [200, {}] : undefined)],
    ['redirects for its keys', ({ path }) => (path === '/keys' ? [302, '', { location: '/keys2' }] : undefined)],
    ['names another issuer', ({ path }) => (path === '/keys' ? undefined : [200, { issuer: 'https://other.example' }])],
  ])('the answer is 503 while the issuer %s', async (_name, answer) => {
    const issuer = Object.assign(await startIssuer(), { answer });
    const { call, logs } = serve(issuer);
    const { status, headers, body } = await call(await issuer.sign());
    expect([status, body.retryable, headers.get('www-authenticate')]).toEqual([503, true, null]);
    expect(logs).toMatchObject([{ event: 'request_refused', cause: expect.stringContaining('issuer') }]);
    expect(issuer.count('/keys2')).toBe(0);
  });

  test('known keys outlast a short outage but not a long one, and the gateway recovers', async () => {
    const issuer = await startIssuer();
    const { status } = serve(issuer);
    expect(await status(await issuer.sign())).toBe(200);
    issuer.answer = () => [0];
    const token = await issuer.sign({ sub: 'bo' });
    expect(await status(token)).toBe(200);
    later(601);
    expect(await status(token)).toBe(503);
    issuer.answer = undefined;
    expect(await status(token)).toBe(200);
  });
});

describe('introspection', () => {
  test('an answer is shared and kept for a while, so a revoked token stops working after that', async () => {
    const issuer = await startIssuer();
    const { status } = serve(issuer, { introspection: issuer.client });
    const uncached = serve(issuer, {
      introspection: { ...issuer.client, authMethod: 'client_secret_post', cacheSeconds: 0 },
    });
    issuer.opaque.set('opaque', { active: true, ...issuer.claims() });
    expect(await Promise.all(['opaque', 'opaque', 'opaque'].map(status))).toEqual([200, 200, 200]);
    expect([issuer.count('/introspect'), await uncached.status('opaque')]).toEqual([1, 200]);
    issuer.opaque.clear();
    expect([await status('opaque'), await uncached.status('opaque')]).toEqual([200, 401]);
    later(30);
    expect(await status('opaque')).toBe(401);
  });

  test.each([
    [{ active: false }, 401],
    [{ aud: undefined }, 401],
    [{ aud: `${RESOURCE}2` }, 401],
    [{ iss: 'https://other.example' }, 401],
    [{ exp: 1 }, 401],
    [{ exp: 'soon' }, 401],
    [{ nbf: 9e9 }, 401],
    [{ token_type: 'refresh_token' }, 401],
    [{ typ: 'ID' }, 401],
    [{ token_use: 'id' }, 401],
    [{ typ: 'Bearer', token_use: 'access' }, 200],
    [{ active: 'false' }, 503],
    [{ iss: undefined, exp: undefined, aud: [RESOURCE] }, 200],
  ])('an answer with %o gives %i', async (claims, expected) => {
    const issuer = await startIssuer();
    issuer.opaque.set('opaque', { active: true, ...issuer.claims(claims) });
    expect(await serve(issuer, { introspection: issuer.client }).status('opaque')).toBe(expected);
  });

  test("the gateway's own wrong secret is an outage, and the log names the setting", async () => {
    const issuer = await startIssuer();
    const { status, logs } = serve(issuer, { introspection: { clientId: 'gateway', clientSecret: 'mistaken' } });
    expect(await status('opaque-token')).toBe(503);
    expect(logs[0].cause).toContain('HTTP 401, invalid_client). Check `auth.introspection`');
    expect(JSON.stringify(logs)).not.toMatch(/mistaken|opaque-token/);
  });

  test('stored keys work beside tokens, and no form of one is sent to the issuer', async () => {
    const [issuer, store] = await Promise.all([startIssuer(), openStore(':memory:')]);
    const { status } = serve(issuer, { introspection: issuer.client }, { store });
    const { id, key } = await keyWith(store, ['**']);
    expect(await status(key)).toBe(200);
    await store.revokeKey(id);
    expect(await Promise.all([key, `"${key}"`, `KEY=${key}`, key.slice(0, -1)].map(status))).toEqual([
      401, 401, 401, 401,
    ]);
    expect(issuer.requests).toEqual([]);
  });
});

describe('settings', () => {
  test('variables are filled in everywhere, and without one of them no token gets in', async () => {
    const issuer = await startIssuer();
    const auth = { issuer: '${ISSUER}', grants: [{ allow: ['**'] }, { claims: { g: '${BANNED}' }, deny: ['**'] }] };
    const { status } = serve(issuer, auth, { env: { ISSUER: issuer.url, BANNED: 'temps' } });
    expect([await status(await issuer.sign()), await status(await issuer.sign({ g: 'temps' }))]).toEqual([200, 404]);
    const broken = serve(issuer, auth, { env: { ISSUER: issuer.url } });
    expect(await broken.status(await issuer.sign())).toBe(503);
    expect(broken.logs[0]).toMatchObject({ event: 'sign_in_failed', cause: expect.stringContaining('BANNED') });
  });

  test("the resource's host needs no allowing, unless no token is asked for", async () => {
    const issuer = await startIssuer();
    const status = async (host, options, origin = `https://${host}`) => {
      const { gateway } = serve(issuer, { resource: '${URL}' }, { env: { URL: RESOURCE }, ...options });
      return (await gateway.fetch(new Request(`http://${host}/~help`, { headers: { host, origin } }))).status;
    };
    expect(await status('tools.example.com')).toBe(401);
    expect(await status('localhost', {}, 'https://tools.example.com')).toBe(401);
    expect(await status('other.example.com')).toBe(403);
    expect(await status('tools.example.com', { localAccount: {} })).toBe(403);
  });

  test('`authenticate` cannot stand beside `auth`', async () => {
    const issuer = await startIssuer();
    expect(() => serve(issuer, {}, { authenticate() {} })).toThrow('Keep either');
  });

  test.each([
    ['nothing', {}, {}, undefined],
    ['a slash too many', { issuer: '${ISSUER}/' }, {}, 'must be exactly that'],
    ['an unset variable', { audience: '${AUDIENCE}' }, {}, 'AUDIENCE'],
    ['an empty scope', { grants: [{ scope: '${EMPTY}', allow: ['**'] }] }, {}, 'is empty'],
    ['an empty denial', { grants: [{ deny: ['${EMPTY}'] }] }, {}, 'EMPTY is empty'],
    ['an empty claim', { grants: [{ claims: { g: '${EMPTY}' }, deny: ['**'] }] }, {}, 'EMPTY is empty'],
    ['two globs in one denial', { grants: [{ deny: ['${GLOBS}'] }] }, {}, 'not a single glob'],
    ['a glob that matches nothing', { grants: [{ allow: ['${TYPO}:read'] }] }, {}, '"biling/**" of a grant'],
    ['a resource without https', { resource: '${PLAIN}' }, {}, '`auth.resource` must be an https URL'],
    ['no PKCE', {}, { authorization_endpoint: 'https://id.example/auth' }, 'lacks S256'],
    ['no keys', {}, { jwks_uri: undefined }, '`jwks_uri`'],
    ['a wrong secret', { introspection: { clientId: 'gateway', clientSecret: 'x' } }, {}, 'invalid_client'],
  ])('`verify` finds %s', async (_name, auth, metadata, words) => {
    const issuer = await startIssuer();
    Object.assign(issuer.metadata, metadata);
    const registry = registryOf([], issuer.options(auth).registry);
    const env = {
      ISSUER: issuer.url,
      EMPTY: '',
      GLOBS: 'a/**,b/**',
      TYPO: 'biling/**',
      PLAIN: 'http://tools.example.com/~mcp',
    };
    const core = new Core({ registry, env, localAccount: {}, log() {} }, features);
    const checks = (await Promise.all(core.features.map((feature) => feature.verify?.() ?? []))).flat();
    const { checked, problems } = await runChecks(checks);
    expect(checked.issuers).toBe(1);
    expect(problems.map(({ message }) => message)).toEqual(words ? [expect.stringContaining(words)] : []);
  });
});
