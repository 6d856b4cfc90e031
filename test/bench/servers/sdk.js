// The SDK's stateless pattern: a server and a transport for each request, with JSON replies.
import { json } from 'node:stream/consumers';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { listen } from './listen.js';
import { serverFactory } from './mcp-server.js';

export function serve(tools) {
  const createServer = serverFactory(McpServer, tools);
  listen(async (request, response) => {
    const server = createServer();
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined, enableJsonResponse: true });
    response.on('close', () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, await json(request));
  });
}
