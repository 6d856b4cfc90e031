import { expect, test } from 'vitest';
import { createClient } from '../../runtime/client/index.js';
import { startService } from '../providers/support/remote.js';
import { listen } from '../support/gateway.js';
import { runCli } from '../support/project.js';

const answering = (status, body) => listen((_request, response) => response.writeHead(status).end(body));
const unknown = {
  code: 'result_unknown',
  message: expect.stringContaining('not a Toolwright gateway'),
  retryable: false,
};

async function command(url, ...args) {
  const { code, stdout } = await runCli([...args, '--url', url, '--json']);
  return [code, JSON.parse(stdout)];
}

test.each([
  [504, '<h1>Gateway Timeout</h1>'],
  [503, '{"code":"unavailable","message":"upstream reset"}'],
])("a proxy's %i does not say that a call never ran", async (status, body) => {
  const url = await answering(status, body);
  await expect(createClient({ url }).call('pay')).rejects.toMatchObject(unknown);
  expect(await command(url, 'call', 'pay')).toEqual([1, unknown]);
});

test('a refused connection proves that a call never ran, and a TLS error does not', async () => {
  const closed = await startService(() => {});
  await closed.stop();
  const notTls = (await answering(200, '{}')).replace('http', 'https');
  for (const [url, code] of [
    [closed.origin, 'unavailable'],
    [notTls, 'result_unknown'],
  ]) {
    await expect(createClient({ url }).call('pay')).rejects.toMatchObject({ code });
    expect(await command(url, 'call', 'pay')).toMatchObject([1, { code }]);
  }
});

test.each([
  ['an error with no cause', Object.assign(new Error('The audit log is down'), { code: 'ECONNREFUSED' })],
  ['an empty list of attempts', new TypeError('fetch failed', { cause: new AggregateError([]) })],
])("%s from a host's own fetch does not say that a call never ran", async (_, error) => {
  const client = createClient({ url: 'http://localhost', fetch: () => Promise.reject(error) });
  await expect(client.call('pay')).rejects.toMatchObject({ code: 'result_unknown', retryable: false });
});

test('the commands tell another JSON server from a gateway', async () => {
  expect(await command(await answering(200, '{}'), 'tree')).toEqual([1, unknown]);
});

test('an idempotency key that a header cannot carry is bad usage', async () => {
  const args = ['call', 'pay', '--idempotency-key', 'ключ', '--url', await answering(200, '{}')];
  expect(await runCli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('ASCII') });
});

test.each(['', '/', '/~mcp', '/~mcp/', '/%7Emcp'])('a URL may end in %j', async (ending) => {
  const client = createClient({
    url: `https://example.com/tools${ending}`,
    fetch: async ({ url }) => Response.json(url),
  });
  expect(await client.call('pay')).toBe('https://example.com/tools/pay');
});
