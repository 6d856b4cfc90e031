import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { afterFile } from '../../support/clean-up.js';

/** A loopback server that records each request, with its body, before `handle` sees it. */
export async function startService(handle, port = 0) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const seen = { method, url, headers, body: await text(request), closed: once(response, 'close') };
    requests.push(seen);
    await handle(seen, response, request);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const stop = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  afterFile(stop);
  const bound = server.address().port;
  return { origin: `http://127.0.0.1:${bound}`, port: bound, requests, stop };
}

/**
 * The SDK's server, with sessions, as a Drupal site has. `intercept` may answer a message in its stead, by returning
 * a truthy value.
 */
export async function startSite({ call, list, intercept, transport: transportOptions, port } = {}) {
  const sessions = new Map();
  const runs = [];
  const openSession = async () => {
    const server = new Server({ name: 'site', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => list(params?.cursor));
    server.setRequestHandler(CallToolRequestSchema, ({ params }, extra) => {
      runs.push(params);
      return call ? call(params, extra) : { content: [{ type: 'text', text: `ran ${params.name}` }] };
    });
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
      ...transportOptions,
    });
    await server.connect(transport);
    return transport;
  };
  const service = await startService(async (seen, response, request) => {
    seen.message = seen.body ? JSON.parse(seen.body) : undefined;
    if (await intercept?.(seen.message ?? {}, response, seen)) return;
    const id = seen.headers['mcp-session-id'];
    const transport = id ? sessions.get(id) : await openSession();
    if (transport) await transport.handleRequest(request, response, seen.message);
    else response.writeHead(404).end();
  }, port);
  const sent = (method) => service.requests.filter(({ message }) => message?.method === method);
  return { ...service, url: `${service.origin}/mcp`, sessions, runs, sent };
}

export function toolCall(input = {}, { timeoutMs = 60_000, ...overrides } = {}) {
  const entry = { path: 'acme/tool', timeoutMs };
  return { entry, input, signal: new AbortController().signal, progress: async () => {}, ...overrides };
}

export const JSON_TYPE = { 'content-type': 'application/json' };

/** A 2025 server of resources and prompts that sends, unchecked, what `methods` give: a result, or `{ error }`. */
export async function startContentSite(methods) {
  const capabilities = { resources: { subscribe: true }, prompts: {} };
  const known = { initialize: () => ({ protocolVersion: '2025-11-25', capabilities }), ...methods };
  const streams = [];
  let session = 1;
  const service = await startService(async (seen, response) => {
    const claimed = seen.headers['mcp-session-id'];
    if (seen.method === 'DELETE' || (claimed && claimed !== String(session))) return response.writeHead(404).end();
    response.setHeader('mcp-session-id', String(session));
    if (seen.method === 'GET') {
      streams.push(response);
      return response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': open\n\n');
    }
    seen.message = JSON.parse(seen.body);
    const { id, method, params } = seen.message;
    if (id === undefined) return response.writeHead(202).end();
    const given = (await known[method]?.(params)) ?? { error: { code: -32601, message: 'Method not found' } };
    response
      .writeHead(200, JSON_TYPE)
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...(given.error ? given : { result: given }) }));
  });
  return {
    ...service,
    url: `${service.origin}/mcp`,
    sent: (method) => service.requests.filter(({ message }) => message?.method === method),
    forgetSession() {
      session++;
      for (const stream of streams.splice(0)) stream.end();
    },
    notify(method, params) {
      for (const stream of streams) stream.write(`data: ${JSON.stringify({ jsonrpc: '2.0', method, params })}\n\n`);
    },
  };
}
