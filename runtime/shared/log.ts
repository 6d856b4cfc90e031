/** One structured line. It never holds a secret or a call's arguments. */
export interface LogEntry {
  level: 'info' | 'warn' | 'error';
  event: string;
  [field: string]: unknown;
}

export type Log = (entry: LogEntry) => void;

/** Stderr, because on stdio the protocol owns stdout. */
export const logToStderr: Log = (entry) => {
  process.stderr.write(`${JSON.stringify({ time: new Date().toISOString(), ...entry })}\n`);
};
