// Copied into a project of its own, beside the peer's packages.
import { readFileSync } from 'node:fs';
import { FastMCP } from 'fastmcp';
import { fromOpenAPI } from 'fastmcp/openapi';

const logger = { debug() {}, info() {}, log() {}, warn() {}, error: console.error };
const quiet = { logger, ping: { enabled: false }, roots: { enabled: false } };
const server = await fromOpenAPI({
  spec: JSON.parse(readFileSync('github.json', 'utf8')),
  baseUrl: 'http://127.0.0.1:9',
  include: () => true,
  server: new FastMCP({ name: 'bench', version: '1.0.0', ...quiet }),
});
const httpStream = { host: '127.0.0.1', port: Number(process.env.PORT), stateless: true, enableJsonResponse: true };
await server.start({ transportType: 'httpStream', httpStream });
console.log(`listening on http://127.0.0.1:${httpStream.port}/mcp`);
