import { z } from 'zod';

/** For the `McpServer` of either SDK line. Schemas and callbacks are made once, not for each request. */
export function serverFactory(McpServer, tools) {
  const registrations = tools.map(({ metadata: { name, ...metadata }, schema, default: execute }) => [
    name,
    { ...metadata, inputSchema: z.object(schema) },
    async (input) => ({ content: [{ type: 'text', text: await execute(input) }] }),
  ]);
  return () => {
    const server = new McpServer({ name: 'bench', version: '1.0.0' });
    for (const registration of registrations) server.registerTool(...registration);
    return server;
  };
}
