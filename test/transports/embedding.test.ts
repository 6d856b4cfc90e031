import { getRequestListener } from '@hono/node-server';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import express from 'express';
import { Hono } from 'hono';
import { describe, expect, test } from 'vitest';
import { gatewayOf, listen, requestJson } from '../support/gateway.js';
import { connect, connectHttp, ERAS, textOf } from '../support/mcp.js';
import { objectSchema, toolAt } from '../support/registry.js';

const tools = [
  toolAt('whoami', { execute: (_, { account }) => account.name }),
  toolAt('admin', { permissions: ['administer'] }),
  toolAt('ask', {
    async execute(_, { elicit, progress }) {
      await progress({ progress: 1 });
      const requestedSchema = objectSchema({ name: { type: 'string' } });
      return (await elicit('name', { message: 'Name?', requestedSchema })).content.name;
    },
  }),
];
const authenticate = async (request) => {
  const name = request.headers.get('x-user');
  if (name === 'broken') throw new Error('The directory is down.');
  return (
    name && { id: name, name, scopes: [{ effect: 'allow', glob: '**', actions: ['read', 'call'] }], permissions: [] }
  );
};
const asAnn = { headers: { 'x-user': 'ann' } };
const duringOutage = { headers: { 'x-user': 'broken' } };
const bridge = (fetch) => getRequestListener(fetch, { overrideGlobalObjects: false });
const hosted = (base) => gatewayOf(tools, { authenticate, base }).gateway;

describe.each([
  ['Hono', () => bridge(new Hono().mount('/tools', hosted().fetch).fetch)],
  [
    'Hono, with a base',
    (gateway = hosted('/tools')) => bridge(new Hono().all('/tools/*', (c) => gateway.fetch(c.req.raw)).fetch),
  ],
  ['Express, by fetch', () => express().use('/tools', bridge(hosted().fetch))],
  ['Express, after its JSON parser', () => express().use(express.json()).use('/tools', hosted().listener)],
])('under %s', (_name, createApp) => {
  test('the host says who is calling', async () => {
    const base = `${await listen(createApp())}/tools`;
    for (const era of ERAS) {
      const client = await connectHttp(era, `${base}/~mcp`, asAnn);
      expect(await client.names()).toEqual(['ask', 'whoami', 'tb_help', 'tb_list_nodes']);
      expect(textOf(await client.call('whoami', {}))).toBe('ann');
    }
    expect((await requestJson(`${base}/whoami`, { ...asAnn, body: {} })).body).toBe('ann');
    expect((await requestJson(`${base}/whoami`, { body: {} })).status).toBe(401);
    expect(await requestJson(`${base}/whoami`, { ...duringOutage, body: {} })).toMatchObject({
      status: 503,
      body: { code: 'unavailable', retryable: true },
    });
  });
});

test('a host’s identity fails closed', async () => {
  const everything = { effect: 'allow', glob: '**', actions: ['read', 'call'] };
  const statusFor = async (fields) => {
    const identity = { id: 'ann', name: 'Ann', scopes: [everything], permissions: ['administer'], ...fields };
    return (await gatewayOf(tools, { authenticate: () => identity }).http('admin', { body: {} })).status;
  };
  expect(await statusFor({})).toBe(200);
  expect(await statusFor({ permissions: 'never administer' })).toBe(503);
  expect(await statusFor({ scopes: [everything, { ...everything, effect: 'deny', glob: '/admin' }] })).toBe(404);
});

describe('attach', () => {
  const info = { name: 'host', version: '1.0.0' };
  const own = (server, name) =>
    server.registerTool(name, { description: 'Its own.' }, () => ({ content: [{ type: 'text', text: name }] }));
  const clientOf = async (server, options) => {
    const [near, far] = InMemoryTransport.createLinkedPair();
    await server.connect(far);
    return connect(ERAS[0], near, options);
  };

  test('adds the registry to an McpServer, beside tools registered before and after', async () => {
    const server = new McpServer(info);
    own(server, 'before');
    gatewayOf(tools).gateway.attach(server);
    own(server, 'after');
    const client = await clientOf(server, { onElicit: () => ({ action: 'accept', content: { name: 'Ann' } }) });
    expect(await client.names()).toEqual(['before', 'after', 'ask', 'whoami', 'tb_help', 'tb_list_nodes']);
    expect(textOf(await client.call('after', {}))).toBe('after');
    expect(textOf(await client.call('whoami', { x: 1 }))).toMatch(/^invalid_argument: `x`/);
    const updates = [];
    expect(textOf(await client.call('ask', {}, { onprogress: (update) => updates.push(update) }))).toBe('Ann');
    expect(updates).toContainEqual({ progress: 1 });
    expect(textOf(await client.call('admin', {}))).toBe(
      textOf(await client.call('other', {})).replace('other', 'admin'),
    );
  });

  test('works on a bare Server, but not once it is connected', async () => {
    const server = new Server(info);
    const { gateway } = gatewayOf(tools);
    gateway.attach(server);
    const client = await clientOf(server);
    expect(textOf(await client.call('whoami', {}))).toBe('local');
    await expect(client.call('admin', {})).rejects.toMatchObject({ code: -32602 });
    expect(() => gateway.attach(server)).toThrow(/before the server is connected/);
  });

  test('refuses two tools of one name', async () => {
    const server = new McpServer(info);
    gatewayOf(tools).gateway.attach(server);
    own(server, 'whoami');
    await expect((await clientOf(server)).list()).rejects.toThrow(/both have a tool named "whoami"/);
  });

  test('takes the identity from each HTTP request', async () => {
    const gateway = hosted();
    const url = await listen(async (request, response) => {
      const server = new McpServer(info);
      own(server, 'own');
      gateway.attach(server);
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await server.connect(transport);
      await transport.handleRequest(request, response);
    });
    expect(textOf(await (await connectHttp(ERAS[0], url, asAnn)).call('whoami', {}))).toBe('ann');
    for (const options of [{}, duringOutage]) {
      const stranger = await connectHttp(ERAS[0], url, options);
      expect(await stranger.names()).toEqual(['own']);
      expect(textOf(await stranger.call('whoami', {}))).toBe(
        textOf(await stranger.call('other', {})).replace('other', 'whoami'),
      );
    }
  });
});
