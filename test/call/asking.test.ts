import { PassThrough } from 'node:stream';
import { Server as LegacyServer } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { InMemoryTransport, Server } from '@modelcontextprotocol/server';
import { describe, expect, test } from 'vitest';
import { Core } from '../../runtime/core/core.js';
import { features } from '../../runtime/gateway.js';
import { serveOverStdio } from '../../runtime/node/stdio.js';
import { gatewayOf, rpc } from '../support/gateway.js';
import { connect, connectHttp, ERAS, textOf } from '../support/mcp.js';
import { registryOf, toolAt } from '../support/registry.js';
import { accept, answering, askingTools, completion } from './asking-tools.js';

const [LEGACY, MODERN] = ERAS;
const titled = ['a', 'b'].map((value) => ({ const: value, title: value.toUpperCase() }));
const properties = {
  plain: { type: 'string', enum: ['a', 'b'] },
  titled: { type: 'string', oneOf: titled },
  named: { type: 'string', enum: ['a', 'b'], enumNames: ['A', 'B'] },
  plainMany: { type: 'array', items: { type: 'string', enum: ['a', 'b'] } },
  titledMany: { type: 'array', items: { anyOf: titled } },
  count: { type: 'integer', default: 3 },
};
const tools = [
  ...askingTools,
  toolAt('choices', {
    execute: async (_, { elicit }) =>
      (await elicit('q', { message: 'Which?', requestedSchema: { type: 'object', properties } })).content,
  }),
  toolAt('script', {
    execute: (_, { elicit }) => elicit('q', { mode: 'url', message: '?', url: 'javascript:hunter2' }),
  }),
];
const { http, logs, connect: overHttp } = gatewayOf(tools);

async function overStdio(era, options) {
  const core = new Core({ registry: registryOf(tools), localAccount: {}, log() {} }, features);
  const [up, down] = [new PassThrough(), new PassThrough()];
  await serveOverStdio(core, up, down);
  // A server's transport is the same as a client's, but takes any two streams.
  return connect(era, new StdioServerTransport(down, up), options);
}

describe.each(
  ERAS.flatMap((era) => [
    [era, 'HTTP', overHttp],
    [era, 'stdio', overStdio],
  ]),
)('%s on %s', (era, _name, open) => {
  test('a handler asks the user, the model and for roots, in two rounds', async () => {
    const client = await open(era, answering('ann'));
    for (const options of [{}, { onprogress() {} }])
      expect(textOf(await client.call('all', {}, options))).toBe('ann, ann heard Hello?, file:///ann, ann');
  });

  test('a URL has an id only before 2026', async () => {
    const asked = [];
    const onElicit = (params) => asked.push(params) && { action: 'accept' };
    const client = await open(era, { onElicit, capabilities: { elicitation: { url: {} } } });
    expect(textOf(await client.call('link', {}))).toBe('accept');
    const elicitationId = era === LEGACY ? expect.any(String) : undefined;
    expect(asked).toEqual([{ mode: 'url', message: 'Pay.', url: 'https://example.com/pay', elicitationId }]);
  });

  test('a form takes defaults and every form of enum', async () => {
    const content = { plain: 'a', titled: 'b', named: 'a', plainMany: ['a', 'b'], titledMany: ['b'] };
    const client = await open(era, { onElicit: () => ({ action: 'accept', content }) });
    expect((await client.call('choices', {})).structuredContent).toEqual({ ...content, count: 3 });
  });

  test.each([
    ['link', { elicitation: { url: {} } }],
    ['agent', { sampling: { tools: {} } }],
    ['roots', { roots: {} }],
  ])('"%s" is not asked of a client that lacks its capability', async (name, requiredCapabilities) => {
    const called = (await open(era, { ...answering('ann'), onRoots: undefined })).call(name, {});
    if (era === MODERN) await expect(called).rejects.toMatchObject({ code: -32021, data: { requiredCapabilities } });
    else expect(textOf(await called)).toMatch(/^tool_error: .* has not declared the/);
  });

  test("logs follow the era's rule for levels", async () => {
    const heard = [];
    const client = await open(era, { onLog: ({ data }) => heard.push(data) });
    await client.call('chatty', {});
    expect(heard.splice(0)).toEqual(era === LEGACY ? ['one', { two: '2' }, 'Error: three'] : []);
    if (era === LEGACY) await client.client.setLoggingLevel('warning');
    const _meta = era === MODERN ? { 'io.modelcontextprotocol/logLevel': 'warning' } : undefined;
    const updates = [];
    expect(textOf(await client.call('chatty', {}, { _meta, onprogress: (each) => updates.push(each) }))).toBe('done');
    expect(heard).toEqual([{ two: '2' }, 'Error: three']);
    expect(updates).toEqual([{ progress: 1 }]);
  });

  if (era === LEGACY) {
    test("a client's refusal ends the call", async () => {
      const client = await open(era, { onSample: () => Promise.reject(new Error('The user said no.')) });
      expect(textOf(await client.call('sample', {}))).toBe('tool_error: The client did not answer: The user said no.');
    });
  }
});

test.each([
  ['sample', { ...completion('x'), model: undefined }],
  ['sample', completion(5)],
  ['roots', { roots: [{ uri: 'no address' }] }],
  ['form', accept(5)],
  ...['plain', 'titled', 'named'].map((name) => ['choices', { action: 'accept', content: { [name]: 'A' } }]),
  ...['plainMany', 'titledMany'].map((name) => ['choices', { action: 'accept', content: { [name]: ['A'] } }]),
])('"%s" never receives the answer %j', async (name, q) => {
  const request = rpc(
    MODERN,
    'tools/call',
    { name, inputResponses: { q } },
    { elicitation: {}, sampling: {}, roots: {} },
  );
  expect(textOf((await http('~mcp', request)).body.result)).toMatch(
    /^invalid_argument: The answer to "q" does not fit/,
  );
});

test("answers, log messages and addresses stay out of the gateway's log", async () => {
  logs.length = 0;
  const client = await overHttp(LEGACY, {
    ...answering('hunter2'),
    capabilities: { elicitation: { form: {}, url: {} } },
  });
  for (const name of ['all', 'chatty', 'script']) await client.call(name, {});
  expect(logs.at(-1).cause).toContain('must be a whole http or https address');
  expect(JSON.stringify(logs)).not.toMatch(/hunter2|three/);
});

test('a session outlives a gateway that has no store', async () => {
  let { gateway } = gatewayOf(tools);
  const client = await connectHttp(LEGACY, 'http://localhost/~mcp', {
    ...answering('ann'),
    fetch: (request) => gateway.fetch(request),
  });
  ({ gateway } = gatewayOf(tools));
  expect(textOf(await client.call('form', {}))).toBe('ann');
});

test.each([
  ['older', LegacyServer],
  ['newer', Server],
])("behind `attach` on the %s SDK, questions are asked, and logs keep to the host's level", async (_name, Host) => {
  const server = new Host({ name: 'host', version: '1' }, { capabilities: { logging: {} } });
  gatewayOf(tools).gateway.attach(server);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(far);
  const heard = [];
  const client = await connect(LEGACY, near, { ...answering('ann'), onLog: ({ level }) => heard.push(level) });
  expect(textOf(await client.call('all', {}))).toBe('ann, ann heard Hello?, file:///ann, ann');
  await client.client.setLoggingLevel('warning');
  await client.call('chatty', {});
  expect(heard).toEqual(['warning', 'error']);
});
