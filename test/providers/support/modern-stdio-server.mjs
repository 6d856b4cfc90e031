import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

function createServer() {
  const server = new McpServer({ name: 'modern', version: '1' });
  server.registerTool('era', {}, ({ mcpReq }) => ({
    content: [],
    structuredContent: { version: mcpReq.envelope['io.modelcontextprotocol/protocolVersion'] },
  }));
  return server;
}

serveStdio(createServer, { legacy: 'reject' });
