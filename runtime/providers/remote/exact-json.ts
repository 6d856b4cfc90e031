import type { Json } from '../../shared/json.js';
import { replaceLongNumbers } from '../../shared/numbers.js';

/** An integer that a double would round, such as a 64-bit id, becomes text, so that it still names the same thing. */
export function parseExactly(json: string): Json {
  const isRounded = (written: string): boolean => /^-?\d+$/.test(written) && !Number.isSafeInteger(Number(written));
  return JSON.parse(replaceLongNumbers(json, (written) => (isRounded(written) ? `"${written}"` : written)));
}
