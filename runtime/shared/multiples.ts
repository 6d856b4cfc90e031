/** Whether `value` is a whole number of `step`s, as the decimals that were written and not as binary fractions. */
export function isMultiple(value: number, step: number): boolean {
  if (!Number.isFinite(value)) return false;
  if (Number.isSafeInteger(value) && Number.isSafeInteger(step)) return value % step === 0;
  const quotient = Math.abs(value / step);
  // A computed value, such as 0.1 + 0.2, may be off in its last digits.
  const slack = Math.max(1e-9, quotient * 4 * Number.EPSILON);
  if (quotient > 0.5 && quotient < 1e12 && Math.abs(quotient - Math.round(quotient)) < slack) return true;
  const [whole, part] = [decimalOf(value), decimalOf(step)];
  const scale = 10n ** BigInt(Math.abs(whole.exponent - part.exponent));
  return (
    (whole.exponent > part.exponent ? (whole.digits * scale) % part.digits : whole.digits % (part.digits * scale)) ===
    0n
  );
}

function decimalOf(value: number): { digits: bigint; exponent: number } {
  const [mantissa = '', exponent] = value.toExponential().split('e');
  const [units, fraction = ''] = mantissa.split('.');
  return { digits: BigInt(units + fraction), exponent: Number(exponent) - fraction.length };
}
