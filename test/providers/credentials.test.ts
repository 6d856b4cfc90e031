import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ToolError } from '../../runtime/authoring/index.js';
import { openStore } from '../../runtime/index.js';
import { createUpstreamPool } from '../../runtime/providers/upstream.js';
import { gatewayOf, keyWith } from '../support/gateway.js';
import { startIssuer } from '../support/issuer.js';
import { repository } from '../support/project.js';
import { toolAt } from '../support/registry.js';
import { startService, startSite, toolCall } from './support/remote.js';

const remote = (path, remoteName = path) =>
  toolAt(path, { provider: { kind: 'upstream', upstream: 'crm', remoteName } });
const ownToken = (issuer, more) => ({
  clientCredentials: { tokenUrl: `${issuer.url}/token`, ...issuer.client, ...more },
});
const bearerOf = ({ authorization }) => authorization?.replace('Bearer ', '');
const hostWith = (credentials) => ({
  options: {},
  givesCredentials: true,
  load: async () => ({ default: { start: () => 'the context', credentials } }),
});

/** An upstream that says which token and session a call came with, and refuses the tokens in `revoked`. */
async function crm(issuer, settings, { hold, registry, ...options } = {}) {
  const revoked = new Set();
  const site = await startSite({
    intercept: (_message, response, { headers }) => revoked.has(bearerOf(headers)) && response.writeHead(401).end(),
    async call({ name }, { requestInfo, sessionId }) {
      await hold?.();
      const token = bearerOf(requestInfo.headers);
      if (name === 'fail') return { isError: true, content: [{ type: 'text', text: `Failed for ${token}` }] };
      return { content: [], structuredContent: { token, sessionId } };
    },
  });
  const upstreams = [{ name: 'crm', url: site.url, ...settings }];
  const served = gatewayOf([remote('who'), remote('fail')], {
    ...issuer.options({}, { upstreams, ...registry }),
    ...options,
  });
  const send = async (key, path = 'who') => (await served.http(path, { key, body: {} })).body;
  return { ...served, site, revoked, send, as: async (sub, path) => send(await issuer.sign({ sub }), path) };
}

afterEach(() => vi.useRealTimers());

describe('client credentials for an upstream', () => {
  test('one token serves many calls at once, and a new one comes before it expires', async () => {
    const issuer = await startIssuer();
    const auth = ownToken(issuer, { clientSecret: '${SECRET}', scope: 'crm' });
    const { as, site } = await crm(issuer, { auth }, { env: { SECRET: issuer.client.clientSecret } });
    const answers = await Promise.all(['a', 'b', 'c', 'd'].map((sub) => as(sub)));
    expect(new Set(answers.map(JSON.stringify)).size).toBe(1);
    expect([...issuer.issued]).toEqual([
      [answers[0].token, { grant_type: 'client_credentials', scope: 'crm', resource: site.url }],
    ]);
    vi.setSystemTime(Date.now() + 3580_000);
    expect(await as('a')).toEqual({ ...answers[0], token: 'issued-token-2' });
  });

  test('a 401 renews the token once, however many calls meet it, and no call runs twice', async () => {
    const issuer = await startIssuer();
    const { as, site, revoked } = await crm(issuer, { auth: ownToken(issuer) });
    revoked.add('issued-token-1');
    expect((await as('a')).token).toBe('issued-token-2');
    revoked.add('issued-token-2');
    const answers = await Promise.all(['a', 'b', 'c'].map((sub) => as(sub)));
    expect(answers.map(({ token }) => token)).toEqual(Array(3).fill('issued-token-3'));
    revoked.add('issued-token-3').add('issued-token-4');
    expect(await as('a')).toMatchObject({ code: 'unavailable', message: expect.stringContaining('HTTP 401') });
    expect([issuer.issued.size, site.runs.length]).toEqual([4, 4]);
  });

  test('an error that quotes the token does not show it', async () => {
    const issuer = await startIssuer();
    const { as } = await crm(issuer, { auth: ownToken(issuer) });
    expect((await as('a', 'fail')).message).toBe('Failed for [redacted]');
  });

  test.each([
    ['refuses', [400, { error: 'invalid_scope', error_description: 's3cret +:' }], 'HTTP 400, invalid_scope'],
    ['drops the connection', [0], 'dropped the connection'],
    ['redirects', [307, '', { location: '/elsewhere' }], 'HTTP 307'],
    ['gives a page', [200, '<html>'], 'no bearer token'],
    ['gives a token with a line break', [200, { access_token: 's3cret\nx' }], 'no bearer token'],
    ['gives a bound token', [200, { access_token: 'x', token_type: 'DPoP' }], 'no bearer token'],
  ])('the call is unavailable and unsent while the issuer %s', async (_name, answer, words) => {
    const issuer = await startIssuer();
    issuer.answer = ({ path }) => (path === '/token' ? answer : undefined);
    const { as, site, logs } = await crm(issuer, { auth: ownToken(issuer) });
    const refusal = await as('a');
    expect(refusal).toMatchObject({ code: 'unavailable', message: expect.stringContaining(words) });
    expect([site.requests, issuer.count('/elsewhere')]).toEqual([[], 0]);
    expect(JSON.stringify([refusal, logs])).not.toContain('s3cret');
    issuer.answer = undefined;
    expect((await as('a')).token).toBe('issued-token-1');
  });
});

