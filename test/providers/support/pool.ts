import { expect, onTestFinished, vi } from 'vitest';
import { createUpstreamPool } from '../../../runtime/providers/upstream.js';
import { toolCall } from './remote.js';

export const TOKEN = 'site-secret/value';
export const STREAM_TYPE = { 'content-type': 'text/event-stream' };
export const text = (words) => ({ content: [{ type: 'text', text: words }] });
export const failure = (code, words = '') => ({ code, message: expect.stringContaining(words) });
export const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });
export const onCall = (answer) => (message, response) =>
  message.method === 'tools/call' && (answer(response, message) ?? true);

export function connect(site, others = []) {
  const upstream = { name: 'site', url: site.url, headers: { Authorization: 'Bearer ${TOKEN}' } };
  const options = { env: { TOKEN }, cwd: '.', maxResponseBytes: 100_000, log() {} };
  const pool = createUpstreamPool([upstream, ...others], options);
  onTestFinished(() => pool.close());
  const call = (remoteName = 'ping', { input, ...rest } = {}) =>
    pool.call(toolCall(input, rest), { kind: 'upstream', upstream: 'site', remoteName });
  return { pool, call };
}
