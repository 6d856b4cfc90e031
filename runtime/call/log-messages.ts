import type { LogLevel } from '../authoring/client-gateway.js';
import { type Json, wellFormed } from '../shared/json.js';
import type { LogMessage } from '../shared/recipient.js';

const LEVELS: readonly unknown[] = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'];

export function isLogLevel(level: unknown): level is LogLevel {
  return LEVELS.includes(level);
}

/** A client that has set no level gets every message. */
export function isWanted(level: LogLevel, lowest: unknown): boolean {
  return LEVELS.indexOf(level) >= LEVELS.indexOf(lowest);
}

/** A message that any client can read, whatever a handler gave as its data. `redact` is applied to every string. */
export function sendable({ level, data, logger }: LogMessage<unknown>, redact = (text: string) => text): LogMessage {
  const replace = (_key: string, value: unknown): unknown => {
    // An error's other properties may hold a request with its secrets.
    const plain = value instanceof Error || typeof value === 'bigint' ? String(value) : value;
    return typeof plain === 'string' ? redact(plain) : plain;
  };
  let json: Json;
  try {
    json = JSON.parse(JSON.stringify(data, replace) ?? 'null');
  } catch {
    json = 'The data of this message cannot be written as JSON.';
  }
  return wellFormed({
    level: isLogLevel(level) ? level : 'info',
    data: json,
    ...(logger && { logger: redact(logger) }),
  });
}
