import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { connectHttp, ERAS, textOf } from '../support/mcp.js';
import { temporaryDirectory } from '../support/project.js';
import { authenticate, frozenJson, loadProject, send } from './frozen.js';
import { startRemote } from './remote.js';

const { createClient, createGateway, createTestClient, openStore, registry } = await loadProject();
const remote = await startRemote();
const store = await openStore(join(temporaryDirectory(), 'store.db'));
const gateway = createGateway({ registry, store, authenticate, env: remote.env, log() {} });
afterAll(async () => {
  await gateway.close();
  await store.close();
  remote.close();
});

/** A refusal may be reworded, but it must name the same properties. */
const namesIn = (message) => new Set(message.match(/`.*?`/g));

test.each(frozenJson('requests.json'))('$route answers as the release did: $about', async (recorded) => {
  const { status, answer } = await send(gateway, recorded);
  expect(status).toBe(recorded.status);
  if (status >= 400) {
    const { message, ...error } = recorded.answer;
    expect(answer).toMatchObject(error);
    if (status === 400) expect(namesIn(answer.message)).toEqual(namesIn(message));
  } else if (recorded.answer && recorded.route.includes('~')) {
    // The gateway's own answers may gain fields. A tool's result may not.
    expect(answer).toMatchObject(recorded.answer);
  } else {
    expect(answer).toEqual(recorded.answer);
  }
});

const connect = (era, options) =>
  connectHttp(era, 'http://localhost/~mcp', { key: 'caller', fetch: gateway.fetch, ...options });

test.each(ERAS)('a %s client is sent the tools of the frozen catalog, then the control tools', async (era) => {
  const mcp = await connect(era);
  const advertised = frozenJson('project/generated/catalog.json').tools.map(
    ({ wireName, description, inputSchema, outputSchema, annotations }) => ({
      name: wireName,
      description,
      inputSchema,
      annotations,
      ...(outputSchema && { outputSchema }),
    }),
  );
  const listed = await mcp.list();
  expect(listed.slice(0, advertised.length)).toMatchObject(advertised);
  expect(listed.slice(advertised.length).map((tool) => tool.name)).toEqual(
    expect.arrayContaining(['tb_help', 'tb_list_nodes', 'tb_search', 'tb_device_operations']),
  );
  expect(await mcp.call('orders__read', { id: 404 })).toMatchObject({
    isError: true,
    content: [{ type: 'text', text: 'tool_error: There is no such order.' }],
  });
});

test('a tool asks its question and gets the answer', async () => {
  const onElicit = ({ message }) => ({ action: 'accept', content: { sure: message === 'Cancel order 7?' } });
  const mcp = await connect('2026-07-28', { onElicit });
  expect(textOf(await mcp.call('orders__cancel', { id: 7 }))).toBe('Order 7 is cancelled.');
});

test('the generated client and the test client call the registry', async () => {
  const client = createClient({ url: 'http://localhost', key: 'guest', fetch: gateway.fetch });
  expect(await client.call('report__csv', { month: '2031-02' })).toBe('2031-02,42');
  await expect(client.call('send_email', { to: 'a' })).rejects.toMatchObject({ code: 'not_found' });

  const tested = createTestClient(registry, { permissions: ['send email'] });
  expect(await tested.call('send_email', { to: 'a' })).toBe('local wrote to a as robot@example.com.');
  await tested.close();
});