describe('token exchange', () => {
  test("each caller has their own token and session, and the upstream never sees a caller's token", async () => {
    const issuer = await startIssuer();
    const { send, site } = await crm(issuer, { auth: { tokenExchange: { ...issuer.client, audience: 'crm' } } });
    const claims = [
      { sub: 'a' },
      { sub: 'b' },
      { sub: 'a', scope: 'more' },
      { sub: 'a', client_id: 'other' },
      { sub: 'a', org_id: 'other' },
    ];
    const keys = await Promise.all(claims.map((each) => issuer.sign(each)));
    const answers = await Promise.all([...keys, ...keys, ...keys].map((key) => send(key)));
    expect(answers.map(({ token }) => issuer.issued.get(token).subject_token)).toEqual([...keys, ...keys, ...keys]);
    expect([issuer.issued.size, site.sessions.size]).toEqual([5, 5]);
    expect(issuer.issued.get(answers[0].token)).toEqual({
      grant_type: 'urn:ietf:params:oauth:grant-type:token-exchange',
      subject_token: keys[0],
      subject_token_type: 'urn:ietf:params:oauth:token-type:access_token',
      requested_token_type: 'urn:ietf:params:oauth:token-type:access_token',
      audience: 'crm',
    });
    const renewed = await send(await issuer.sign({ sub: 'a', jti: 'renewed' }));
    expect(renewed).toEqual({ token: 'issued-token-6', sessionId: answers[0].sessionId });
    expect(JSON.stringify(site.requests)).not.toContain('eyJ');
  });

  test('nothing is sent for a stored key, or where the issuer hands the same token back', async () => {
    const [issuer, store] = [await startIssuer(), await openStore(':memory:')];
    const { send, as, site } = await crm(issuer, { auth: { tokenExchange: issuer.client } }, { store });
    expect((await send((await keyWith(store, ['**'])).key)).message).toContain('only a caller who signed in');
    expect(issuer.requests).toEqual([]);
    issuer.answer = ({ form }) => form.subject_token && [200, { access_token: form.subject_token }];
    expect((await as('a')).message).toContain('never passed on');
    expect(site.requests).toEqual([]);
  });
});

