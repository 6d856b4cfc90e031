import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createUpstreamPool } from '../../runtime/providers/upstream.js';
import { repository, temporaryDirectory } from '../support/project.js';
import { toolCall } from './support/remote.js';

const server = [process.execPath, join(repository, 'test/providers/support/stdio-server.mjs')];
const env = { TOKEN: 'own-secret-value', ACCOUNT: 'an account; $(x)' };

function start(command = server) {
  const cwd = temporaryDirectory();
  const logged = [];
  const upstream = { name: 'local', command, env: { OWN_TOKEN: '${TOKEN}' } };
  const pool = createUpstreamPool([upstream], { env, cwd, maxResponseBytes: 200_000, log: (e) => logged.push(e) });
  onTestFinished(() => pool.close());
  const call = async (remoteName, options) =>
    (await pool.call(toolCall({}, options), { kind: 'upstream', upstream: 'local', remoteName })).structuredContent;
  return { pool, call, cwd, logged };
}

const gone = (pid) => vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), { timeout: 20_000 });

test('one child serves all calls, with its own variables and none of the gateway’s, until the pool closes', async () => {
  vi.stubEnv('TOOLWRIGHT_STORE', 'postgres://gateway-secret');
  const { pool, call, cwd, logged } = start([...server, '${ACCOUNT}']);
  const [first, second] = await Promise.all([call('about'), call('about')]);
  expect(second.pid).toBe(first.pid);
  expect(first).toMatchObject({ cwd, args: [env.ACCOUNT], env: { OWN_TOKEN: env.TOKEN, PATH: process.env.PATH } });
  expect(JSON.stringify(first.env)).not.toContain('gateway-secret');

  const updates = [];
  await call('steps', { progress: async (update) => updates.push(update) });
  expect(updates).toEqual([1, 2].map((progress) => ({ progress, total: 2 })));

  await pool.close();
  expect(() => process.kill(first.pid, 0)).toThrow();
  await expect(call('about')).rejects.toMatchObject({ code: 'unavailable' });
  expect(logged).toEqual([]);
});

test('a crash during a call is result_unknown, is not repeated, and the next call gets a new child', async () => {
  const { call, cwd, logged } = start();
  await expect(call('crash')).rejects.toMatchObject({ code: 'result_unknown', retryable: false });
  expect((await call('about')).pid).toBeGreaterThan(0);
  expect(readFileSync(join(cwd, 'runs.log'), 'utf8')).toBe('crash\n');
  expect(logged).toMatchObject([{ event: 'upstream_exited', upstream: 'local', stderr: 'Fatal error with ${TOKEN}' }]);
});

test('a child that died between calls is replaced, even while a grandchild holds its pipes', async () => {
  const { call } = start();
  const { pid } = await call('about');
  const grandchild = await call('fork');
  onTestFinished(() => void process.kill(grandchild.pid));
  process.kill(pid, 'SIGKILL');
  await gone(pid);
  expect((await call('about')).pid).not.toBe(pid);
});

test('an oversized answer names the limit and costs only that call', async () => {
  const { call } = start();
  await expect(call('huge')).rejects.toMatchObject({
    code: 'result_unknown',
    message: expect.stringContaining('limit of 200000 bytes'),
  });
  expect((await call('about')).pid).toBeGreaterThan(0);
});

test.each([
  ['is not there', ['./${TOKEN}'], 'cannot be started (ENOENT)'],
  ['exits at once', [process.execPath, '-e', 'process.exit(3)'], 'exited'],
  ['needs an unset variable', [...server, '${ABSENT}'], 'needs the environment variable ABSENT'],
])('a command that %s is unavailable', async (_, command, reason) => {
  const error = await start(command)
    .call('about')
    .catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'unavailable', retryable: true, message: expect.stringContaining(reason) });
  expect(error.message).not.toContain(env.TOKEN);
});

test('a child that never finishes the handshake was never asked', async () => {
  const { call } = start([process.execPath, '-e', 'process.stdin.resume()']);
  await expect(call('about', { timeoutMs: 200 })).rejects.toMatchObject({ code: 'unavailable' });
});
