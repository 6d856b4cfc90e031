import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listRemote } from '../../generator/commands/import/remote.js';
import { createUpstreamPool } from '../../runtime/providers/upstream.js';
import { createProject, repository, temporaryDirectory } from '../support/project.js';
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

// Like `npx`, it stands between the gateway and the server, and passes no signal on.
const LAUNCHER = "require('node:child_process').spawn(process.argv[1], process.argv.slice(2), { stdio: 'inherit' })";
const launched = [process.execPath, '-e', LAUNCHER, ...server];

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may collect an orphan that has ended.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

const gone = (pid) => vi.waitFor(() => expect(isRunning(pid)).toBe(false), { timeout: 20_000 });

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
  process.kill(pid, 'SIGKILL');
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow(), { timeout: 20_000 });
  expect((await call('about')).pid).not.toBe(pid);
  await gone(grandchild.pid);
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

test('a server behind a launcher ends with the pool, even if it ignores its input’s end and SIGTERM', async () => {
  const { pool, call } = start(launched);
  const { pid } = await call('linger');
  await pool.close();
  await gone(pid);
});

test.each(['listed', 'interrupted'])('import leaves no such server behind once it has %s', async (how) => {
  const command = how === 'listed' ? launched : [...launched, '--stall'];
  const project = createProject({ 'toolwright.config.json': { upstreams: { local: { command } } } });
  const run = project.start(['import', 'local']);
  const pid = await vi.waitFor(() => Number(project.read('pid').match(/\d+/)[0]), { timeout: 30_000 });
  if (how === 'interrupted') run.child.kill('SIGINT');
  await vi.waitFor(() => expect(run.child.exitCode ?? run.child.signalCode).toBe(how === 'listed' ? 0 : 'SIGINT'), {
    timeout: 30_000,
  });
  await gone(pid);
});

test('a child that is only slow is kept, and one that stops answering is replaced', async () => {
  const { call, logged } = start();
  const { pid } = await call('about');
  await expect(call('wait', { timeoutMs: 100 })).rejects.toMatchObject({ code: 'result_unknown' });
  expect((await call('about')).pid).toBe(pid);
  await expect(call('freeze', { timeoutMs: 100 })).rejects.toMatchObject({ code: 'result_unknown' });
  expect((await call('about')).pid).not.toBe(pid);
  expect(logged).toMatchObject([{ event: 'upstream_silent', upstream: 'local' }]);
  await gone(pid);
});

test('an integer that a double would round arrives with all its digits', async () => {
  expect(await start().call('bigId')).toEqual({ id: '1234567890123456789', count: 3 });
});

test('a server that speaks only 2026-07-28 is listed and called', async () => {
  const command = [process.execPath, join(repository, 'test/providers/support/modern-stdio-server.mjs')];
  expect(await start(command).call('era')).toEqual({ version: '2026-07-28' });
  const { tool } = await listRemote({ name: 'local', command }, ['tool'], '.');
  expect(tool.items).toMatchObject([{ name: 'era' }]);
});
