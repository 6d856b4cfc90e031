import type { Json } from '../../shared/json.js';
import { replaceLongNumbers } from '../../shared/numbers.js';

/** An integer that cannot stay a number, such as a 64-bit id, becomes text, so that it still names the same thing. */
export function parseExactly(json: string, staysNumber: (written: string) => boolean): Json {
  return JSON.parse(
    replaceLongNumbers(json, (written) =>
      /^-?\d+$/.test(written) && !staysNumber(written) ? `"${written}"` : written,
    ),
  );
}
