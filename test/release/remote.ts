import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

/** Serves `listener` on loopback. */
export async function listen(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** The MCP server and the web API behind the frozen project's remote tools. Both answer with what they were sent. */
export async function startRemote() {
  const server = await listen(async (request, response) => {
    const body = await text(request);
    const { authorization } = request.headers;
    const send = (value) => response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
    if (request.url !== '/mcp') {
      return send({ request: `${request.method} ${request.url}`, authorization, body, undeclared: true });
    }
    if (request.method !== 'POST') return response.writeHead(405).end();
    const { id, method, params } = JSON.parse(body);
    if (id === undefined) return response.writeHead(202).end();
    const results = {
      initialize: {
        protocolVersion: '2025-11-25',
        capabilities: { tools: {} },
        serverInfo: { name: 'crm', version: '1' },
      },
      'tools/call': { content: [], structuredContent: { name: params?.name, input: params?.arguments, authorization } },
    };
    const result = results[method];
    send({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'Method not found' } }) });
  });
  return { ...server, env: { REMOTE_URL: server.url, REMOTE_TOKEN: 'remote-token' } };
}