describe('a session for each caller', () => {
  test('the one that was used longest ago makes room, and a stop ends the rest', async () => {
    const issuer = await startIssuer();
    const { as, site, gateway } = await crm(issuer, { perCaller: { maxSessions: 2 } });
    const ids = [];
    for (const sub of ['a', 'b', 'a', 'c', 'a', 'b']) ids.push((await as(sub)).sessionId);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 0, 3, 0, 5]);
    expect(site.sessions.size).toBe(2);
    await gateway.close();
    expect(site.sessions.size).toBe(0);
  });

  test('a new session waits until the one that makes room has ended', async () => {
    const counts = [];
    const slowly = async ({ method }, _response, seen) => {
      if (seen.method === 'DELETE') await sleep(50);
      if (method === 'initialize') counts.push(site.sessions.size);
    };
    const site = await startSite({ intercept: slowly });
    const upstream = { name: 'crm', url: site.url, perCaller: { maxSessions: 1 } };
    const pool = createUpstreamPool([upstream], { env: {}, maxResponseBytes: 10_000, log() {} });
    for (const key of ['a', 'b', 'c']) await pool.call(toolCall({}, { caller: { key } }), remote('who').provider);
    await pool.close();
    expect(counts).toEqual([0, 0, 0]);
  });

  test("credentials that arrive during a stop do not go out in the shared session's farewell", async () => {
    // The farewell waits for this call's cancellation.
    const cancelling = new AbortController();
    const site = await startSite({ call: () => new Promise(() => cancelling.abort()) });
    const pool = createUpstreamPool([{ name: 'crm', url: site.url }], { env: {}, maxResponseBytes: 10_000, log() {} });
    const { provider } = remote('who');
    await pool.call(toolCall({}, { signal: cancelling.signal }), provider).catch(() => {});
    const late = async () => ({ headers: { authorization: 'Bearer ann' }, holder: 'ann' });
    await Promise.all([
      expect(pool.call(toolCall(), provider, late)).rejects.toMatchObject({ code: 'unavailable' }),
      pool.close(),
    ]);
    expect(site.requests.at(-1).method).toBe('DELETE');
    expect(site.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });

  test('a session in use is never taken away, and an idle one ends', async () => {
    let release;
    const held = new Promise((resolve) => {
      release = resolve;
    });
    const issuer = await startIssuer();
    const { as, site } = await crm(issuer, { perCaller: { maxSessions: 1, idleSeconds: 0.05 } }, { hold: () => held });
    const first = as('a');
    await vi.waitFor(() => expect(site.runs).toHaveLength(1), 10_000);
    expect(await as('b')).toMatchObject({ code: 'unavailable', message: expect.stringContaining('maxSessions') });
    release();
    expect(await first).toHaveProperty('sessionId');
    await vi.waitFor(() => expect(site.sessions.size).toBe(0), 10_000);
  });
});

