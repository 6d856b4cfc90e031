import { expect, onTestFinished, test } from 'vitest';
import { ToolError } from '../../runtime/authoring/index.js';
import { createTestClient } from '../../runtime/testing.js';
import { accept, askingTools, form } from '../call/asking-tools.js';
import { promptAt, resourceAt } from '../support/content.js';
import { gatewayOf } from '../support/gateway.js';
import { ERAS } from '../support/mcp.js';
import { registryOf, toolAt } from '../support/registry.js';

const askName = async (_input, gateway) => (await gateway.elicit('name', form('Who?'))).content.text;
const failing = toolAt('failing', {
  async execute(_, { log }) {
    await log('error', 'about to fail');
    throw new ToolError('Failed.');
  },
});
const tools = [...askingTools, failing];
const registry = {
  prompts: [promptAt('greet', { render: askName })],
  resources: [resourceAt('me', 'docs://me', { read: askName })],
};
const { http, connect } = gatewayOf(tools, { registry });

function clientWith(answerers) {
  const client = createTestClient(registryOf(tools, registry), answerers);
  onTestFinished(() => client.close());
  return client;
}

test('the test client answers every kind of question, by key', async () => {
  const client = clientWith({
    onElicit: (_request, key) => accept(key),
    onSample: ({ messages }) => `heard ${messages[0].content.text}`,
    onRoots: () => [{ uri: 'file:///work' }],
  });
  expect(await client.call('all')).toBe('who, heard Hello?, file:///work, again');
  expect(await client.call('link')).toBe('accept');
  expect((await client.getPrompt('greet')).messages[0].content.text).toBe('name');
  for (const read of [client.read('me'), client.readUri('docs://me')])
    expect((await read).contents[0].text).toBe('name');
});

test('it hears the logs of a call that fails too, and is asked only what it can answer', async () => {
  const heard = [];
  const client = clientWith({ onLog: (message) => heard.push(message) });
  await expect(client.call('failing')).rejects.toMatchObject({ code: 'tool_error', message: 'Failed.' });
  expect(heard).toEqual([{ level: 'error', data: 'about to fail' }]);
  await expect(client.call('sample')).rejects.toThrow('has not declared the sampling capability');
  await expect(client.call('nothing')).rejects.toMatchObject({ code: 'not_found' });
});

test.each(ERAS)('a prompt and a resource ask a %s client', async (era) => {
  const { client } = await connect(era, { onElicit: () => accept('Ann') });
  expect((await client.getPrompt({ name: 'greet' })).messages[0].content.text).toBe('Ann');
  expect((await client.readResource({ uri: 'docs://me' })).contents[0].text).toBe('Ann');
});

test('a round over plain HTTP keeps to its level, its fields and its own route', async () => {
  const logged = await http('chatty/~round', { body: { logLevel: 'error' } });
  expect(logged.body).toEqual({ result: 'done', logs: [{ level: 'error', data: 'Error: three' }] });
  const { requestState } = (await http('form/~round', { body: { capabilities: { elicitation: {} } } })).body;
  for (const body of [{ name: 'x' }, { logLevel: 'loud' }, { requestState }, { arguments: [] }])
    expect((await http('chatty/~round', { body })).body.code).toBe('invalid_argument');
  expect((await http('~mcp/~round', { body: {} })).status).toBe(404);
});
