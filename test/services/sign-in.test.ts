// The whole sign-in as a user meets it: a real issuer, a real browser, both official clients, and a built dist/.
import { request } from 'node:http';
import { join } from 'node:path';
import { StreamableHTTPClientTransport as ModernHttp } from '@modelcontextprotocol/client';
import { StreamableHTTPClientTransport as LegacyHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { exportJWK, generateKeyPair } from 'jose';
import Provider from 'oidc-provider';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { shipped, snapshot, tool } from '../commands/build/support.js';
import { launchChromium } from '../console/browser.js';
import { startSite } from '../providers/support/remote.js';
import { LEAN, MANIFEST } from '../support/compile.js';
import { listen, requestJson } from '../support/gateway.js';
import { connect, ERAS, textOf } from '../support/mcp.js';
import { createProject, runNode, startNode } from '../support/project.js';

const SECRET = 'a secret+with:marks';
const SCOPES = ['billing:read', 'billing:write'];

let format;
let answerAsIssuer;
let gatewayOrigin;
let browser;
let server;
let dist;
let project;

const issuer = await listen((incoming, outgoing) => answerAsIssuer(incoming, outgoing));
const callback = `${await listen((_incoming, outgoing) => outgoing.end('Signed in.'))}/callback`;
// The gateway must know its public address before it has a port, as it does behind a company's proxy.
const front = await listen((incoming, outgoing) => {
  const { method, headers, url } = incoming;
  const onAnswer = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
  incoming.pipe(request(gatewayOrigin + url, { method, headers }, onAnswer)).on('error', () => outgoing.destroy());
});
const resource = `${front}/tools/~mcp`;
const site = await startSite({
  call: (_params, { requestInfo }) => ({ content: [{ type: 'text', text: requestInfo.headers.authorization }] }),
  list: () => ({ tools: [{ name: 'crm/echo', inputSchema: { type: 'object' } }] }),
});
const env = { ISSUER: issuer, PUBLIC_URL: front, GATEWAY_SECRET: SECRET };

async function startProvider() {
  const key = await exportJWK((await generateKeyPair('RS256', { extractable: true })).privateKey);
  const provider = new Provider(issuer, {
    jwks: { keys: [key] },
    cookies: { keys: ['for this test'] },
    // A client registers with the scope that it first asks for, and this issuer would refuse it any other in this list.
    scopes: ['openid', 'billing:read'],
    ttl: { AccessToken: 600, ClientCredentials: 600, Grant: 600, Interaction: 600, Session: 600 },
    clients: [
      {
        client_id: 'gateway',
        client_secret: SECRET,
        grant_types: ['client_credentials'],
        response_types: [],
        redirect_uris: [],
      },
    ],
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
    extraTokenClaims: (_context, { accountId }) => ({ groups: accountId === 'ada' ? ['finance'] : [] }),
    features: {
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      introspection: { enabled: true, allowedPolicy: () => true },
      revocation: { enabled: true },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: SCOPES.join(' '), accessTokenFormat: format }) },
    },
  });
  answerAsIssuer = provider.callback();
}

