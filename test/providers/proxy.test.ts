import { once } from 'node:events';
import { createServer, request as httpRequest } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../runtime/providers/remote/proxy-choice.js';
import { gatewayOf } from '../support/gateway.js';
import { toolAt } from '../support/registry.js';
import { startService, startSite } from './support/remote.js';

/** Forwards plain requests to loopback, and refuses tunnels. */
async function startProxy() {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push({ method, url, login: headers['proxy-authorization'] });
  const server = createServer((request, response) => {
    note(request);
    const { port, pathname: path } = new URL(request.url);
    const { method, headers } = request;
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request.pipe(
      httpRequest({ host: '127.0.0.1', port, path, method, headers }, relay).on('error', () => response.destroy()),
    );
  });
  server.on('connect', (request, socket) => {
    note(request);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { seen, host: `127.0.0.1:${server.address().port}` };
}

describe.each([
  ['an upstream', async () => (await startSite()).url, () => ({ kind: 'upstream', upstream: 'site', remoteName: 'a' })],
  [
    'an http tool',
    async () => (await startService((_, response) => response.end('ran a'))).origin,
    (url) => ({ kind: 'http', method: 'POST', url }),
  ],
])('%s', (_, start, providerAt) => {
  const call = async (url, env) => {
    const registry = { upstreams: [{ name: 'site', url }] };
    const { http, gateway } = gatewayOf([toolAt('a', { provider: providerAt(url) })], { registry, env });
    const { body } = await http('a', { body: {} });
    await gateway.close();
    return JSON.stringify(body);
  };

  test('goes through HTTP_PROXY, with its login', async () => {
    const [proxy, url] = [await startProxy(), await start()];
    expect(await call(url, { HTTP_PROXY: `http://me:secret@${proxy.host}` })).toBe('"ran a"');
    expect(proxy.seen[0]).toEqual({ method: 'POST', url: new URL(url).href, login: `Basic ${btoa('me:secret')}` });
  });

  test('goes straight to a host in NO_PROXY, and over http where only HTTPS_PROXY is set', async () => {
    const [proxy, url] = [await startProxy(), await start()];
    expect(await call(url, { http_proxy: proxy.host, NO_PROXY: 'example.com, 127.0.0.1' })).toBe('"ran a"');
    expect(await call(url, { HTTPS_PROXY: proxy.host })).toBe('"ran a"');
    expect(proxy.seen).toEqual([]);
  });

  test('asks HTTPS_PROXY for a tunnel, and was never sent if that is refused', async () => {
    const [proxy, { host }] = [await startProxy(), new URL(await start())];
    expect(await call(`https://${host}/`, { HTTPS_PROXY: proxy.host })).toMatch(
      /unavailable.*the proxy answered HTTP 403/,
    );
    expect(proxy.seen).toMatchObject([{ method: 'CONNECT', url: host }]);
  });

  test('names a proxy that is down or malformed, but not its password', async () => {
    const [stopped, url] = [await startService(() => {}), await start()];
    await stopped.stop();
    const down = await call(url, { HTTP_PROXY: `me:secret@127.0.0.1:${stopped.port}` });
    const malformed = await call(url, { HTTP_PROXY: 'http://me:secret@' });
    expect(down).toMatch(/unavailable.*ECONNREFUSED.*HTTP_PROXY/);
    expect(malformed).toMatch(/unavailable.*HTTP_PROXY is not an http or https address/);
    expect(down + malformed).not.toContain('secret');
  });
});

describe('the choice of a proxy', () => {
  const PROXY = 'http://proxy.example:3128';

  test.each([
    ['https://api.example/', '', true],
    ['https://api.example/', '*', false],
    ['https://API.example./', 'other, .Example', false],
    ['https://a.b.example/', '*.example', false],
    ['https://myexample/', 'example', true],
    ['https://api.example/', 'api.example:443', false],
    ['https://api.example/', 'api.example:8443', true],
    ['http://10.1.2.3:8080/', 'localhost,10.0.0.0/8', false],
    ['http://11.1.2.3/', '10.0.0.0/8, 2.3, 11.0.0.0/99', true],
    ['http://[fd00::1]/', 'fd00::/8', false],
    ['http://[fd00::1]:81/', '[fd00::1]:81', false],
    ['http://localhost:3000/', '', false],
    ['http://127.0.0.2/', '', false],
    ['http://[::1]/', '', false],
  ])('%s with NO_PROXY=%s uses it: %s', (url, NO_PROXY, isUsed) => {
    expect(proxyFor({ HTTP_PROXY: PROXY, HTTPS_PROXY: PROXY, NO_PROXY }, new URL(url))).toBe(
      isUsed ? PROXY : undefined,
    );
  });

  test('a variable matters only to the URLs that it is for', () => {
    const env = { HTTP_PROXY: 'socks5://127.0.0.1:1080', NO_PROXY: 'inner.example' };
    for (const url of ['https://api.example/', 'http://inner.example/', 'http://localhost/']) {
      expect(proxyFor(env, new URL(url))).toBeUndefined();
    }
    expect(() => proxyFor(env, new URL('http://api.example/'))).toThrow('HTTP_PROXY is not an http or https address');
  });
});
