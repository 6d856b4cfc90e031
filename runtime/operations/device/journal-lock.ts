import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../../shared/errors.js';

type Unlock = () => Promise<void>;

export async function lockJournal(realPath: string): Promise<Unlock> {
  const unlock = await tryLock(realPath);
  if (unlock) return unlock;
  throw new UsageError(
    `The journal ${realPath} is in use by another device process. Stop that one, or give this one its own --journal.`,
  );
}

/**
 * Node has no file locks, and a process id in a file outlives a crash and is reused. A listening local socket is held
 * for exactly as long as its process lives. Undefined if the lock is held already.
 */
export async function tryLock(realPath: string): Promise<Unlock | undefined> {
  const name = `toolwright-${createHash('sha256').update(realPath).digest('hex').slice(0, 24)}`;
  const selfCleaning = { linux: `\0${name}`, win32: `\\\\.\\pipe\\${name}` }[process.platform as string];
  const address = selfCleaning ?? join(tmpdir(), name);
  let server = await listen(address);
  if (!server && !selfCleaning && !(await isAnswering(address))) {
    await rm(address, { force: true });
    server = await listen(address);
  }
  if (!server) return undefined;
  return async () => {
    await once(server.close(), 'close');
  };
}

async function listen(address: string): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen({ path: address, exclusive: true }), 'listening');
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return undefined;
    throw error;
  }
}

async function isAnswering(address: string): Promise<boolean> {
  const socket = connect(address);
  const connected = await once(socket, 'connect').catch(() => undefined);
  socket.destroy();
  return connected !== undefined;
}