beforeAll(async () => {
  await startProvider();
  const client = { clientId: 'gateway', clientSecret: '${GATEWAY_SECRET}' };
  const answering = (id, text) => tool(id, `execute: (_input, { account }): string => '${text} ' + account.name`);
  project = createProject({
    ...LEAN,
    'tools/total.ts': answering('billing/total', 'total for'),
    'tools/refund.ts': answering('billing/refund', 'refunded by'),
    'tools/salaries.ts': answering('hr/salaries', 'salaries for'),
    'tools/echo.tool.json': { ...MANIFEST, id: 'crm/echo', upstream: 'crm' },
    'toolwright.config.json': {
      upstreams: { crm: { url: site.url, auth: { clientCredentials: { ...client, tokenUrl: '${ISSUER}/token' } } } },
      auth: {
        issuer: '${ISSUER}',
        resource: '${PUBLIC_URL}/tools/~mcp',
        scopes: ['billing:read'],
        introspection: { ...client, cacheSeconds: 0 },
        grants: [
          { scope: 'billing:read', allow: ['billing/total', 'billing/refund:read', 'crm/**'] },
          { scope: 'billing:write', claims: { groups: 'finance' }, allow: ['billing/**'] },
        ],
      },
    },
  });
  expect(await project.run(['build'])).toMatchObject({ code: 0 });
  dist = shipped(project.root);
  server = startNode([join(dist, 'server.mjs'), 'serve', '--port', '0', '--base', '/tools'], { cwd: dist, env });
  gatewayOrigin = new URL(await server.listening()).origin;
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** One user at one client, which registers itself with the issuer. */
async function userAt(era, login) {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  // The issuer's pages name a font on the internet.
  await context.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const saved = {};
  const authProvider = {
    redirectUrl: callback,
    clientMetadata: {
      redirect_uris: [callback],
      grant_types: ['authorization_code'],
      token_endpoint_auth_method: 'none',
    },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => void Object.assign(saved, { client }),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => void Object.assign(saved, { tokens }),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => void Object.assign(saved, { verifier }),
    discoveryState: () => saved.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(saved, { discovery }),
    redirectToAuthorization: (url) => void Object.assign(saved, { url }),
  };
  let transport;
  return {
    saved,
    connect() {
      transport = new (era === ERAS[0] ? LegacyHttp : ModernHttp)(new URL(resource), { authProvider });
      return connect(era, transport);
    },
    async consent() {
      await page.goto(saved.url.href);
      expect(page.url()).toContain('/interaction/');
      if (!saved.tokens) {
        await page.locator('[name=login]').fill(login);
        await page.locator('[name=password]').fill('any');
        await page.getByRole('button', { name: 'Sign-in' }).click();
      }
      await page.getByRole('button', { name: 'Continue' }).click();
      await page.waitForURL((url) => url.href.startsWith(callback));
      const { searchParams } = new URL(page.url());
      await transport.finishAuth(era === ERAS[0] ? searchParams.get('code') : searchParams);
    },
  };
}

test.each(ERAS.flatMap((era) => ['jwt', 'opaque'].map((kind) => [era, kind])))(
  'the %s client signs in with a token that is %s, and steps up',
  async (era, kind) => {
    format = kind;
    const ada = await userAt(era, 'ada');
    await expect(ada.connect()).rejects.toThrow(/Unauthorized/);
    expect(Object.fromEntries(ada.saved.url.searchParams)).toMatchObject({ resource, scope: 'billing:read' });
    await ada.consent();
    expect(ada.saved.tokens.access_token.includes('.')).toBe(kind === 'jwt');

    const { names, call } = await ada.connect();
    expect((await names()).filter((name) => !name.startsWith('tb_'))).toEqual([
      'billing__refund',
      'billing__total',
      'crm__echo',
    ]);
    expect(textOf(await call('billing__total', {}))).toBe('total for ada');
    await expect(call('billing__refund', {})).rejects.toThrow(/Unauthorized/);
    expect(ada.saved.url.searchParams.get('scope')).toBe('billing:read billing:write');
    await ada.consent();
    expect(textOf(await call('billing__refund', {}))).toBe('refunded by ada');
    expect(server.output()).not.toContain(ada.saved.tokens.access_token);
  },
);

test("a user whom no grant would let refund is not offered it, and the upstream gets the gateway's token", async () => {
  format = 'opaque';
  const bo = await userAt(ERAS[1], 'bo');
  await expect(bo.connect()).rejects.toThrow(/Unauthorized/);
  await bo.consent();
  const { names, call } = await bo.connect();
  expect(await names()).not.toContain('billing__refund');

  const total = async (key) => (await requestJson(`${front}/tools/billing/total`, { key, body: {} })).status;
  const [, upstreamToken] = textOf(await call('crm__echo', {})).split(' ');
  const token = bo.saved.tokens.access_token;
  // The upstream's token is live, but for another audience.
  expect([await total(token), await total(upstreamToken)]).toEqual([200, 401]);
  const body = new URLSearchParams({ token, client_id: bo.saved.client.client_id });
  await fetch(`${issuer}/token/revocation`, { method: 'POST', body });
  expect(await total(token)).toBe(401);
});

test('dist/ verifies the issuer, and serves without a store', async () => {
  const verify = (more) => runNode([join(dist, 'server.mjs'), 'verify'], { cwd: dist, env: { ...env, ...more } });
  expect(await verify()).toMatchObject({ code: 0, stdout: expect.stringContaining('issuers: 1 of 1 ok') });
  expect(await verify({ GATEWAY_SECRET: 'wrong' })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('issuers: 0 of 1 ok'),
  });
  expect(Object.keys(snapshot(dist)).filter((name) => name.includes('.toolwright/'))).toEqual([]);
});

test('a project without `auth` bundles none of it', async () => {
  const found = (folder) => {
    const code = Object.values(snapshot(folder)).join('');
    return ['ERR_JWKS_NO_MATCHING_KEY', 'introspection_endpoint', 'grant-type:token-exchange'].filter((word) =>
      code.includes(word),
    );
  };
  expect(found(dist)).toHaveLength(3);
  project.write({ 'toolwright.config.json': { upstreams: { crm: { url: site.url } } } });
  expect(await project.run(['build'])).toMatchObject({ code: 0 });
  expect(found(join(project.root, 'dist'))).toEqual([]);
});
