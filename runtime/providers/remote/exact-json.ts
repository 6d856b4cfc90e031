import { isExact, isWrittenWhole, replaceLongNumbers } from '../../shared/numbers.js';

/**
 * Quotes each large number that parsing would change, such as a 64-bit id, so that it still names the same thing.
 * `staysNumber` judges those that are written as whole numbers.
 */
export function quoteLargeNumbers(json: string, staysNumber = isExact): string {
  return replaceLongNumbers(json, (written) => {
    if (Math.abs(Number(written)) <= Number.MAX_SAFE_INTEGER) return written;
    return (isWrittenWhole(written) ? staysNumber : isExact)(written) ? written : `"${written}"`;
  });
}
