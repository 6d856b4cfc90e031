// The current line's stateless patterns, one for each protocol era, both with JSON replies.
import { json } from 'node:stream/consumers';
import { NodeStreamableHTTPServerTransport, toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { listen } from './listen.js';
import { serverFactory } from './mcp-server.js';

export function serve(tools) {
  const createServer = serverFactory(McpServer, tools);
  const serveModern = toNodeHandler(createMcpHandler(createServer, { legacy: 'reject' }));
  listen(async (request, response) => {
    const body = await json(request);
    if (request.headers['mcp-method']) return serveModern(request, response, body);
    const server = createServer();
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: undefined,
      enableJsonResponse: true,
    });
    response.on('close', () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, body);
  });
}
