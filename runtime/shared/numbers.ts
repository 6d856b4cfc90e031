// JSON can write numbers that JavaScript cannot hold, such as a 64-bit id, and `JSON.parse` rounds them in silence.

/** Any number with at most 15 digits and a short exponent survives. Only a space, `,`, `:` or `[` comes before one. */
const LONG_NUMBER = /[-\d](?=[\d.]{15}|[\d.]{0,15}[eE][+-]?\d{3})(?<![^\s,:[].)[\d.eE+-]+/g;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** What `markInexact` leaves in a number's place. It parses as `Infinity`, which no JSON value otherwise is. */
const MARK = '1e999';

/** Rewrites each number of a JSON text that could be inexact, and nothing inside its strings. */
export function replaceLongNumbers(json: string, replace: (written: string) => string): string {
  // Strings are followed only as far as the last number that would change, and there is usually none.
  let isInString = false;
  let at = 0;
  return json.replace(LONG_NUMBER, (token, offset: number) => {
    const replacement = replace(token);
    if (replacement === token || !JSON_NUMBER.test(token)) return token;
    for (; at < offset; at += json[at] === '\\' ? 2 : 1) if (json[at] === '"') isInString = !isInString;
    return isInString ? token : replacement;
  });
}

/** Whether a decimal number means the same after it has been parsed and written again. */
export function isExact(written: string): boolean {
  const value = Number(written);
  if (!Number.isFinite(value)) return false;
  const rewritten = String(value);
  if (written === rewritten) return true;
  const digits = digitsOf(written);
  if (digits === digitsOf(rewritten)) return true;
  // C writes 0.1 as 0.10000000000000001, which is the same double. A whole number would go on with other digits.
  const isWhole = isWrittenWhole(written) || isWrittenWhole(rewritten);
  return !isWhole && digits.length <= 100 && digits === digitsOf(value.toPrecision(digits.length));
}

export function isWrittenWhole(written: string): boolean {
  return /^-?\d+$/.test(written);
}

function digitsOf(written: string): string {
  const digits = written.replace(/[eE].*|\D/g, '').replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}

/** Marks the numbers that parsing would change. `checkArguments` then refuses each by name, once access is settled. */
export function markInexact(json: string): string {
  return replaceLongNumbers(json, (written) => (isExact(written) ? written : MARK));
}

/** For a value that a host's own code has parsed. Its text is gone, so a number that may have been rounded is marked. */
export function markedJsonOf(parsed: unknown): string {
  const json = JSON.stringify(parsed, (_key, part) =>
    part === Infinity || part === -Infinity ? Number.MAX_VALUE : part,
  );
  return replaceLongNumbers(json ?? '', (written) => {
    const size = Math.abs(Number(written));
    const isShortPowerForm = size >= 1e21 && digitsOf(written).length <= 15;
    return size <= Number.MAX_SAFE_INTEGER || isShortPowerForm ? written : MARK;
  });
}
