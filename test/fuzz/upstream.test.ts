// Whatever an upstream says, and whatever a client declares to it, the call ends in a result or a clear failure.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { STREAM_TYPE } from '../providers/support/pool.js';
import { startService } from '../providers/support/remote.js';
import { promptAt, resourceAt } from '../support/content.js';
import { gatewayOf, rpc } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { toolAt } from '../support/registry.js';
import { edited, forAll, jsonText, PATIENCE, senderTo } from './requests.js';

const MODERN = ERAS[1];
const provider = { kind: 'upstream', upstream: 'far', remoteName: 'far' };
const text = { type: 'text', text: 'a' };
const requestedSchema = { type: 'object', properties: { n: { type: 'number', minimum: 1 } }, required: ['n'] };
const question = { method: 'elicitation/create', params: { message: 'Well?', requestedSchema } };
const EXCHANGES = [
  ['tools/call', { name: 'tool' }, { result: { content: [text], structuredContent: { a: 1 }, _meta: { a: 1 } } }],
  ['tools/call', { name: 'tool' }, { error: { code: -32022, message: 'No.', data: { supported: ['1'] } } }],
  ['tools/call', { name: 'tool' }, { result: { resultType: 'input_required', inputRequests: { a: question } } }],
  ['resources/read', { uri: 'far://a' }, { result: { contents: [{ uri: 'far://a', text: 'a', _meta: { a: 1 } }] } }],
  ['resources/list', {}, { result: { resources: [{ uri: 'far://a', name: 'a', size: 1, _meta: { a: 1 } }] } }],
  ['prompts/get', { name: 'prompt' }, { result: { description: 'a', messages: [{ role: 'user', content: text }] } }],
  [
    'completion/complete',
    { ref: { type: 'ref/resource', uri: 'far://{a}' }, argument: { name: 'a', value: '' } },
    { result: { completion: { values: ['a'], total: 1 } } },
  ],
];
const NOTICES = [
  { method: 'notifications/message', params: { level: 'info', data: 'a', logger: 'a' } },
  { method: 'notifications/progress', params: { progressToken: 1, progress: 1, total: 2, message: 'a' } },
  { method: 'notifications/resources/updated', params: { uri: 'far://a' } },
  { id: 'question', ...question },
];

test("an upstream's messages never fail the gateway", PATIENCE, async () => {
  let script;
  const { origin } = await startService(({ body }, response) => {
    const { id, method } = JSON.parse(body || '{}');
    if (id === undefined || !method) return response.writeHead(202).end();
    const handshake = {
      initialize: { error: { code: -32601, message: 'No.' } },
      'server/discover': { result: { supportedVersions: [MODERN], capabilities: { resources: {} } } },
    }[method];
    const messages = handshake ? [{ id, ...handshake }] : [script.notice, { id, ...script.answer }];
    response.writeHead(200, STREAM_TYPE).end(messages.map((message) => `data: ${jsonText(message)}\n\n`).join(''));
  });
  const served = gatewayOf([toolAt('tool', { provider, timeoutMs: 2000 })], {
    limits: { maxConcurrentCalls: Number.MAX_SAFE_INTEGER },
    registry: {
      upstreams: [{ name: 'far', url: origin, forward: ['elicitation', 'logging'] }],
      resources: [resourceAt('page', 'far://{a}', { provider: { ...provider, lists: true } })],
      prompts: [promptAt('prompt', { provider })],
    },
  });
  const send = senderTo(served, undefined, { outages: true });
  const scripts = fc.record({
    exchange: fc.oneof(
      ...EXCHANGES.map(([method, params, answer]) => edited(answer).map((json) => [method, params, json])),
    ),
    notice: fc.oneof(...NOTICES.map((notice) => edited(notice))),
    declared: edited({ form: {}, more: {} }),
  });
  const endings = new Set();
  await forAll(1 / 16, scripts, async ({ exchange: [method, params, answer], notice, declared }) => {
    script = { answer, notice };
    const _meta = { 'io.modelcontextprotocol/logLevel': 'debug', progressToken: 1 };
    const { headers, body } = rpc(MODERN, method, { ...params, _meta }, { elicitation: declared });
    const { result, error } = (await send('~mcp', { method: 'POST', headers, body: jsonText(body) })).messages.at(-1);
    endings.add(error ? 'error' : result.isError ? 'failed' : result.resultType);
  });
  expect(endings).toEqual(new Set(['complete', 'input_required', 'failed', 'error']));
});
