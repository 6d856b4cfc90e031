import { McpServer as OlderServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { InMemoryTransport, McpServer, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { describe, expect, test } from 'vitest';
import { promptAt, resourceAt } from '../../support/content.js';
import { gatewayOf } from '../../support/gateway.js';
import { connect, ERAS } from '../../support/mcp.js';

const info = { name: 'host', version: '1.0.0' };
const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
const list = () => Array.from({ length: 501 }, (_, at) => ({ uri: `docs://${at}` }));
const registry = {
  resources: [
    resourceAt('page', 'docs://{slug}', { list, complete: { slug: () => ['intro'] } }),
    resourceAt('secret', 'secret://page', { permissions: ['see secrets'] }),
  ],
  prompts: [
    promptAt('ask', {
      render: async (_, { elicit }) => (await elicit('who', { message: 'Who?', requestedSchema })).content.name,
    }),
  ],
};
const { gateway } = gatewayOf([], { registry });
const onElicit = () => ({ action: 'accept', content: { name: 'Ada' } });

function withOwnEntries(Kind) {
  const server = new Kind(info);
  gateway.attach(server);
  server.registerResource('own', 'own://page', {}, ({ href }) => ({ contents: [{ uri: href, text: 'own' }] }));
  server.registerPrompt('own', {}, () => ({ messages: [{ role: 'user', content: { type: 'text', text: 'own' } }] }));
  return server;
}

async function connected(era, make) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  if (era === ERAS[0]) await make().connect(far);
  else serveStdio(make, { transport: far });
  return (await connect(era, near, { onElicit })).client;
}

describe.each([
  ['the older SDK', ERAS[0], OlderServer],
  ['the newer SDK', ERAS[0], McpServer],
  ['the newer SDK', ERAS[1], McpServer],
])('attached to %s, for a %s client', async (_name, era, Kind) => {
  const client = await connected(era, () => withOwnEntries(Kind));

  test("the registry's entries are listed after the host's, in pages", async () => {
    const first = await client.listResources();
    const rest = first.nextCursor ? (await client.listResources({ cursor: first.nextCursor })).resources : [];
    expect([...first.resources, ...rest].map(({ uri }) => uri)).toEqual([
      'own://page',
      ...list().map(({ uri }) => uri),
    ]);
    expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(['own', 'ask']);
    expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(1);
  });

  test('each side answers for its own, and the host for what is hidden', async () => {
    const read = (uri) => client.readResource({ uri }).then(({ contents }) => contents[0].text, String);
    const get = async (name) => (await client.getPrompt({ name })).messages[0].content.text;
    expect([await read('own://page'), await read('docs://a'), await get('own'), await get('ask')]).toEqual([
      'own',
      'page',
      'own',
      'Ada',
    ]);
    expect(await read('secret://page')).toBe((await read('absent://page')).replace('absent', 'secret'));
    const ref = { type: 'ref/resource', uri: 'docs://{slug}' };
    expect((await client.complete({ ref, argument: { name: 'slug', value: '' } })).completion.values).toEqual([
      'intro',
    ]);
  });
});

test('a server with no resources of its own serves those of the registry', async () => {
  const server = new Server(info);
  gateway.attach(server);
  const client = await connected(ERAS[0], () => server);
  expect((await client.readResource({ uri: 'docs://a' })).contents[0].text).toBe('page');
  await expect(client.readResource({ uri: 'secret://page' })).rejects.toThrow('Resource not found');
});
