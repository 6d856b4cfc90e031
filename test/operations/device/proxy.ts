import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/**
 * A TCP proxy on loopback that spreads connections over `ports`. When `shouldLose` says so for something that a
 * server sends, it hangs up instead: the request has had its effect, and its sender cannot know.
 */
export async function startProxy(ports, shouldLose = () => false) {
  const sockets = new Set();
  let turn = 0;
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port: ports[turn++ % ports.length], noDelay: true });
    sockets.add(client);
    client.on('error', () => {}).on('close', () => sockets.delete(client) && upstream.destroy());
    upstream.on('error', () => {}).on('close', () => client.end());
    client.pipe(upstream);
    upstream.on('data', (chunk) => (shouldLose(chunk) ? client.destroy() : client.write(chunk)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };
  return {
    port: server.address().port,
    cut,
    close: () => {
      server.close();
      cut();
    },
  };
}
