import { afterEach, expect, test, vi } from 'vitest';
import { compileFiles, MANIFEST } from '../../support/compile.js';
import { promptAt, resourceAt } from '../../support/content.js';
import { gatewayOf, rpc } from '../../support/gateway.js';
import { ERAS, textOf } from '../../support/mcp.js';
import { temporaryDirectory } from '../../support/project.js';
import { objectSchema, toolAt } from '../../support/registry.js';
import { serveProject } from '../../support/serve.js';
import { describeRates } from './cases.js';

describeRates(() => `${temporaryDirectory()}/store.db`);

afterEach(() => vi.useRealTimers());

const onceEach = (tools, rate = '1/min') => gatewayOf(tools, { registry: { rateLimits: [{ glob: '**', rate }] } });

test('with no store, the counts are in memory, and a window lasts for its unit', async () => {
  vi.useFakeTimers({ toFake: ['performance'] });
  const { http } = onceEach([toolAt('t')], '2/min');
  const waits = async () => {
    const replies = await Promise.all([1, 2, 3].map(() => http('t', { body: {} })));
    return replies.map(({ headers }) => headers.get('retry-after'));
  };
  expect(await waits()).toEqual([null, null, '60']);
  vi.advanceTimersByTime(59_999);
  expect(await waits()).toEqual(['1', '1', '1']);
  vi.advanceTimersByTime(1);
  expect(await waits()).toEqual([null, null, '60']);
});

test('a hidden or missing entry is not found at any rate, and uses up nothing', async () => {
  const { http } = onceEach([toolAt('t'), toolAt('hidden', { permissions: ['p'] })]);
  const statuses = [];
  for (const path of ['hidden', 'missing', 't', 't', 'hidden', 'missing'])
    statuses.push((await http(path, { body: {} })).status);
  expect(statuses).toEqual([404, 404, 200, 429, 404, 404]);
});

test.each(ERAS)('in %s, a call with a question counts once, and a refusal is a result', async (era) => {
  vi.useFakeTimers({ toFake: ['performance'] });
  const question = { message: 'Sure?', requestedSchema: objectSchema({}) };
  const asking = toolAt('t', { execute: async (_input, gateway) => (await gateway.elicit('sure', question)).action });
  const { call } = await onceEach([asking]).connect(era, { onElicit: () => ({ action: 'accept', content: {} }) });
  expect(textOf(await call('t', {}))).toBe('accept');
  const refused = await call('t', {});
  expect(textOf(refused)).toBe('rate_limited: The limit of 1/min that applies to "t" is used up. Try again in 60 s.');
  expect(refused).toMatchObject({ isError: true, _meta: { 'toolwright/retryAfterSeconds': 60 } });
  expect((await call('tb_help', { path: 't' })).isError).toBeFalsy();
});

test.each(ERAS)('in %s, reads and prompts count, and lists and completions do not', async (era) => {
  const { http } = gatewayOf([], {
    registry: {
      rateLimits: [{ glob: '**', rate: '2/h' }],
      resources: [resourceAt('page', 'pages://{slug}', { list: () => [{ uri: 'pages://a' }] })],
      prompts: [promptAt('ask', { arguments: [{ name: 'topic', required: false, choices: ['a'] }] })],
    },
  });
  const errorOf = async (method, params) => (await http('~mcp', rpc(era, method, params))).body.error?.data;
  const read = async () => (await http('~read', { body: { uri: 'pages://a' } })).status;
  const complete = { ref: { type: 'ref/prompt', name: 'ask' }, argument: { name: 'topic', value: '' } };
  const uncounted = async () => [await errorOf('resources/list'), await errorOf('completion/complete', complete)];
  expect(await uncounted()).toEqual([undefined, undefined]);
  expect([await read(), await errorOf('prompts/get', { name: 'ask' }), await read()]).toEqual([200, undefined, 429]);
  expect(await errorOf('prompts/get', { name: 'ask' })).toMatchObject({
    code: 'rate_limited',
    retryAfterSeconds: expect.any(Number),
  });
  expect(await uncounted()).toEqual([undefined, undefined]);
});

const compileWith = (limits) =>
  compileFiles({
    'toolwright.config.yml': `rateLimits:\n${limits.map((limit) => `  - ${limit}\n`).join('')}`,
    'tools/send.tool.json': { id: 'mail/send', ...MANIFEST, handler: './send.ts' },
    'tools/send.ts': "export default () => 'sent';",
  });

test('the configured limits reach the gateway, and one that is written twice counts once', async () => {
  const { project } = await compileWith(['{ glob: /mail/**, rate: 1/h }', '{ glob: mail/**, rate: 1/h }']);
  const { http } = await serveProject(project);
  const send = async () => (await http('mail/send', { body: {} })).status;
  expect([await send(), await send()]).toEqual([200, 429]);
});

test.each([
  ['{ glob: mail/**, rate: 10/minute }', 'config-invalid', '10/minute', /`10\/min`/],
  ['{ glob: mail/**, rate: 0/s }', 'config-invalid', '0/s', /whole number/],
  ['{ glob: mail, rate: 1/s }', 'rate-limit-unmatched', 'mail', /`mail\/\*\*`/],
  ['{ glob: mail__send, rate: 1/s }', 'rate-limit-unmatched', 'mail__send', /`mail\/send`/],
])('the compiler refuses %s', async (limit, code, at, hint) => {
  const { problems } = await compileWith([limit]);
  expect(problems()).toMatchObject([{ code, at, severity: 'error', hint: expect.stringMatching(hint) }]);
});
