import { describe, expect, test } from 'vitest';
import { requestJson } from '../support/gateway.js';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { createShop, echoQuestion } from './support.js';

const shop = await createShop();
const servers = [shop.start(['serve', '--port', '0', '--base', '/api'])];
await servers[0].listening();
servers.push(shop.start(['serve', '--port', '0', '--base', '/api']));
const urls = await Promise.all(servers.map((server) => server.listening()));
const base = urls[0].replace('/~mcp', '');
const other = await shop.createKey('--allow', 'depot/**');

/** Sends each request to the next gateway process in turn. */
function alternating(targets) {
  let turn = 0;
  return async (request) => {
    const { method, headers, signal } = request;
    return fetch(targets[turn++ % targets.length], {
      method,
      headers,
      signal,
      body: method === 'POST' ? await request.text() : undefined,
    });
  };
}

test('a first serve says how to make a key, and where it listens', () => {
  expect(servers[0].output()).toContain("keys create my-client --allow '**:read,call'");
  expect(urls[0]).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/api\/~mcp$/);
});

describe.each(ERAS)('a %s client', (era) => {
  test.each([
    ['one process', urls.slice(0, 1)],
    ['two processes in turn', urls],
  ])('sees and calls exactly what its key allows right now, through %s', async (_name, targets) => {
    const { id, secret } = await shop.createKey('--allow', 'shop/p*:read,call', '--allow', 'shop/refund:read,call');
    const client = await connectHttp(era, urls[0], { key: secret, fetch: alternating(targets) });
    const twice = async (check) => [await check(), await check()];

    await twice(async () => expect(await client.names()).toEqual(['shop__price', 'tb_help', 'tb_list_nodes']));
    await twice(async () =>
      expect((await client.call('shop__price', { count: 2 })).structuredContent).toEqual({ total: 6 }),
    );

    await shop.succeed('keys', 'update', id, '--allow', 'shop/**:read');
    await twice(async () => expect(await client.names()).toEqual(['tb_help', 'tb_list_nodes']));
    await twice(() => expect(client.call('shop__price', { count: 2 })).rejects.toMatchObject({ code: -32602 }));

    await shop.succeed('keys', 'revoke', id);
    await twice(() => expect(client.list()).rejects.toThrow(/revoked|401|unauthorized/i));
    const neighbour = await connectHttp(era, urls[0], { key: other.secret, fetch: alternating(targets) });
    await twice(async () => expect(textOf(await neighbour.call('depot__stock', {}))).toBe('plenty'));
  });
});

test('rounds of elicitation may each reach another process', async () => {
  const { secret } = await shop.createKey('--allow', 'shop/ask');
  const client = await connectHttp(ERAS[1], urls[0], { key: secret, fetch: alternating(urls), onElicit: echoQuestion });
  expect(textOf(await client.call('shop__ask', {}))).toBe('One? Two?');
  for (const server of servers) await server.waitFor(/"outcome":"input_required"/);
});

test('unmount and mount take effect in every process', async () => {
  const statuses = () =>
    Promise.all(
      urls.map(
        async (url) => (await requestJson(url.replace('~mcp', 'depot/stock'), { key: other.secret, body: {} })).status,
      ),
    );
  expect(await shop.spawn(['unmount', '/depot/'])).toMatchObject({ code: 0, stdout: 'depot is now unmounted.\n' });
  expect(await statuses()).toEqual([404, 404]);
  expect((await shop.spawn(['mount', 'depot/stock'])).stderr).toContain('because depot is unmounted');
  await shop.succeed('mount', 'depot');
  expect(await statuses()).toEqual([200, 200]);
});

