import type { Json } from '../../shared/json.js';

/** An integer that a double would round, such as a 64-bit id, becomes text, so that it still names the same thing. */
export function parseExactly(json: string): Json {
  const value: Json = JSON.parse(json);
  if (!/\d{16}/.test(json)) return value;
  // A pattern for a whole string would overflow the stack on a long one.
  let isInString = false;
  const exact = json.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    const isRounded = !isInString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return isRounded ? `"${token}"` : token;
  });
  return JSON.parse(exact);
}
