import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { Wakeups } from './wakeups.js';

const CHANNEL = 'toolwright';
const RELISTEN_MS = 500;
const POLL_MS = 50;
const KEPT_ROWS = 2000;
const PRUNE_EVERY = 200;

interface PostgresWakeups {
  readonly wakeups: Wakeups;
  close(): Promise<void> | undefined;
}

/** Wake-ups by `NOTIFY`, heard on a connection of their own. */
export function listeningWakeups(pool: pg.Pool, config: pg.ClientConfig): PostgresWakeups {
  const sender = `${randomUUID()} `;
  let listener: pg.Client | undefined;
  const listen = (): void => {
    if (pool.ending) return;
    const client = new pg.Client(config);
    listener = client;
    client.on('error', ignore).once('end', () => setTimeout(listen, RELISTEN_MS).unref());
    client.on('notification', ({ payload = '' }) => {
      if (!payload.startsWith(sender)) wakeups.wakeHere(payload.slice(sender.length));
    });
    client
      .connect()
      .then(() => client.query(`listen ${CHANNEL}`))
      // Whatever was sent while nobody listened is gone.
      .then(
        () => wakeups.wakeAllHere(),
        () => client.end(),
      );
  };
  const wakeups = new Wakeups({
    listen: () => {
      if (!listener) listen();
    },
    send: (topic) => void pool.query('select pg_notify($1, $2)', [CHANNEL, sender + topic]).catch(ignore),
  });
  return { wakeups, close: () => listener?.end() };
}

/** Wake-ups through a table, for a pooler that cannot keep a `LISTEN`. Replicas that can listen hear them too. */
export function pollingWakeups(pool: pg.Pool): PostgresWakeups {
  const sender = `${randomUUID()} `;
  let lastId = 0;
  let timer: NodeJS.Timeout | undefined;
  const read = async (): Promise<void> => {
    const { rows } = await pool.query('select id, message from toolwright_wakeups where id > $1 order by id', [lastId]);
    for (const { id, message } of rows as { id: number; message: string }[]) {
      lastId = id;
      if (!message.startsWith(sender)) wakeups.wakeHere(message.slice(sender.length));
    }
  };
  const poll = async (): Promise<void> => {
    // After a fault this may be another server, whose ids are lower.
    await read().catch(() => {
      lastId = 0;
    });
    timer = wakeups.isWatched && !pool.ending ? timer?.refresh() : undefined;
  };
  const send = async (topic: string): Promise<void> => {
    // A hint need not survive a crash, so it does not wait for the disk.
    const { rows } = await pool.query(
      `insert into toolwright_wakeups (message) values ($2)
        returning id, pg_notify($1, $2), set_config('synchronous_commit', 'off', true)`,
      [CHANNEL, sender + topic],
    );
    const { id } = rows[0] as { id: number };
    if (id % PRUNE_EVERY === 0) await pool.query('delete from toolwright_wakeups where id < $1', [id - KEPT_ROWS]);
  };
  const wakeups = new Wakeups({
    listen: () => {
      timer ??= setTimeout(poll, POLL_MS).unref();
    },
    send: (topic) => void send(topic).catch(ignore),
  });
  return { wakeups, close: () => void clearTimeout(timer) };
}

function ignore(): void {}
