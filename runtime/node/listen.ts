import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UsageError } from '../shared/errors.js';
import { FLUSH_MS } from './process.js';

interface Address {
  readonly host: string;
  readonly port: number;
  readonly keepAliveSeconds: number;
}

interface Listening {
  readonly origin: string;
  /** Closes the port, and each connection once its last reply has left. */
  close(): Promise<void>;
}

export async function listen(listener: RequestListener, address: Address, portFlag: string): Promise<Listening> {
  const { host, port, keepAliveSeconds } = address;
  const server = createServer({ keepAliveTimeout: keepAliveSeconds * 1000 }, listener);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const reason = isTaken ? `The port is in use. Choose another with ${portFlag}.` : `${messageOf(error)}.`;
    throw new UsageError(`Cannot listen on ${host}, port ${port}. ${reason}`);
  }
  return {
    origin: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close(): Promise<void> {
      // On Bun, `close` does not return the server.
      const closed = once(server, 'close');
      server.close();
      const sweep = setInterval(() => server.closeIdleConnections(), 10);
      const deadline = setTimeout(() => server.closeAllConnections(), FLUSH_MS);
      await closed;
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}
