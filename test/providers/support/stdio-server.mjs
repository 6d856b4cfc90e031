import { spawn } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const stayAlive = () => setTimeout(() => {}, 60_000);

const tools = {
  linger: () => {
    process.on('SIGTERM', () => {});
    stayAlive();
    return { pid: process.pid };
  },
  wait: () => new Promise(() => {}),
  freeze: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000),
  // By hand, since JavaScript has no such number.
  bigId: ({ requestId }) => {
    console.log(
      `{"jsonrpc":"2.0","id":${requestId},"result":{"structuredContent":{"id":1234567890123456789,"count":3}}}`,
    );
    return tools.wait();
  },
  about: () => ({ pid: process.pid, env: process.env, cwd: process.cwd(), args: process.argv.slice(2) }),
  crash: () => {
    appendFileSync('runs.log', 'crash\n');
    console.error(`Fatal error with ${process.env.OWN_TOKEN}`);
    process.exit(1);
  },
  huge: () => ({ text: 'x'.repeat(300_000) }),
  // Leaves a process behind that holds this one's pipes open.
  fork: () => ({ pid: spawn(process.execPath, ['-e', 'setTimeout(() => {}, 30000)'], { stdio: 'inherit' }).pid }),
  steps: async ({ _meta, sendNotification }) => {
    process.stdout.cork();
    setImmediate(() => process.stdout.uncork());
    for (const progress of [1, 2]) {
      const params = { progressToken: _meta.progressToken, progress, total: 2 };
      await sendNotification({ method: 'notifications/progress', params });
    }
    return {};
  },
};

const server = new Server({ name: 'child', version: '1' }, { capabilities: { tools: {} } });
server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => ({
  content: [],
  structuredContent: await tools[params.name](extra),
}));
server.setRequestHandler(ListToolsRequestSchema, () => {
  stayAlive();
  writeFileSync('pid', String(process.pid));
  return process.argv.includes('--stall') ? tools.wait() : { tools: [] };
});
console.log('Deprecated: a stray line on stdout, as PHP prints them');
await server.connect(new StdioServerTransport());
