import { createServer } from 'node:http';

export function listen(listener) {
  const server = createServer(listener).listen(0, '127.0.0.1', () =>
    console.log(`listening on http://127.0.0.1:${server.address().port}/mcp`),
  );
}