describe('every way in', async () => {
  const { secret: key } = await shop.createKey('--allow', 'shop/**', '--deny', 'shop/wait:call');
  const env = { TOOLWRIGHT_URL: urls[0], TOOLWRIGHT_KEY: key };
  const clients = await Promise.all(ERAS.map((era) => connectHttp(era, urls[0], { key })));
  const byCommand = async (...args) => {
    const { code, stdout } = await shop.run([...args, '--json'], { env });
    // The command's request has an id of its own.
    return { code, body: JSON.parse(stdout, (name, value) => (name === 'requestId' ? 'test' : value)) };
  };

  test.each([
    ['shop/price', { count: 2 }, 200, { total: 6 }],
    [
      'shop/price',
      { cont: 2 },
      400,
      { code: 'invalid_argument', message: expect.stringContaining('Did you mean `count`?') },
    ],
    ['shop/price', { count: 10 }, 422, { code: 'tool_error', message: 'Only nine are left.' }],
    ['shop/crash', {}, 500, { code: 'internal' }],
    ['shop/hang', {}, 504, { code: 'timeout' }],
    ['shop/wait', { ms: 0 }, 403, { code: 'permission_denied' }],
    ['shop/refund', {}, 404, { code: 'not_found' }],
    ['depot/stock', {}, 404, { code: 'not_found' }],
    ['shop/missing', {}, 404, { code: 'not_found' }],
  ])('gives one verdict on %s with %j', async (path, input, status, expected) => {
    const { body, ...plain } = await requestJson(`${base}/${path}`, { key, body: input });
    expect([plain.status, body]).toMatchObject([status, expected]);
    expect(await byCommand('call', path, JSON.stringify(input))).toEqual({ code: status === 200 ? 0 : 1, body });
    for (const client of clients) {
      const answer = client.call(path.replace('/', '__'), input);
      if (status === 200) expect((await answer).structuredContent).toEqual(body);
      else if (status === 403 || status === 404) await expect(answer).rejects.toMatchObject({ code: -32602 });
      else expect(await answer).toMatchObject({ isError: true, content: [{ text: `${body.code}: ${body.message}` }] });
    }
  });

  test.each([
    ['describe', '~help', 'tb_help', 'shop/price', 'tool'],
    ['describe', '~help', 'tb_help', 'shop/refund', 'not_found'],
    ['tree', '~tree', 'tb_list_nodes', 'shop/hang', 'tool'],
    ['tree', '~tree', 'tb_list_nodes', 'depot', 'not_found'],
  ])('gives one answer to %s (%s, %s) of %s', async (command, route, tool, path, kind) => {
    const { body } = await requestJson(`${base}/${path}/${route}`, { key });
    expect(body.kind ?? body.code).toBe(kind);
    expect((await byCommand(command, path)).body).toEqual(body);
    for (const client of clients) {
      expect(textOf(await client.call(tool, { path }))).toBe(
        body.code ? `${body.code}: ${body.message}` : JSON.stringify(body),
      );
    }
  });

  test('the commands print for people by default', async () => {
    expect((await shop.spawn(['tree'], { env })).stdout).toMatch(
      /^\/\n {2}shop\/\n( {4}\w+ +A tool\.\n){4} {4}wait +\(cannot call\)/,
    );
    expect((await shop.spawn(['describe', '/shop/price'], { env })).stdout).toMatch(
      /Wire name +shop__price\n[\s\S]*Output schema/,
    );
    expect(await shop.spawn(['call', 'shop/price', '{"count":2}'], { env })).toEqual({
      code: 0,
      stdout: '{\n  "total": 6\n}\n',
      stderr: '',
    });
    expect(await shop.spawn(['operations'], { env })).toEqual({
      code: 0,
      stdout: '',
      stderr: 'There are no operations.\n',
    });
    expect(await shop.run(['tree', '--url', base], { env: { TOOLWRIGHT_KEY: '' } })).toEqual({
      code: 1,
      stdout: '',
      stderr: 'unauthenticated: This gateway needs a key. Set TOOLWRIGHT_KEY.\n',
    });
  });
});

test.each([
  [['serve', '--no-auth', '--host', '0.0.0.0'], /needs a loopback --host/],
  [['serve', '--permission', 'refund'], /--permission is for --no-auth/],
  [['serve', '--stdio', '--port', '1'], /cannot be used with/],
  [['serve', '--port', '70000'], /from 0 to 65535/],
  [['serve', '--port', new URL(base).port], /The port is in use/],
  [['call', 'shop/price', '{count:1}', '--url', base], /arguments are not JSON/],
  [['unmount', 'shop/*'], /is not a path/],
])('%j is bad usage', async (args, message) => {
  expect(await shop.run(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
});

test('on SIGTERM a running call finishes and the process exits with 0, whatever handlers left behind', async () => {
  const { id, secret: key } = await shop.createKey('--allow', 'shop/**');
  await requestJson(`${base}/shop/hang`, { key, body: {} });
  const call = requestJson(`${base}/shop/wait`, { key, body: { ms: 700 } });
  await servers[0].waitFor(/waiting 700/);
  expect(await servers[0].stop()).toBe(0);
  expect((await call).body).toBe('waited');

  const lines = servers[0]
    .output()
    .split('\n')
    .filter((line) => line.startsWith('{'));
  expect(JSON.parse(lines.at(-1))).toMatchObject({ event: 'call', key: id, path: 'shop/wait', outcome: 'ok' });
  expect(servers[0].output()).not.toContain('twk_');
  expect(await shop.run(['tree', '--url', base])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^unavailable: Cannot reach/),
  });
});
