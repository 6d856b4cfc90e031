import { type Log, type LogEntry, logToStderr } from '../shared/log.js';

/** Logs to stderr. Calls that end together share one write, which is made before the event loop goes on. */
export function sharedWritesLog(): Log {
  let waiting: LogEntry[] = [];
  const flush = (): void => {
    if (waiting.length === 0) return;
    const opening = `{"time":"${new Date().toISOString()}",`;
    const lines = waiting.map((entry) => `${opening}${JSON.stringify(entry).slice(1)}\n`);
    waiting = [];
    process.stderr.write(lines.join(''));
  };
  process.on('exit', flush);
  return (entry) => {
    if (entry.event === 'call' && entry.level === 'info') {
      if (waiting.push(entry) === 1) process.nextTick(flush);
      return;
    }
    flush();
    logToStderr(entry);
  };
}
