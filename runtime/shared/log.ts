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

const MAX_CAUSES = 8;
const CREDENTIAL_VARIABLE = /auth|cookie|key|passw|secret|token|webhook|dsn/i;

/** The stacks of an error and its causes. No other property is read, since one may hold a request with its secrets. */
export function describeCause(thrown: unknown): string | undefined {
  if (thrown === undefined) return undefined;
  // A set, so that a chain which leads back to itself ends.
  const chain = new Set<unknown>([thrown]);
  const lines: string[] = [];
  for (const cause of chain) {
    if (lines.length === MAX_CAUSES) break;
    if (cause instanceof Error) {
      lines.push(cause.stack ?? cause.message);
      if (cause.cause !== undefined) chain.add(cause.cause);
      if (cause instanceof AggregateError && Array.isArray(cause.errors))
        for (const each of cause.errors) chain.add(each);
    } else if (cause === thrown && typeof cause === 'string') lines.push(cause);
    // A cause that is not an error is often a response's body.
    else lines.push(`A value of type ${typeof cause} was thrown.`);
  }
  return withoutSecrets(lines.join('\nCaused by: '));
}

/** Libraries quote URLs and headers in their messages. */
export function withoutSecrets(text: string): string {
  let result = text;
  for (const [name, value = ''] of Object.entries(globalThis.process?.env ?? {})) {
    if (value.length >= 8 && CREDENTIAL_VARIABLE.test(name)) result = result.replaceAll(value, () => `\${${name}}`);
  }
  return result
    .replace(/(:\/\/)[^\s/]*@/g, '$1[redacted]@')
    .replace(/([?&][\w.%[\]-]{1,100}=)[^\s&"'`)]+/g, '$1[redacted]')
    .replace(/\b(Bearer |Basic |twk_)[\w.~+/=-]{8,}/g, '$1[redacted]');
}

export function redactEntry({ level, event, ...fields }: LogEntry, redact: (text: string) => string): LogEntry {
  for (const [name, value] of Object.entries(fields)) if (typeof value === 'string') fields[name] = redact(value);
  return { level, event, ...fields };
}
