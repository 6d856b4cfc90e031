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

/** Only an error's stack, since its other properties may hold a request with its secrets. */
export function describeCause(cause: unknown): string | undefined {
  if (cause === undefined || typeof cause === 'string') return cause;
  return cause instanceof Error ? (cause.stack ?? cause.message) : `A value of type ${typeof cause} was thrown.`;
}
