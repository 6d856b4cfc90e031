export interface Rate {
  readonly count: number;
  readonly windowMs: number;
}

const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, min: 60_000, h: 3_600_000, day: 86_400_000 };

/** Reads a rate such as `100/min`. Undefined for any other text. */
export function parseRate(text: string): Rate | undefined {
  const [, count, unit] = /^([1-9]\d{0,8})\/(s|min|h|day)$/.exec(text) ?? [];
  return unit ? { count: Number(count), windowMs: UNIT_MS[unit] as number } : undefined;
}
