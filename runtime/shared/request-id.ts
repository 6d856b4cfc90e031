const ID_LENGTH = 24;

/** Random digits for the next ids. `randomUUID` joins twenty strings, which costs a call more than 1%. */
let digits = '';
let used = 0;

/** Keeps an id that a client or a proxy sent, if it is safe in a log line and in a header. */
export function requestIdFrom(sent?: string): string {
  if (sent !== undefined && /^[\w.:=+/-]{1,128}$/.test(sent)) return sent;
  if (used === digits.length) {
    digits = Buffer.from(crypto.getRandomValues(new Uint8Array(128 * ID_LENGTH))).toString('hex');
    used = 0;
  }
  used += ID_LENGTH;
  return digits.slice(used - ID_LENGTH, used);
}
