import { FastMCP } from 'fastmcp';
import { z } from 'zod';

export async function serve(tools) {
  // Its default logger prints a line for each request.
  const logger = { debug() {}, info() {}, log() {}, warn() {}, error: console.error };
  const quiet = { logger, ping: { enabled: false }, roots: { enabled: false } };
  const server = new FastMCP({ name: 'bench', version: '1.0.0', ...quiet });
  server.addTools(
    tools.map(({ metadata, schema, default: execute }) => ({ ...metadata, parameters: z.object(schema), execute })),
  );
  const httpStream = { host: '127.0.0.1', port: Number(process.env.PORT), stateless: true, enableJsonResponse: true };
  await server.start({ transportType: 'httpStream', httpStream });
  console.log(`listening on http://127.0.0.1:${httpStream.port}/mcp`);
}