describe("the host module's `credentials`", () => {
  test("an account's headers stay in its own session, and callers with none share the plain one", async () => {
    const issuer = await startIssuer();
    const hook = vi.fn((_name, { name }) =>
      name.startsWith('guest') ? undefined : { headers: { Authorization: `Bearer of-${name}` } },
    );
    const { as, site } = await crm(issuer, {}, { registry: { host: hostWith(hook) } });
    const answers = await Promise.all(['a', 'b', 'guest1', 'a', 'guest2'].map((sub) => as(sub)));
    expect(answers.map(({ token }) => token)).toEqual(['of-a', 'of-b', undefined, 'of-a', undefined]);
    expect(site.sessions.size).toBe(3);
    expect(hook).toHaveBeenCalledWith('crm', expect.objectContaining({ name: 'a' }), 'the context');
  });

  test.each([
    [() => Promise.reject(new ToolError('Link your account first.')), 'Link your account first.'],
    [() => Promise.reject(new Error('The vault is sealed.')), 'The cause is in the log'],
    [() => ({ Authorization: 'hush-hush' }), 'The cause is in the log'],
    [() => ({ headers: { Authorization: 'hush-hush\n' } }), 'The cause is in the log'],
    [() => ({ headers: { Authorization: undefined } }), 'The cause is in the log'],
  ])('a hook that fails sends nothing: %#', async (hook, words) => {
    const issuer = await startIssuer();
    const { as, site, logs } = await crm(issuer, {}, { registry: { host: hostWith(hook) } });
    const refusal = await as('a');
    expect(refusal).toMatchObject({ code: 'unavailable', message: expect.stringContaining(words) });
    expect(site.requests).toEqual([]);
    expect(JSON.stringify([refusal, logs])).not.toContain('hush');
  });

  test("a command runs once for each caller, with that caller's variables as they were given", async () => {
    const issuer = await startIssuer();
    const command = [process.execPath, join(repository, 'test/providers/support/stdio-server.mjs')];
    const host = hostWith((_name, { name }) => ({ env: { OWN_TOKEN: `${name} \${OTHER}` } }));
    const { http } = gatewayOf([remote('about')], {
      ...issuer.options({}, { upstreams: [{ name: 'crm', command }], host }),
      env: { OTHER: 'leaked' },
    });
    const as = async (sub) => (await http('about', { key: await issuer.sign({ sub }), body: {} })).body;
    const [a, b, again] = await Promise.all(['a', 'b', 'a'].map(as));
    expect([a.env.OWN_TOKEN, b.env.OWN_TOKEN, again.pid]).toEqual(['a ${OTHER}', 'b ${OTHER}', a.pid]);
  });
});

describe('a web API', () => {
  async function api(handle, { method = 'GET', auth = ownToken, host } = {}) {
    const issuer = await startIssuer();
    const service = await startService(handle);
    const provider = { kind: 'http', method, url: `${service.origin}/x`, auth: 'api' };
    const tool = toolAt('api', { provider, annotations: { idempotentHint: false } });
    const { http } = gatewayOf([tool], issuer.options({}, { credentials: { api: auth(issuer) }, host }));
    const as = async (sub) => (await http('api', { key: await issuer.sign({ sub }), body: {} })).body;
    return { as, issuer, tokens: () => service.requests.map(({ headers }) => bearerOf(headers)) };
  }
  const ok = (_seen, response) => response.end('ok');

  test.each([
    ['GET', {}, 2],
    ['POST', { 'www-authenticate': 'Bearer error="invalid_token"' }, 2],
    ['POST', {}, 1],
  ])('a %s that gets a 401 with %j is sent %i times', async (method, headers, times) => {
    const refuse = (seen, response) => response.writeHead(401, headers).end(`Bad: ${bearerOf(seen.headers)}`);
    const { as, tokens } = await api(refuse, { method });
    expect((await as('a')).message).toContain('Bad: [redacted]');
    expect(tokens()).toEqual(['issued-token-1', 'issued-token-2'].slice(0, times));
    await as('a');
    expect(tokens()[times]).toBe(`issued-token-${times + 1}`);
  });

  test('the token follows a redirect within the origin, and none to another', async () => {
    const other = await startService(ok);
    const redirect = ({ url }, response) =>
      response.writeHead(302, { location: url === '/x' ? '/y' : other.origin }).end();
    const { as, tokens } = await api(redirect);
    await as('a');
    expect(tokens()).toEqual(['issued-token-1', 'issued-token-1']);
    expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  test('an exchange and the hook give each caller their own', async () => {
    const exchanging = await api(ok, { auth: ({ client }) => ({ tokenExchange: client }) });
    const host = hostWith((name, account) => ({ headers: { authorization: `${name}-${account.name}` } }));
    const hosted = await api(ok, { auth: () => 'host', host });
    for (const sub of ['a', 'b']) await Promise.all([exchanging.as(sub), hosted.as(sub)]);
    expect([exchanging.tokens(), hosted.tokens()]).toEqual([
      ['issued-token-1', 'issued-token-2'],
      ['api-a', 'api-b'],
    ]);
  });
});
