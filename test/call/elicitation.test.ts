import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { openStore } from '../../runtime/index.js';
import { gatewayOf, keyWith, rpc } from '../support/gateway.js';
import { ERAS, textOf } from '../support/mcp.js';
import { temporaryDirectory } from '../support/project.js';
import { objectSchema, toolAt } from '../support/registry.js';

const [LEGACY, MODERN] = ERAS;
const question = (message) => ({
  message,
  requestedSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
});
const accept = (text) => ({ action: 'accept', content: { text } });
const effects = [];
const interview = {
  inputSchema: objectSchema({ a: { type: 'integer' }, b: { type: 'integer' } }),
  async execute(_, { elicit }) {
    const first = await elicit('first', question('One?'));
    const rest = await Promise.all([elicit('second', question('Two?')), elicit('constructor', question('Three?'))]);
    return [first, ...rest].map((answer) => answer.content?.text ?? answer.action).join(' ');
  },
};
const tools = [
  toolAt('interview', interview),
  toolAt('twin', interview),
  toolAt('lenient', {
    async execute(_, { elicit }) {
      const answer = await elicit('q', question('Well?')).catch(() => accept('unasked'));
      effects.push(answer.content.text);
      return answer.content.text;
    },
  }),
];
const file = join(temporaryDirectory(), 'store.db');
const store = await openStore(file);
const one = gatewayOf(tools, { store });
const two = gatewayOf(tools, { store: await openStore(file) });
const [ann, bob] = [await keyWith(store, ['**']), await keyWith(store, ['**'])];
const round = async (params, { gateway = one, key = ann.key } = {}) => {
  const request = rpc(
    MODERN,
    'tools/call',
    { name: 'interview', arguments: { a: 1, b: 2 }, ...params },
    { elicitation: {} },
  );
  return (await gateway.http('~mcp', { ...request, key })).body;
};
afterEach(() => vi.useRealTimers());

test('the client answers round by round, and questions asked together share a round', async () => {
  const client = await one.connect(MODERN, {
    ...ann,
    onElicit: ({ message }) => (message === 'Two?' ? { action: 'decline' } : accept(message)),
  });
  one.logs.length = 0;
  expect(textOf(await client.call('interview', {}))).toBe('One? decline Three?');
  expect(one.logs.map((entry) => entry.outcome)).toEqual(['input_required', 'input_required', 'ok']);
});

test('a handler cannot catch the wait for an answer and act twice', async () => {
  effects.length = 0;
  await (await one.connect(MODERN, { ...ann, onElicit: () => accept('yes') })).call('lenient', {});
  expect(effects).toEqual(['yes']);
});

test('the state carries earlier answers to another gateway, for that key and call alone, for a while', async () => {
  const { requestState } = (await round({ inputResponses: { first: accept('1') } })).result;
  const retry = {
    requestState,
    inputResponses: { first: accept('changed'), second: accept('2'), constructor: accept('3') },
  };
  expect(textOf((await round({ ...retry, arguments: { b: 2, a: 1 } }, { gateway: two })).result)).toBe('1 2 3');

  const [version, , signature] = requestState.split('.');
  const forged = Buffer.from(JSON.stringify({ expiresAt: Date.now() + 1000, answers: {} })).toString('base64url');
  const refusals = [
    await round(retry, { key: bob.key }),
    await round({ ...retry, name: 'twin' }),
    await round({ ...retry, arguments: { a: 1, b: 3 } }),
    await round({ ...retry, requestState: `${version}.${forged}.${signature}` }),
    await round({ ...retry, requestState: '' }),
  ];
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 601_000 });
  for (const { error } of [...refusals, await round(retry)]) {
    expect(error).toMatchObject({ code: -32602, data: { reason: 'invalid_request_state' } });
  }
});

test('hosts with no store share state only through `signingKey`', async () => {
  const signed = () => ({ gateway: gatewayOf(tools, { signingKey: 'k'.repeat(32) }) });
  const { requestState } = (await round({}, signed())).result;
  expect((await round({ requestState }, signed())).result.resultType).toBe('input_required');
  expect((await round({ requestState }, { gateway: gatewayOf(tools) })).error.code).toBe(-32602);
});

test('an answer that does not fit the question never reaches the handler', async () => {
  const { result } = await round({ inputResponses: { first: accept(5) } });
  expect(textOf(result)).toBe(
    'invalid_argument: The answer to "first" does not fit the question. `text` must be a string, not a number.',
  );
});

test('where the client cannot be asked, the call fails at once with the reason', async () => {
  const sessionless = await one.http('~mcp', { ...rpc(LEGACY, 'tools/call', { name: 'interview' }), ...ann });
  expect(textOf(sessionless.body.result)).toMatch(/^tool_error: .* needs MCP 2026-07-28 .* Mcp-Session-Id/);
  await expect((await one.connect(MODERN, ann)).call('interview', {})).rejects.toMatchObject({
    code: -32021,
    message: expect.stringContaining('has not declared the elicitation capability'),
  });
  expect((await one.http('interview', { ...ann, body: {} })).body.message).toMatch(/plain HTTP cannot/);
  expect((await one.http('lenient', { ...ann, body: {} })).body).toBe('unasked');
});
