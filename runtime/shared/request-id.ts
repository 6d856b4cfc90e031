/** Keeps an id that a client or a proxy sent, if it is safe in a log line and in a header. */
export function requestIdFrom(sent?: string): string {
  return sent !== undefined && /^[\w.:=+/-]{1,128}$/.test(sent) ? sent : crypto.randomUUID();
}
